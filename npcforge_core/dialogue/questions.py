"""Reading a message as the answer to what the NPC has asked."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal

from npcforge_core.dialogue.state import Pick, Question
from npcforge_core.dialogue.understanding import Mind, Verdict, is_word_for_word
from npcforge_core.matching.assignment import assign
from npcforge_core.matching.request import Request, Situation, capped
from npcforge_core.matching.values import Filling, text_value, typed_fillings
from npcforge_core.text.language import Role
from npcforge_core.text.quantities import numbers_at
from npcforge_core.text.tokens import words_of
from npcforge_core.text.utterance import GRAMMAR, RESTRICTING, Utterance

Answer = Pick | Literal["cancelled", "another subject"]
_Asking = Callable[[], Verdict]
_LONGEST_VALUE = 32  # tokens; only free text is longer
_PARTLY_EXPLAINED = 0.8
_CANCELLING = int(Role.CANCELLATIONS | Role.PROHIBITIONS)


def read_answer(mind: Mind, question: Question, utterance: Utterance, situation: Situation) -> Answer:
    """Return what the asked-about piece now means. If that still lacks the slot, the question is asked again."""
    if not question.options or not all(map(mind.holds, question.options)):
        return "another subject"
    if (question.slot or question.is_tie) and _cancels(mind, question, utterance, situation):
        return "cancelled"
    # Most answers are plain without asking what they would mean as a request, which costs as much as a turn.
    ask = cache(lambda: mind.understand(utterance, situation))
    if question.slot:
        return _value(mind, question, utterance, situation, ask) or "another subject"
    return _choice(mind, question, utterance, ask) or "another subject"


def _cancels(mind: Mind, question: Question, utterance: Utterance, situation: Situation) -> bool:
    if not any(roles & _CANCELLING for roles in utterance.roles):
        return False
    pick = question.options[0]
    others = {utterance.stems[position] for position in utterance.without(GRAMMAR | _CANCELLING)}
    if others and not (question.slot and others <= mind.layers[pick.layer].wording(pick.candidate.intent).stems):
        return False  # more than "no, don't commit"
    # "no" and "stop" may be among the values that the slot lists.
    slot = mind.intent(pick).slots.get(question.slot)
    request = Request(utterance, mind.layers[pick.layer], situation)
    listed = slot and typed_fillings(request, mind.intent(pick), question.slot)
    return not any(found.basis == "evident" for found in listed or ())


def _choice(mind: Mind, question: Question, utterance: Utterance, ask: _Asking) -> Pick | None:
    options = question.options
    if (number := chosen_number(utterance, len(options))) is not None:
        understood = None if question.is_tie else _understood(ask())
        return None if understood and is_word_for_word(understood.candidate) else _chosen(options[number - 1])
    if not question.is_tie:
        return None
    if (understood := _understood(ask())) and (meant := understood.candidate).confidence == 1:
        # Resending an option's phrase picks it, with the values of the original request.
        same = [pick for pick in options if pick.candidate.intent == meant.intent and not meant.slots]
        return _chosen(same[0]) if same else None
    return _described(mind, options, utterance)


def _understood(verdict: Verdict) -> Pick | None:
    return None if verdict.reason else verdict.picks[0]


def _chosen(pick: Pick) -> Pick:
    return pick._replace(candidate=pick.candidate._replace(status="context match", confidence=1.0))


def chosen_number(utterance: Utterance, options: int) -> int | None:
    """Read "2", "number two", "the second one" or "the last"."""
    language = utterance.language
    positions = utterance.without(GRAMMAR | Role.PRONOUNS.value)
    if positions[1:] and utterance.tokens[positions[0]].key in language.numbers and " " in utterance.text:
        return None  # "one second"
    positions = [at for at in positions if utterance.tokens[at].key not in language.choice_words] or positions[-1:]
    keys = [utterance.tokens[position].key.strip("#)") for position in positions]
    number = language.ordinals.get(" ".join(keys)) or language.ordinals.get(utterance.key())
    if number is None and len(keys) == 1:
        digits = next(numbers_at(utterance, positions[0]), (0, keys[0]))[1]
        number = int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 4 else None
    number = options if number == -1 else number
    return number if number and number <= options else None


def _described(mind: Mind, options: Sequence[Pick], utterance: Utterance) -> Pick | None:
    """Pick the only option that has all the words of an answer such as "the folder one"."""
    language = utterance.language
    if any(roles & RESTRICTING for roles in utterance.roles):
        return None
    keys = [utterance.tokens[position].key for position in utterance.without(GRAMMAR)]
    said = set(language.stems([word for key in keys if key not in language.choice_words for word in words_of(key)]))

    def stems(pick: Pick) -> set[str]:
        description = Utterance(mind.intent(pick).description, language).key()
        return {*mind.layers[pick.layer].wording(pick.candidate.intent).stems, *language.stems(words_of(description))}

    fitting = [pick for pick in options if said <= stems(pick)]
    return fitting[0] if len(fitting) == 1 else None


def _value(mind: Mind, question: Question, utterance: Utterance, situation: Situation, ask: _Asking) -> Pick | None:
    pick = question.options[0]
    intent, request = mind.intent(pick), Request(utterance, mind.layers[pick.layer], situation)
    if question.slot not in intent.slots:
        return None
    content = utterance.without(GRAMMAR)

    def as_a_request() -> Pick | None:
        understood = _understood(ask())
        return understood if understood and understood.candidate.standing >= mind.config.sure_threshold else None

    fillings = list(typed_fillings(request, intent, question.slot)) if len(content) <= _LONGEST_VALUE else []
    for found in sorted(fillings, key=lambda each: each.start - each.end):
        others = {utterance.stems[position] for position in content if not found.start <= position < found.end}
        is_whole = (
            found.value is not None
            and others <= request.dataset.wording(intent.id).keywords
            and not (others and _understood(ask()))
        )
        # A word such as "help" or "ok" is a name only in quotes.
        if is_whole and not (found.basis == "bare" and (not content or as_a_request())):
            return _filled(pick, [found])

    if request.dataset.slot_type(intent.id, question.slot).free and utterance.tokens:
        # Any text would do, so only a plain request of several words, or for a tool, is a change of subject.
        if (other := as_a_request()) and (len(content) > 1 or mind.intent(other).tools):
            return None
        text = text_value(utterance, 0, len(utterance.tokens))
        return _filled(pick, [Filling(question.slot, 0, 0, text, "text")])
    if ask().reason != "unknown" and (len(utterance.tokens) > 1 or _understood(ask())):
        return None

    # Several values at once: "a.txt to backup/".
    open_slots = {name: slot for name, slot in intent.slots.items() if name not in pick.candidate.slots}
    assignment = assign(request, intent._replace(slots=open_slots))
    fillings = [found for found in assignment.fillings if found.basis == "evident"]
    restricted = any(roles & RESTRICTING for roles in utterance.roles)
    covered = {position for found in fillings for position in found.positions}
    left = utterance.runs(position for position in content if position not in covered)
    return _filled(pick, [] if restricted else fillings, left)


def _filled(pick: Pick, fillings: Sequence[Filling], unexplained: Sequence[str] = ()) -> Pick:
    if not fillings:
        return pick
    candidate = pick.candidate
    values = {found.slot: found.value for found in fillings if found.value is not None}
    guessed = [name for name in candidate.guessed if name not in values]
    candidate = candidate._replace(
        slots={**candidate.slots, **values},
        guessed=guessed + [found.slot for found in fillings if found.basis != "evident"],
    )
    if unexplained:
        candidate = capped(candidate, _PARTLY_EXPLAINED)._replace(status="probabilistic match", unexplained=unexplained)
    return pick._replace(candidate=candidate)
