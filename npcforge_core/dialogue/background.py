"""Finding the request in a message that also gives its background."""

from collections.abc import Iterator, Sequence

from npcforge_core.dialogue.state import Pick
from npcforge_core.dialogue.understanding import Mind, Verdict, short_of_sure
from npcforge_core.index.tables import Names
from npcforge_core.matching.request import Request, Situation
from npcforge_core.matching.values import Filling, typed_fillings
from npcforge_core.text.clauses import clauses_of, forgoes_a_change, is_a_statement, musings, pauses_before, subject_of
from npcforge_core.text.language import Role
from npcforge_core.text.shapes import WORD
from npcforge_core.text.utterance import NEVER_A_VALUE, Phrase, Utterance

_MOST_CLAUSES = 5
_PER_CLAUSE = 0.04  # what passing over a clause costs, so that the longer of two good readings wins
_OF_A_STATEMENT = 0.9  # "the disk is full" may ask for something, but an order beside it is the request
_LACKING = 0.9  # of a reading that would have to ask for a value
_LONGEST_PREAMBLE = 3  # words, as in "quick question"
_WARNING = int(Role.QUALIFIERS | Role.PROHIBITIONS)


def without_background(mind: Mind, whole: Utterance, situation: Situation) -> Verdict | None:
    """Answer some of the clauses. The match is never sure, and lists the other clauses as unexplained."""
    clauses = clauses_of(whole)
    if not 1 < len(clauses) <= _MOST_CLAUSES or any(musings(whole)):
        return None
    readings = []
    for first, last in _possible_requests(whole, clauses):
        before, after, own = clauses[:first], clauses[last + 1 :], clauses[first : last + 1]
        is_only_said = all(is_a_statement(whole, clause) for clause in own)
        for text, remarks in _wordings(whole, range(own[0].start, own[-1].stop), before, mind.layers[0].openers):
            verdict = mind.understand(Utterance(text, whole.language, whole.budget), situation, with_packs=False)
            if verdict.reason == "blocked" and first == last and not is_only_said and not before:
                return None
            if verdict.reason or not (intent := mind.intent(pick := verdict.picks[0])).tools:
                continue
            others = [*remarks, *after]
            if intent.risk == "read" or not (is_only_said or any(_forgoes(whole, clause) for clause in others)):
                pick = _with_values_from(others, pick, mind, whole, situation)
                merit = pick.candidate.confidence * (_OF_A_STATEMENT if is_only_said else 1) - _PER_CLAUSE * len(others)
                readings.append((merit * (_LACKING if intent.lacks_a_value(pick.candidate.slots) else 1), first, pick))
    if not readings or (best := max(readings, key=lambda reading: reading[:2]))[0] < mind.config.threshold:
        return None
    merit, _, pick = best
    confidence = round(min(merit, short_of_sure(mind.config)), 4)
    candidate = pick.candidate._replace(status="probabilistic match", confidence=confidence)
    return Verdict(None, [pick._replace(candidate=candidate)])


def _forgoes(whole: Utterance, clause: range) -> bool:
    return forgoes_a_change(whole, clause.start)


def _possible_requests(whole: Utterance, clauses: Sequence[range]) -> Iterator[tuple[int, int]]:
    """What follows a request must be a statement, or it may be a condition."""

    def warns(clause: range) -> bool:
        is_about_oneself = whole.language.is_clause_word("subjects", whole.tokens[clause.start].key)
        marked = Role.QUALIFIERS.value if is_about_oneself else _WARNING
        return any(whole.roles[at] & marked and not whole.roles[at] & Role.COMPLAINTS.value for at in clause)

    def may_follow(clause: range) -> bool:
        return _forgoes(whole, clause) or (is_a_statement(whole, clause) and not warns(clause))

    for first in range(len(clauses)):
        for last in range(first, len(clauses)):
            before, after = clauses[:first], clauses[last + 1 :]
            if (before or after) and not any(map(warns, before)) and all(map(may_follow, after)):
                yield first, last


def _wordings(
    whole: Utterance, request: range, before: Sequence[range], openers: Names
) -> Iterator[tuple[str, Sequence[range]]]:
    """The request with what its pronoun stands for in its place, and the clauses before it that are then left over."""

    def is_a_remark(clause: range) -> bool:
        is_brief = len(clause) <= _LONGEST_PREAMBLE and whole.is_only_words(clause.start, clause.stop)
        return (is_brief and whole.stems[clause.start] not in openers) or is_a_statement(whole, clause)

    def meaning(pronoun: Phrase, antecedent: range) -> str:
        head = whole.text[whole.tokens[request.start].start : whole.tokens[pronoun.start].start]
        tail = whole.text[whole.tokens[pronoun.end - 1].end : whole.tokens[request.stop - 1].end]
        return head + whole.source(antecedent.start, antecedent.stop) + tail

    pronouns = [each for each in whole.longest(Role.PRONOUNS.value) if each.start in request[1:]]
    pronoun = next((each for each in pronouns if _stands_alone(whole, each)), None)
    if pronoun and len(before) == 1 and not is_a_statement(whole, before[0]):  # "big files in /tmp, list them"
        yield meaning(pronoun, before[0]), ()
    if all(map(is_a_remark, before)):
        if pronoun:
            yield from ((meaning(pronoun, each), before) for each in _antecedents(whole, before, pronoun))
        if not pronoun or all(whole.shapes[at] == WORD for clause in before for at in clause):
            yield whole.source(request.start, request.stop), before


def _stands_alone(whole: Utterance, pronoun: Phrase) -> bool:
    """Unlike the "this" of "this week"."""
    takes_a_noun = pronoun.end < len(whole.tokens) and not whole.roles[pronoun.end] & NEVER_A_VALUE
    return not takes_a_noun or whole.language.is_clause_word("objects", whole.key(pronoun.start, pronoun.end))


def _antecedents(whole: Utterance, remarks: Sequence[range], pronoun: Phrase) -> list[range]:
    """The one value in the remarks, alone and with its noun ("port 80"), or else the subject of the first."""
    values = [at for clause in remarks for at in clause if whole.shapes[at] != WORD]
    found = [subject_of(whole, clause) for clause in remarks[:1]]
    if len(values) == 1:
        [at] = values
        is_plural = whole.language.is_clause_word("plurals", whole.key(pronoun.start, pronoun.end))
        found = [range(at, at + 1), *(each for each in found if at in each)]
        found += [range(at - 1, at + 1)] if at and not whole.roles[at - 1] else []
        if is_plural and whole.shapes[at] != "glob":  # "them" may be the ".tmp files", but it is not "notes.txt"
            found = [] if whole.roles[at + 1] or pauses_before(whole, at + 1) else [range(at, at + 2)]
    return [each for each in dict.fromkeys(found) if any(not whole.roles[at] & NEVER_A_VALUE for at in each)]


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
