"""Giving a request's values to an intent's slots when no pattern says where they are.

A value goes to a slot by its type and by the words next to it: "to" before it, in the request and in the patterns.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from npcforge_core.index.wording import Cues, cue_of
from npcforge_core.matching.alignment import Reading, with_typos
from npcforge_core.matching.request import Request
from npcforge_core.matching.values import (
    Filling,
    is_announced,
    is_guess,
    may_be_text,
    opens_with_quote,
    slots_of,
    text_limit,
    typed_fillings,
)
from npcforge_core.ndf.model import Intent
from npcforge_core.text.shapes import WORD
from npcforge_core.text.utterance import GRAMMAR, SKIPPABLE

_BEAM = 16
_WORTH = {"evident": 6.0, "pronoun": 2.0, "bare": 1.0, "text": 1.0}
_CUE_BEFORE, _CUE_AFTER, _IN_ORDER, _AGAINST_DIRECTION = 2.0, 1.0, 0.5, -3.0
_NARROW, _PATH_FOR_A_WORD = 1.0, -4.0
_TRUST_IN_A_GUESS, _TRUST_WITHOUT_CUE, _TRUST_IN_ANOTHER_TYPE = 0.92, 0.85, 0.75


class _Option(NamedTuple):
    filling: Filling
    worth: float
    trust: float


class Assignment(NamedTuple):
    fillings: Sequence[Filling]
    slots: Mapping[str, str]
    guessed: Sequence[str]
    trust: float
    """From 0 to 1: lower for each value that only its position suggests."""


def assign(request: Request, intent: Intent) -> Assignment:
    beam: list[tuple[float, tuple[_Option, ...]]] = [(0.0, ())]
    scorer = _Scorer(request, intent)
    for slot in intent.slots:
        options = sorted(scorer.options(slot), key=lambda option: -option.worth)[:_BEAM]
        if not options:
            continue
        extended = [
            (worth + option.worth + _IN_ORDER * _follows(option, chosen), (*chosen, option))
            for worth, chosen in beam
            for option in options
            if not any(_overlap(option.filling, other.filling) for other in chosen)
        ]
        # Of two slots that could take one value, the required one should.
        unfilled = [(worth - intent.slots[slot].required, chosen) for worth, chosen in beam]
        beam = sorted(unfilled + extended, key=lambda entry: -entry[0])[:_BEAM]

    chosen = beam[0][1]
    fillings = [option.filling for option in chosen]
    guessed = [
        option.filling.slot
        for option in chosen
        if option.trust <= _TRUST_IN_A_GUESS or is_guess(request.utterance, option.filling)
    ]
    return Assignment(fillings, slots_of(request, intent, fillings), guessed, math.prod(each.trust for each in chosen))


def _phrased(reading: Reading) -> _Option:
    filling = reading.steps[-1]
    assert isinstance(filling, Filling)
    worth = _WORTH[filling.basis] + _CUE_BEFORE * (len(reading.steps) - 1) + _for_length(filling)
    return _Option(filling, worth, 1.0 if filling.basis == "evident" else _TRUST_IN_A_GUESS)


def _for_length(filling: Filling) -> float:
    """Just enough for the longer of two values to win a tie."""
    return (filling.end - filling.start) / 100


def _follows(option: _Option, chosen: Sequence[_Option]) -> bool:
    return all(other.filling.start < option.filling.start for other in chosen)


def _overlap(one: Filling, other: Filling) -> bool:
    return one.extent.start < other.extent.stop and other.extent.start < one.extent.stop


class _Scorer:
    def __init__(self, request: Request, intent: Intent) -> None:
        self._request = request
        self._intent = intent
        self._wording = request.dataset.wording(intent.id)
        self._stems = request.utterance.stems
        pairs = zip(request.tokens, self._stems, strict=True)
        self._cues = [cue_of(token.key, stem, request.utterance.language) for token, stem in pairs]
        has_phrases = any(slot.phrases for slot in intent.slots.values())
        readings = request.shared(with_typos).phrases(intent) if has_phrases else []
        self._phrased = [_phrased(reading) for reading in readings]

    def options(self, slot: str) -> Iterator[_Option]:
        yield from (option for option in self._phrased if option.filling.slot == slot)
        if self._intent.slots[slot].phrases and slot not in self._wording.cues:
            return  # "over" and "under" are all that tells two sizes apart
        cues = self._wording.cues.get(slot, Cues())
        fillings = list(typed_fillings(self._request, self._intent, slot))
        narrow = [
            found
            for name in self._intent.slots[slot].types[1:]
            if name in self._request.dataset.definitions.types
            for found in typed_fillings(self._request, self._intent, slot, name)
            if found.basis == "evident"
        ]
        yield from (_Option(found, self._worth(found, cues) + _NARROW, 1.0) for found in narrow)
        if self._request.dataset.slot_type(self._intent.id, slot).free:
            fillings += self._texts(slot, cues)
        for option in filter(None, (self._option(filling, cues) for filling in fillings)):
            # What looks like the slot's usual type is doubted only if nearly every example wants a narrower one.
            doubt = cues.narrow**3 if option.filling.basis == "evident" else cues.narrow
            yield option._replace(trust=option.trust * (1 - (1 - _TRUST_IN_ANOTHER_TYPE) * doubt))

    def _worth(self, filling: Filling, cues: Cues) -> float:
        option = self._option(filling, cues)
        return option.worth if option else 0.0

    def _option(self, filling: Filling, cues: Cues) -> _Option | None:
        before, after = self._neighbour(filling.start - 1, -1), self._neighbour(filling.end, 1)
        announced = is_announced(self._request.utterance, filling.start)
        cued_before, cued_after = before in cues.before or announced, after in cues.after
        direction = self._direction(filling.start)
        against = bool(direction and cues.before and not announced and direction not in cues.before)
        is_a_word = self._request.dataset.slot_type(self._intent.id, filling.slot).family == "word"
        is_misplaced = is_a_word and self._request.tokens[filling.start].text.startswith(("/", "./", "~"))
        worth = (
            _WORTH[filling.basis]
            + _CUE_BEFORE * (cued_before or direction in cues.before)
            + _CUE_AFTER * cued_after
            + _AGAINST_DIRECTION * against
            + _PATH_FOR_A_WORD * is_misplaced
        )

        if filling.basis != "bare":
            trust = _TRUST_WITHOUT_CUE if filling.basis == "text" else _TRUST_IN_A_GUESS if against else 1.0
            return _Option(filling, worth + _for_length(filling), trust)
        key, required = self._request.tokens[filling.start].key, self._intent.slots[filling.slot].required
        is_new = not self._request.dataset.vocabulary.knows(key)
        if not announced and (before in cues.strict or (cues.strict and not cued_before)):
            return None
        if announced or (cued_before and self._stems[filling.start] not in self._wording.stems):
            # An optional slot must not become a bin for any word that follows the verb.
            plausible = announced or required or direction in cues.before
            return _Option(filling, worth + is_new, _TRUST_IN_A_GUESS) if plausible else None
        return _Option(filling, worth, _TRUST_WITHOUT_CUE) if is_new and required and not against else None

    def _texts(self, slot: str, cues: Cues) -> Iterator[Filling]:
        """Free text runs from a word that comes before it in some pattern, to one that follows it or to the end."""
        utterance, limit = self._request.utterance, text_limit(self._request.utterance)
        starts = [at + 1 for at, cue in enumerate(self._cues) if cue in cues.before or is_announced(utterance, at + 1)]
        ends = [at for at, cue in enumerate(self._cues) if cue in cues.after or utterance.shapes[at] != WORD]
        for start in starts[:_BEAM]:
            is_last_cue = self._neighbour(start, 1) not in cues.before and self._cues[start - 1] not in cues.strict
            if start < limit and is_last_cue and not opens_with_quote(utterance, start):
                for end in [*(end for end in ends[:_BEAM] if start < end < limit), limit]:
                    is_all_grammar = all(roles & GRAMMAR for roles in utterance.roles[start:end])
                    if not is_all_grammar and may_be_text(self._request, self._intent, slot, start, end):
                        yield Filling(slot, start, end, "", "text")

    def _neighbour(self, position: int, step: int) -> str:
        roles = self._request.utterance.roles
        while 0 <= position < len(roles) and roles[position] & SKIPPABLE:
            position += step
        return self._cues[position] if 0 <= position < len(roles) else ""

    def _direction(self, start: int) -> str:
        """The preposition that governs a value, even across a noun: "into the folder backup"."""
        roles, nouns = self._request.utterance.roles, 0
        for position in range(start - 1, max(start - 5, -1), -1):
            if self._cues[position].startswith("→"):
                return self._cues[position] if not nouns or self._cues[position] != "→from" else ""
            if not roles[position] & SKIPPABLE:
                nouns += 1
                if nouns > 1 or self._stems[position] not in self._wording.keywords:
                    break
        return ""
