"""Laying one pattern over a request.

A pattern may pass over any token, and gains nothing for it. All ways through the pattern advance together, and only the
best way to each token is kept, so the work is polynomial however the pattern is written.

A slot's own phrases ("over {size}") pass over nothing but noise, and may come between any two steps of a pattern.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from npcforge_core.matching.request import Request
from npcforge_core.matching.sieve import Sieve
from npcforge_core.matching.values import Filling, may_be_text, opens_with_quote, text_limit, typed_fillings
from npcforge_core.ndf.model import Intent
from npcforge_core.text.language import Role
from npcforge_core.text.patterns import AnyOrder, Choice, Gap, Maybe, Node, Rule, Series, Words, parse_pattern
from npcforge_core.text.tokens import fold
from npcforge_core.text.utterance import GRAMMAR, SKIPPABLE

CONTENT = 4
"""The weight of a word that means something. "of" and "is" weigh 1, "the" and "please" nothing."""
_MOST_NOISE = 4
_STEPS_PER_READING = 8  # making one costs about as much as eight steps of a regex


class Gain(NamedTuple):
    """How good a reading is. Earlier fields matter more."""

    explained: int = 0
    """The weight of the tokens that it uses."""
    literal: int = 0
    """The weight of those that the pattern spells out."""
    evident: int = 0
    """The values that look like their type. One that has a narrower type than its slot's counts twice."""
    exactness: int = 0
    """Minus the typos."""
    words: int = 0
    """So that in "a file called x" the pattern's "called" is not left to a text slot."""
    text: int = 0
    """So that a text slot takes a closing "thanks" and does not leave it as noise."""


class Literal(NamedTuple):
    position: int
    word: str


class Reading(NamedTuple):
    gain: Gain
    steps: tuple[Literal | Filling, ...]


_Frontier = dict[int, Reading]  # the best reading so far that ends just before each token
_Move = tuple[int, int, Reading]
_NOTHING = Reading(Gain(), ())
_FLAG = "yes"  # the value of a slot whose phrase has no gap


