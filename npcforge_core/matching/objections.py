"""Which of the words that an intent leaves unexplained forbid answering with it."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import combinations

from npcforge_core.index.wording import ENQUIRES, FORBIDS, NEGATES, Cues, mood_mark, opening_prohibition
from npcforge_core.matching.request import Request
from npcforge_core.matching.values import Filling
from npcforge_core.ndf.calls import runs_a_command
from npcforge_core.ndf.model import Intent
from npcforge_core.text.language import Role
from npcforge_core.text.shapes import WORD
from npcforge_core.text.utterance import GRAMMAR, IGNORABLE, NEGATING, RESTRICTING, SKIPPABLE, Utterance

_MOST_ANDS = 8
_OTHER_WAY = {"to": "from", "from": "to"}


def objections(
    request: Request,
    intent: Intent,
    left: Collection[int],
    fillings: Sequence[Filling],
    typos: Collection[int],
    confidence_without: Callable[[Collection[int]], float],
    *,
    is_loose: bool = False,
) -> tuple[str, ...]:
    """`left` holds the positions of the tokens that the intent does not explain, `typos` of the corrected ones.
    A match `is_loose` if it explains words wherever they stand, as similarity does.

    There is nothing to object to in a request that would not match anyway: it is simply unknown.
    """
    prohibition = _unheard_prohibition(request, intent) if intent.tools and (left or is_loose) else ()
    wrong_ways = list(_wrong_ways(request, intent, fillings, range(len(request.tokens)) if is_loose else left))
    if not (left or typos or prohibition or wrong_ways):
        return ()
    left = frozenset(left)
    additions = set(_stray_values(request, intent, left))
    if any(request.utterance.roles[position] & RESTRICTING for position in left):
        additions.update(_negations(request, intent, left), _qualifiers(request, intent, left))
    doubts = {*prohibition, *wrong_ways, *_opposites(request, intent, left), *_loose_ends(request, left, fillings)}
    if intent.tools:
        doubts.update(_another_request(request, left), _deed_undone(request, left))
    if intent.risk != "read" or intent.assignments:
        doubts.update(_another_mood(request, intent, left))
    if intent.risk == "destroy":
        doubts.update(position for position in left if not request.utterance.roles[position] & GRAMMAR)
        doubts.update(typos if is_loose else set(typos).intersection(request.utterance.without(GRAMMAR)[:1]))
    if not (additions or doubts) or confidence_without(additions) < request.config.threshold:
        return ()
    return request.utterance.runs(additions | doubts)


def is_mere_talk(request: Request, intent: Intent) -> bool:
    """Neither "what if I reboot" nor "I restarted it" asks for a command, though something else may answer them."""
    if not intent.tools:
        return False
    marks = request.dataset.wording(intent.id).marks
    return not marks.issuperset(request.moods) and runs_a_command(intent, request.config)


def unheard_negations(request: Request, intent: Intent, left: Collection[int]) -> tuple[str, ...]:
    """A match that does not rest on the intent's own words cannot show that a "not" is about something else."""
    if NEGATES in request.dataset.wording(intent.id).marks:
        return ()
    roles = request.utterance.roles
    excused = Role.COMPLAINTS.value | Role.QUALIFIERS.value
    return request.utterance.runs(at for at in left if roles[at] & Role.NEGATIONS.value and not roles[at] & excused)


def _unheard_prohibition(request: Request, intent: Intent) -> range:
    """An intent with one example that opens "I don't need" has no claim on "don't"."""
    opening = opening_prohibition(request.utterance)
    is_heard = not opening or mood_mark(request.utterance, opening) in request.dataset.wording(intent.id).marks
    return range(0) if is_heard or not runs_a_command(intent, request.config) else opening


def _negations(request: Request, intent: Intent, left: frozenset[int]) -> Iterator[int]:
    """While "don't delete it" forbids, "my card doesn't work" reports, and is in the way only of a shell command."""
    utterance, marks = request.utterance, request.dataset.wording(intent.id).marks
    if FORBIDS not in marks and left.intersection(opening := opening_prohibition(utterance)):
        yield from opening
    negations = [position for position in left if utterance.roles[position] & Role.NEGATIONS.value]
    if not negations:
        return
    is_command, content = runs_a_command(intent, request.config), utterance.without(GRAMMAR | NEGATING)
    for position in negations:
        negated = next((at for at in content if at >= position), position)
        reverses_the_intent = intent.acts or negated not in left
        is_complaint = utterance.roles[position] & Role.COMPLAINTS.value
        if is_command or (reverses_the_intent and not is_complaint and NEGATES not in marks):
            yield position


