"""Reading an order again with an everyday verb: "enumerate the files" as "list the files"."""

from collections.abc import Iterator

from npcforge_core.dialogue.state import Pick
from npcforge_core.dialogue.understanding import Mind, Verdict, short_of_sure
from npcforge_core.matching.request import TIE_RATIO, Situation
from npcforge_core.text.utterance import GRAMMAR, IGNORABLE, Utterance

_LONGEST_VERB, _LONGEST_ORDER = 4, 16  # words
_TRUST = 0.88


def with_a_plain_verb(mind: Mind, order: Utterance, situation: Situation) -> Verdict | None:
    """The reworded request must be explained in full, and by one intent only. The match is never sure."""
    picks: dict[str, Pick] = {}
    for verb, plain, text in _rewordings(order):
        verdict = mind.understand(Utterance(text, order.language, order.budget), situation, with_packs=False)
        if verdict.reason is None and _is_plain(mind, pick := verdict.picks[0], order):
            confidence = round(min(pick.candidate.confidence * _TRUST, short_of_sure(mind.config)), 4)
            corrections = {**pick.candidate.corrections, verb: plain}
            hedged = pick.candidate._replace(
                status="probabilistic match", confidence=confidence, corrections=corrections
            )
            picks.setdefault(hedged.intent, pick._replace(candidate=hedged))
    best = max((pick.candidate.confidence for pick in picks.values()), default=0)
    tied = [pick for pick in picks.values() if pick.candidate.confidence >= TIE_RATIO * best]
    return Verdict("ambiguous" if tied[1:] else None, tied) if best >= mind.config.threshold else None


def _rewordings(order: Utterance) -> Iterator[tuple[str, str, str]]:
    """Yield the longest listed verb that opens the order, each of its everyday ones, and the order with that."""
    start = next(iter(order.without(IGNORABLE)), 0)
    ends = range(min(start + _LONGEST_VERB, len(order.tokens) - 1), start, -1)
    end = next((end for end in ends if order.key(start, end) in order.language.plain_verbs), 0)
    if end and len(order.tokens) <= _LONGEST_ORDER and not order.tokens[start].quoted:
        for plain in order.language.plain_verbs[order.key(start, end)]:
            yield order.source(start, end), plain, plain + order.text[order.tokens[end - 1].end :]


def _is_plain(mind: Mind, pick: Pick, order: Utterance) -> bool:
    """A loose verb and a bare word together are too little: "drop the subject" deletes no file."""
    intent, candidate = mind.intent(pick), pick.candidate
    is_whole = not intent.lacks_a_value(candidate.slots)
    names_something = not order.is_only_words() or len(order.without(GRAMMAR)) > 2 + len(candidate.guessed)
    return bool(intent.tools) and is_whole and not candidate.unexplained and (names_something or not candidate.guessed)
