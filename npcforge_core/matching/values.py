"""Where a slot's value could be in a request, for both patterns and similarity."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from npcforge_core.matching.referents import Referents
from npcforge_core.matching.request import Request
from npcforge_core.ndf.model import Intent
from npcforge_core.text.clauses import pauses_before
from npcforge_core.text.formats import SEPARATOR
from npcforge_core.text.language import Role
from npcforge_core.text.shapes import WORD
from npcforge_core.text.slot_types import SlotType
from npcforge_core.text.utterance import GRAMMAR, IGNORABLE, Utterance

_LONGEST_NON_TEXT = 4
_LONGEST_TERM = 5
_STEPS_PER_VALUE = 8


class Filling(NamedTuple):
    slot: str
    start: int
    end: int
    value: str | None
    """None for a pronoun that has nothing to stand for."""
    basis: Literal["evident", "bare", "text", "pronoun"]
    phrase: range = range(0)
    """The positions of the slot's own phrase around it, if one gave it."""

    @property
    def positions(self) -> range:
        return range(self.start, self.end)

    @property
    def extent(self) -> range:
        return self.phrase or self.positions


def typed_fillings(request: Request, intent: Intent, slot: str, type_name: str = "") -> Iterator[Filling]:
    """Every value of the slot's type in the request, and every pronoun that could stand for one."""
    utterance, kind = request.utterance, request.dataset.slot_type(intent.id, slot, type_name)
    found = request.values_of(kind)
    utterance.budget.spend(_STEPS_PER_VALUE * len(found))
    singles = [
        Filling(slot, start, end, value, "evident" if evident else "bare")
        for start, (end, value, evident) in found
        if evident or not (_names_the_slot(request, intent, start, end) or _only_describes(utterance, start))
    ]
    if intent.slots[slot].many:
        singles = [each for each in singles if SEPARATOR not in utterance.source(each.start, each.end)]
        yield from _lists(request, singles, kind)
    yield from singles
    for start, end, _ in () if kind.free else utterance.pronouns:
        meant = request.shared(Referents).meaning(utterance.key(start, end), intent, slot, kind)
        if meant is not None or intent.slots[slot].required:
            yield Filling(slot, start, end, meant, "pronoun")


def _lists(request: Request, singles: Sequence[Filling], kind: SlotType) -> Iterator[Filling]:
    """Take "a.txt, b.txt and c.txt" as one filling. Bare words need more to show that they are a list."""
    utterance, longest = request.utterance, {found.start: found for found in singles}

    def follows(last: Filling) -> Filling | None:
        has_conjunction = utterance.direction(last.end) in ("and", "or")
        found = longest.get(last.end + has_conjunction)
        if found is None or found.basis == last.basis == "evident":
            return found
        if "evident" in (found.basis, last.basis) and kind.family == "path" and not has_conjunction:
            return None
        is_a_verb = utterance.language.is_clause_word("deeds", utterance.key(found.start, found.end))
        has_an_object = found.end < len(utterance.tokens) and utterance.stems[found.start] in request.dataset.openers
        if found.basis == "bare" and (is_a_verb or (has_an_object and not _ends_an_item(utterance, found.end))):
            return None  # "install nginx and start it"
        if has_conjunction or utterance.text.startswith(",", utterance.tokens[last.end - 1].end):
            return found
        keys = (utterance.key(each.start, each.end) for each in (last, found))
        are_names = not any(map(request.dataset.vocabulary.knows, keys))
        return found if are_names and kind.family != "path" else None

    for first in singles:
        whole = last = first
        while found := follows(last):
            utterance.budget.spend(_STEPS_PER_VALUE)
            basis = whole.basis if found.basis == "evident" else "bare"
            whole = whole._replace(end=found.end, value=f"{whole.value}{SEPARATOR}{found.value}", basis=basis)
            last = found
            yield whole


def _ends_an_item(utterance: Utterance, position: int) -> bool:
    return pauses_before(utterance, position) or utterance.direction(position) in ("and", "or", "to", "in")


def _names_the_slot(request: Request, intent: Intent, start: int, end: int) -> bool:
    """In "delete the file", "file" says what is to be deleted and is not its name."""
    utterance, keywords = request.utterance, request.dataset.wording(intent.id).keywords
    content = [utterance.stems[at] for at in range(start, end) if not utterance.roles[at] & GRAMMAR]
    return bool(content) and keywords.issuperset(content) and not is_announced(utterance, start)


def is_announced(utterance: Utterance, start: int) -> bool:
    return utterance.direction(start - 1) == "name"