def _qualifiers(request: Request, intent: Intent, left: frozenset[int]) -> Iterator[int]:
    """A qualifier comes with what it qualifies: all of "except .git" is not understood."""
    for start, end, roles in request.utterance.longest(Role.QUALIFIERS.value):
        # "only" and "without" are everyday words in a question, so they count only when something would be done.
        # A closing "only" stresses the word before it, which is in the way only if it is unexplained itself.
        is_a_stress = end == len(request.tokens) and start - 1 not in left and not roles & Role.EXCEPTIONS.value
        matters = (intent.acts and not is_a_stress) or roles & Role.EXCEPTIONS.value
        if matters and left.intersection(range(start, end)):
            qualified = (at for at in range(end, len(request.tokens)) if not request.utterance.roles[at] & GRAMMAR)
            end = next(qualified, end - 1) + 1
            while end in left:
                end += 1
            yield from range(start, end)


def _opposites(request: Request, intent: Intent, left: frozenset[int]) -> Iterator[int]:
    """An intent about turning something on cannot explain "off"."""
    marks = request.dataset.wording(intent.id).marks
    for position in left if marks else ():
        opposites = marks.intersection(request.utterance.language.opposites.get(request.tokens[position].key, ()))
        is_reversed = opposites and opposites.isdisjoint(token.key for token in request.tokens)
        if is_reversed and not _is_a_preposition(request.utterance, position):
            yield position


def _is_a_preposition(utterance: Utterance, position: int) -> bool:
    """The "on" of "logs on the server" is one. That of "turn on the light" and "turn it on now" belongs to the verb."""
    roles = utterance.roles
    follows_the_verb = utterance.without(GRAMMAR)[:1] == [position - 1] and not roles[position - 1]
    has_an_object = any(not own & (Role.FUNCTION_WORDS.value | IGNORABLE) for own in roles[position + 1 :][:1])
    return bool(roles[position] & GRAMMAR) and has_an_object and not follows_the_verb and position > 0


def _stray_values(request: Request, intent: Intent, left: frozenset[int]) -> Iterator[int]:
    utterance = request.utterance
    for position in left if intent.acts else ():
        is_a_part = utterance.direction(position) in ("minus", "half", "fraction")
        is_a_number = is_a_part or request.tokens[position].key in utterance.language.numbers
        if utterance.shapes[position] != WORD or (is_a_number and not utterance.roles[position]):
            yield position


def _another_mood(request: Request, intent: Intent, left: frozenset[int]) -> Iterator[int]:
    """Nothing is changed for a question ("is the door locked") or for another intent's verb ("show" for "write")."""
    utterance = request.utterance
    # "where is order 7" may well ask for a tool, so a question word only keeps a match from being sure.
    opening = left.intersection(utterance.opening(Role.ENQUIRIES.value))
    if ENQUIRES not in request.dataset.wording(intent.id).marks:
        yield from (at for at in opening if request.tokens[at].key not in utterance.language.question_words)
    for verb in utterance.without(GRAMMAR)[:1]:
        if verb in left and not utterance.roles[verb] and utterance.stems[verb] in request.dataset.openers:
            yield verb


def _deed_undone(request: Request, left: frozenset[int]) -> Iterator[int]:
    """Listing the processes is no answer to "kill the biggest process"."""
    for verb in request.utterance.without(GRAMMAR)[:1]:
        if verb in left and request.utterance.language.is_clause_word("deeds", request.tokens[verb].key):
            yield verb


def _another_request(request: Request, left: frozenset[int]) -> Iterator[int]:
    """Of "list files and show the date", half must not be done in silence."""
    content = request.utterance.without(GRAMMAR)
    for position in [at for at in range(len(request.tokens)) if request.utterance.direction(at) == "and"][:_MOST_ANDS]:
        for side in ([at for at in content if at < position], [at for at in content if at > position]):
            yield from side if left.issuperset(side) else ()


def _wrong_ways(request: Request, intent: Intent, fillings: Sequence[Filling], loose: Collection[int]) -> Iterator[int]:
    """In "copy a from b", b is not where the copy goes. A word that is not `loose` is one that a pattern spells out."""
    utterance, dataset = request.utterance, request.dataset
    for earlier, found in combinations(sorted(fillings, key=lambda each: each.start), 2):
        at = found.start - 1
        while at > 0 and utterance.roles[at] & SKIPPABLE:
            at -= 1
        if at in loose and at >= earlier.end and (way := utterance.direction(at)) in _OTHER_WAY:
            usual = dataset.wording(intent.id).cues.get(found.slot, Cues()).before
            are_alike = len({dataset.slot_type(intent.id, each.slot).family for each in (earlier, found)}) == 1
            if are_alike and f"→{_OTHER_WAY[way]}" in usual and f"→{way}" not in usual:
                yield from range(at, found.end)


def _loose_ends(request: Request, left: frozenset[int], fillings: Sequence[Filling]) -> Iterator[int]:
    """Of "copy old logs", nothing says that the name is "old" and not "logs", or both."""
    for found in fillings:
        if found.basis == "bare":
            neighbours = left.intersection((found.start - 1, found.end))
            yield from (position for position in neighbours if not request.utterance.roles[position])
