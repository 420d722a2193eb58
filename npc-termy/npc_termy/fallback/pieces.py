"""A message of several requests, of which the dataset may know only some."""

from collections.abc import Iterator, Sequence

from npc_termy.reading import composing, phrasing
from npc_termy.reading.reader import Reader, Reading
from npcforge_core import Reply

MOST_ASKED = 10
PAST_THE_LIMIT = f"That is past the limit of {MOST_ASKED} requests for the language model."


def pieces_of(reader: Reader, text: str, before: Reading) -> Sequence[str]:
    """Nothing, if the model had better see the message whole."""
    if (pieces := phrasing.split_requests(text))[1:]:
        is_pasted = "\n" in text and all(reply.reason == "unknown" for reply in _attempts(reader, pieces, before))
        return () if is_pasted else pieces
    # These marks are as common inside one question, so they count only beside a plain order.
    pieces = phrasing.split_steps(text)
    is_a_list = pieces[1:] and any(reply.calls and reply.sure for reply in _attempts(reader, pieces, before))
    return pieces if is_a_list else ()


def foreseen_refusal(reader: Reader, pieces: Sequence[str], before: Reading) -> Reading | None:
    """Spares the wait for answers to a message that will be refused whatever they are."""
    unknown = set()
    for piece, reply in zip(pieces, _attempts(reader, pieces, before), strict=True):
        if phrasing.has_flow(piece) or not reader.escalates:
            continue
        if reply.reason in ("blocked", "limit") and not reader.is_forced:
            return before._replace(reply=reply._replace(related=()))
        if reply.reason == "unknown":
            unknown.add(piece)
    return composing.refused(before, PAST_THE_LIMIT, "limit") if len(unknown) > MOST_ASKED else None


def _attempts(reader: Reader, pieces: Sequence[str], before: Reading) -> Iterator[Reply]:
    for piece in pieces:
        yield (reply := reader.attempt(piece, before))
        before = before if reply.reason or reply.missing else before._replace(reply=reply)