class Aligner:
    def __init__(self, request: Request, corrections: Mapping[int, Sequence[str]] = {}) -> None:
        """`corrections` gives the words that the token at a position may be a typo of."""
        self._request = request
        self._budget = request.utterance.budget
        self.weights = [
            0 if roles & SKIPPABLE else 1 if roles & GRAMMAR else CONTENT for roles in request.utterance.roles
        ]
        self.words: dict[str, list[int]] = {}
        """The positions of the tokens that can be read as each word."""
        self._values: dict[tuple[str, Gap], list[_Move]] = {}
        self._phrases: dict[str, list[_Move]] = {}
        self._options: Sequence[_Move] = ()
        """The phrases that may come between the steps of the pattern being laid."""
        self._is_tight = False
        """Whether a slot's phrase is being laid, which passes over nothing but noise."""
        for position, token in enumerate(request.tokens):
            possessor = request.utterance.language.possessor(token.text) if self.weights[position] == CONTENT else ""
            forms = token.key, fold(possessor) or token.key, *corrections.get(position, ())
            for word in () if token.quoted else dict.fromkeys(forms):
                self.words.setdefault(word, []).append(position)
        self._sieve = Sieve(request, self.words)

    def best_reading(self, intent: Intent, source: str) -> Reading | None:
        if not self._sieve.passes(intent, source):
            return None
        self._options = self._phrase_moves(intent)
        frontier = self._advance(parse_pattern(source), self._with_options({0: _NOTHING}), intent)
        return _best(reading for reading in frontier.values() if reading.steps)

    def phrases(self, intent: Intent) -> list[Reading]:
        """Each place where one of the intent's slots is given by its own phrases. The last step is its filling."""
        return [reading for _, _, reading in self._phrase_moves(intent)]

    @cached_property
    def _possible_phrases(self) -> set[str]:
        return self._request.dataset.phrases.possible(self.words)

    def _phrase_moves(self, intent: Intent) -> list[_Move]:
        if intent.id not in self._phrases:
            self._options, self._is_tight = (), True
            anywhere = dict.fromkeys(range(len(self.weights)), _NOTHING)
            readings = [
                (name, reading)
                for name, slot in intent.slots.items()
                for source in slot.phrases
                if source in self._possible_phrases and self._sieve.passes(intent, source)
                for reading in self._advance(parse_pattern(source), anywhere, intent).values()
                if reading.steps
            ]
            self._phrases[intent.id] = sorted((_as_option(*each) for each in readings), key=lambda move: move[0])
            self._is_tight = False
        return self._phrases[intent.id]

    def _with_options(self, frontier: _Frontier) -> _Frontier:
        for start, end, option in self._options if frontier else ():
            self._budget.spend(len(frontier))
            slot = _slots(option)[0]
            before = (reading for at, reading in frontier.items() if at <= start and slot not in _slots(reading))
            if best := _best(before):
                extended = _extended(best, option)
                if end not in frontier or extended.gain > frontier[end].gain:
                    frontier = frontier | {end: extended}
        return frontier

    def _advance(self, node: Node, frontier: _Frontier, intent: Intent) -> _Frontier:
        self._budget.spend()
        if type(node) is Words:  # `match` takes several times as long to tell the kinds apart
            if self.words.keys().isdisjoint(node.keys):
                return {}
            return self._take(frontier, [self._literal(at, key) for key in node.keys for at in self.words.get(key, ())])
        if type(node) is Series:
            for part in node.parts:
                frontier = frontier and self._advance(part, frontier, intent)
            return frontier
        if type(node) is Maybe:
            return self._merge([frontier, self._advance(node.part, frontier, intent)])
        if type(node) is Rule:
            return self._advance(parse_pattern(self._request.dataset.definitions.rules[node.name]), frontier, intent)
        if type(node) is Choice:
            return self._merge([self._advance(part, frontier, intent) for part in node.parts])
        if type(node) is Gap:
            return self._fill(node, frontier, intent)
        assert type(node) is AnyOrder
        return self._in_any_order(node.parts, frontier, intent)

    def _literal(self, position: int, word: str) -> _Move:
        weight, is_a_typo = self.weights[position], word != self._request.tokens[position].key
        gain = Gain(weight, weight, exactness=-is_a_typo, words=1)
        return position, position + 1, Reading(gain, (Literal(position, word),))

    def _fill(self, gap: Gap, frontier: _Frontier, intent: Intent) -> _Frontier:
        if self._options and intent.slots[gap.slot].phrases:
            frontier = {at: reading for at, reading in frontier.items() if gap.slot not in _slots(reading)}
        typed = self._take(frontier, self._typed_moves(gap, intent))
        if gap.strict or not self._request.dataset.slot_type(intent.id, gap.slot, gap.type).free:
            return typed
        return self._with_options(self._merge([typed, *self._free_text(gap, frontier, intent)]))

    def _in_any_order(self, parts: Sequence[Node], frontier: _Frontier, intent: Intent) -> _Frontier:
        needed = sum(1 << number for number, part in enumerate(parts) if not isinstance(part, Maybe))
        level, complete = {0: frontier}, []
        while level:
            complete += [reached for used, reached in level.items() if used & needed == needed]
            following: dict[int, _Frontier] = {}
            for used, reached in level.items():
                for number, part in enumerate(parts):
                    inner = part.part if isinstance(part, Maybe) else part
                    if not used >> number & 1 and (after := self._advance(inner, reached, intent)):
                        following[used | 1 << number] = self._merge([following.get(used | 1 << number, {}), after])
            level = following
        return self._merge(complete)

    def _typed_moves(self, gap: Gap, intent: Intent) -> list[_Move]:
        if (moves := self._values.get((intent.id, gap))) is None:
            is_narrow = gap.type in self._request.dataset.definitions.types
            moves = self._values[intent.id, gap] = [
                (found.start, found.end, Reading(self._value_gain(found, is_narrow), (found,)))
                for found in typed_fillings(self._request, intent, gap.slot, gap.type)
                if not (gap.strict and found.basis == "bare")
            ]
        return moves

    def _value_gain(self, found: Filling, is_narrow: bool) -> Gain:
        return Gain(sum(self.weights[found.start : found.end]), evident=(found.basis == "evident") * (1 + is_narrow))

    def _free_text(self, gap: Gap, frontier: _Frontier, intent: Intent) -> Iterable[_Frontier]:
        """Text begins right where the pattern has got to, and may end anywhere."""
        utterance = self._request.utterance
        limit, opening = text_limit(utterance), next(iter(utterance.without(Role.FILLERS.value)), 0)
        for position, reading in frontier.items():
            start, weight, reached = position or opening, 0, {}
            self._budget.spend(_STEPS_PER_READING * max(limit - start, 0))
            if start < limit and opens_with_quote(utterance, start):  # a quoted value is whole
                continue
            for end in range(start + 1, limit + 1):
                weight += self.weights[end - 1]
                if may_be_text(self._request, intent, gap.slot, start, end):
                    filling = Filling(gap.slot, start, end, "", "text")
                    reached[end] = _extended(reading, Reading(Gain(weight, text=end - start), (filling,)))
            yield reached

    def _take(self, frontier: _Frontier, moves: Sequence[_Move]) -> _Frontier:
        if not moves:
            return {}
        self._budget.spend(_STEPS_PER_READING * len(moves) + len(frontier))
        waiting, best, reached = sorted(frontier, reverse=True), None, _Frontier()
        for start, end, step in sorted(moves, key=lambda move: move[0]):
            if self._is_tight:
                best = self._just_before(frontier, start)
            while waiting and waiting[-1] <= start and not self._is_tight:
                reading = frontier[waiting.pop()]
                best = reading if best is None or reading.gain > best.gain else best
            if best is not None:
                extended = _extended(best, step)
                if end not in reached or extended.gain > reached[end].gain:
                    reached[end] = extended
        return self._with_options(reached)

    def _just_before(self, frontier: _Frontier, start: int) -> Reading | None:
        first = start
        while first and not self.weights[first - 1] and start - first < _MOST_NOISE:
            first -= 1
        return _best(frontier[at] for at in range(first, start + 1) if at in frontier)

    def _merge(self, frontiers: Iterable[_Frontier]) -> _Frontier:
        merged: _Frontier = {}
        for frontier in filter(None, frontiers):
            if not merged:
                merged = frontier.copy()
                continue
            self._budget.spend(len(frontier) // 4)
            for position, reading in frontier.items():
                if position not in merged or reading.gain > merged[position].gain:
                    merged[position] = reading
        return merged


def with_typos(request: Request) -> Aligner:
    return Aligner(request, request.corrections) if request.corrections else request.shared(Aligner)


def _best(readings: Iterable[Reading]) -> Reading | None:
    return max(readings, key=lambda reading: reading.gain, default=None)


def _extended(reading: Reading, more: Reading) -> Reading:
    return Reading(Gain._make(map(int.__add__, reading.gain, more.gain)), reading.steps + more.steps)


def _slots(reading: Reading) -> list[str]:
    return [step.slot for step in reading.steps if isinstance(step, Filling)]


def _as_option(slot: str, reading: Reading) -> _Move:
    literals = [step for step in reading.steps if isinstance(step, Literal)]
    values = [step for step in reading.steps if isinstance(step, Filling)]
    positions = [each.position for each in literals] + [at for each in values for at in (each.start, each.end - 1)]
    start, end = min(positions), max(positions) + 1
    filling = values[0] if values else Filling(slot, start, start, _FLAG, "evident")
    return start, end, Reading(reading.gain, (*literals, filling._replace(phrase=range(start, end))))
