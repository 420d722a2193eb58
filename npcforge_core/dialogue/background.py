"""Finding the request in a message that also gives its background."""

from collections.abc import Iterator, Sequence

from npcforge_core.dialogue.state import Pick
from npcforge_core.dialogue.understanding import Mind, Verdict
from npcforge_core.matching.request import Request, Situation
from npcforge_core.matching.values import Filling, typed_fillings
from npcforge_core.text.clauses import clauses_of, is_a_statement
from npcforge_core.text.language import Role
from npcforge_core.text.shapes import WORD
from npcforge_core.text.utterance import Utterance

_MOST_CLAUSES = 5
_PER_CLAUSE = 0.04  # what passing over a clause costs, so that the longer of two good readings wins
_OF_A_STATEMENT = 0.9  # "the disk is full" may ask for something, but an order beside it is the request
_WARNING = int(Role.QUALIFIERS | Role.PROHIBITIONS)


def without_background(mind: Mind, whole: Utterance, situation: Situation) -> Verdict | None:
    """Answer some of the clauses. The match is never sure, and lists the other clauses as unexplained."""
    clauses = clauses_of(whole)
    if not 1 < len(clauses) <= _MOST_CLAUSES:
        return None
    readings = []
    for first, last in _possible_requests(whole, clauses):
        text = whole.source(clauses[first].start, clauses[last].stop)
        verdict = mind.understand(Utterance(text, whole.language, whole.budget), situation, with_packs=False)
        if verdict.reason == "blocked" and first == last and not is_a_statement(whole, clauses[first]):
            return None
        if verdict.reason is None and mind.intent(pick := verdict.picks[0]).tools:
            others = [*clauses[:first], *clauses[last + 1 :]]
            is_only_said = all(is_a_statement(whole, clause) for clause in clauses[first : last + 1])
            if not is_only_said or mind.intent(pick).risk == "read":
                merit = pick.candidate.confidence * (_OF_A_STATEMENT if is_only_said else 1) - _PER_CLAUSE * len(others)
                readings.append((merit, first, _with_values_from(others, pick, mind, whole, situation)))
    if not readings or (best := max(readings, key=lambda reading: reading[:2]))[0] < mind.config.threshold:
        return None
    merit, _, pick = best
    confidence = round(min(merit, max(mind.config.sure_threshold - 0.01, 0)), 4)
    candidate = pick.candidate._replace(status="probabilistic match", confidence=confidence)
    return Verdict(None, [pick._replace(candidate=candidate)])


def _possible_requests(whole: Utterance, clauses: Sequence[range]) -> Iterator[tuple[int, int]]:
    """What comes before a request may be any remark. What follows must be a statement, or it may be a condition."""

    def warns(clause: range) -> bool:
        is_about_oneself = whole.tokens[clause.start].key in whole.language.clause_words.get("subjects", ())
        marked = Role.QUALIFIERS.value if is_about_oneself else _WARNING
        return any(whole.roles[at] & marked and not whole.roles[at] & Role.COMPLAINTS.value for at in clause)

    for first in range(len(clauses)):
        for last in range(first, len(clauses)):
            before, after = clauses[:first], clauses[last + 1 :]
            is_clear = not any(map(warns, [*before, *after])) and all(is_a_statement(whole, each) for each in after)
            if is_clear and (before or after):
                yield first, last


def _with_values_from(others: Sequence[range], pick: Pick, mind: Mind, whole: Utterance, situation: Situation) -> Pick:
    """In "port 80 is taken, what is using it", the remark has the value."""
    intent, candidate = mind.intent(pick), pick.candidate
    request = Request(whole, mind.layers[pick.layer], situation)
    slots, taken = dict(candidate.slots), set[int]()

    def is_offered(found: Filling) -> bool:
        if found.basis == "pronoun" or found.start in taken or not any(found.start in clause for clause in others):
            return False
        is_a_subject = any(found.start in clause[:2] for clause in others)
        return found.basis == "evident" or (is_a_subject and not request.dataset.vocabulary.knows(found.value or ""))

    for name, slot in intent.slots.items():
        wanted = slot.required or request.dataset.slot_type(intent.id, name).family == "path"
        if not wanted or (name in slots and name not in candidate.guessed):
            continue
        offered = list(filter(is_offered, typed_fillings(request, intent, name)))
        offered = [found for found in offered if whole.shapes[found.start] != WORD or slot.required]
        offered = [found for found in offered if found.basis == "evident"] or offered
        if len(offered) == 1 and (name not in slots or _is_from_an_earlier_turn(slots[name], situation)):
            is_a_file_for_a_folder = not slot.required and "/" not in (offered[0].value or "")
            if not is_a_file_for_a_folder and (slot.required or slot.default is not None):
                slots[name] = offered[0].value or ""
                taken.add(offered[0].start)
    unexplained = [*candidate.unexplained, *(whole.source(clause.start, clause.stop) for clause in others)]
    return pick._replace(candidate=candidate._replace(slots=slots, unexplained=unexplained))


def _is_from_an_earlier_turn(value: str, situation: Situation) -> bool:
    return any(referent.value == value for referent in situation.referents)