def type_nouns(request: Request, intent: Intent, fillings: Sequence[Filling]) -> set[int]:
    """The positions of words that only say what a value is, as "folder" does in "the backup folder"."""
    nouns, tokens = request.utterance.language.path_nouns, request.tokens
    return {
        position
        for found in fillings
        for kind in intent.slots[found.slot].types[:1]
        for position in (found.start - 1, found.end)
        if 0 <= position < len(tokens) and tokens[position].key in nouns.get(kind, ())
    }


def is_guess(utterance: Utterance, found: Filling) -> bool:
    """Whether the value may be other than what the user meant."""
    if found.basis != "evident" or found.start == found.end:
        return found.basis != "evident"
    if utterance.is_only_words(found.start, found.end):  # "my home folder" is only taken to mean ~
        return True
    # The "?" that was taken off "logs/?" may have been a wildcard.
    last = utterance.tokens[found.end - 1]
    may_be_cut = not last.quoted and "/" in last.text and "." not in last.text.rpartition("/")[2]
    return may_be_cut and utterance.text.startswith("?", last.end)


def may_be_text(request: Request, intent: Intent, slot: str, start: int, end: int) -> bool:
    """Whether a run of words can be free text. A closing "please" fills no option."""
    utterance = request.utterance
    if request.dataset.slot_type(intent.id, slot).short and not _may_be_term(utterance, start, end):
        return False
    if "command" in intent.slots[slot].types and utterance.roles[start] & GRAMMAR:  # "the tests" is no program
        return False
    if end - start > _LONGEST_NON_TEXT:
        return True
    is_noise = all(roles & IGNORABLE for roles in utterance.roles[start:end])
    return not (is_noise and not intent.slots[slot].required) and not _names_the_slot(request, intent, start, end)


def _may_be_term(utterance: Utterance, start: int, end: int) -> bool:
    """One may search for "no space left". "errors in app.log" and "the lines, sorted" say more than that."""
    if end - start > _LONGEST_TERM or any(pauses_before(utterance, at) for at in range(start + 1, end)):
        return False
    has_a_place = any(utterance.direction(at - 1) and utterance.shapes[at] != WORD for at in range(start + 1, end))
    if end - start == 1:
        return len(utterance.tokens[start].key) == 1 or not utterance.roles[start] & Role.STOP_WORDS.value
    return not (has_a_place or (utterance.roles[start] | utterance.roles[end - 1]) & GRAMMAR)


def opens_with_quote(utterance: Utterance, start: int) -> bool:
    """Whether text from `start` on is only a quoted value, which the quote in `the "guider" drifts` is not."""
    tokens, roles = utterance.tokens, utterance.roles
    at = next((at for at in range(start, len(tokens))[:_LONGEST_NON_TEXT] if not roles[at] & GRAMMAR), start)
    if not tokens[at].quoted:
        return False
    has_an_article = at > start and roles[at - 1] & Role.STOP_WORDS.value and not is_announced(utterance, at)
    goes_on = at + 1 < len(tokens) and utterance.shapes[at + 1] == WORD and not pauses_before(utterance, at + 1)
    return not (has_an_article and goes_on and not roles[at + 1] and not utterance.direction(at + 1))


def _only_describes(utterance: Utterance, start: int) -> bool:
    """Neither "a joke" nor "the first one" gives a name. "create a build folder" does, because a noun follows."""
    if start == len(utterance.tokens) - 1:
        return utterance.direction(start - 1) == "one"
    language, (word, following) = utterance.language, utterance.tokens[start : start + 2]
    return word.key in language.ordinals and following.key in language.choice_words


def text_limit(utterance: Utterance) -> int:
    """Where free text has to end: it takes every word but a closing ", please"."""
    for start, end, _ in utterance.longest(Role.FILLERS.value)[-1:]:
        if end == len(utterance.tokens) and start and "," in utterance.gap_before(start):
            return start
    return len(utterance.tokens)


def slots_of(request: Request, intent: Intent, fillings: Sequence[Filling]) -> dict[str, str]:
    """The slots that have a value."""
    values = {found.slot: _value_of(request, intent, found) for found in fillings}
    return {name: value for name, value in values.items() if value is not None}


def _value_of(request: Request, intent: Intent, found: Filling) -> str | None:
    if found.basis != "text":
        return found.value
    if request.dataset.slot_type(intent.id, found.slot).short:
        return request.utterance.source(found.start, found.end)
    return text_value(request.utterance, found.start, found.end)


def text_value(utterance: Utterance, start: int, end: int) -> str:
    """Dictated text keeps the full stop or exclamation mark that ends it, and the brackets around its words."""
    words, following = utterance.source(start, end), utterance.gap_before(end)
    if utterance.text.endswith("(", 0, utterance.tokens[start].start):
        words = f"({words}"
    if end == len(utterance.tokens):
        return words + following.rstrip("?？,; \t\r\n")
    return words + following.removesuffix(following.lstrip(".!?)。！"))
