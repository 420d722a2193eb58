"""Laying one pattern over a request.

A pattern may pass over any token, and gains nothing for it. All ways through the pattern advance together, and only the
best way to each token is kept, so the work is polynomial however the pattern is written.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from npcforge_core.matching.request import Request
from npcforge_core.matching.values import Filling, may_be_text, opens_with_quote, text_limit, typed_fillings
from npcforge_core.ndf.model import Intent
from npcforge_core.text.language import Role
from npcforge_core.text.patterns import AnyOrder, Choice, Gap, Maybe, Node, Rule, Series, Words, parse_pattern
from npcforge_core.text.utterance import GRAMMAR, SKIPPABLE

CONTENT = 4
"""The weight of a word that means something. "of" and "is" weigh 1, "the" and "please" nothing."""
_STEPS_PER_READING = 8  # making one costs about as much as eight steps of a regex


class Gain(NamedTuple):
    """How good a reading is. Earlier fields matter more."""

    explained: int = 0
    """The weight of the tokens that it uses."""
    literal: int = 0
    """The weight of those that the pattern spells out."""
    evident: int = 0
    """The values that look like their type."""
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
_Move = tuple[int, int, Gain, Literal | Filling]


class Aligner:
    def __init__(self, request: Request, corrections: Mapping[int, Sequence[str]]) -> None:
        """`corrections` gives the words that the token at a position may be a typo of."""
        self._request = request
        self._budget = request.utterance.budget
        self.weights = [
            0 if roles & SKIPPABLE else 1 if roles & GRAMMAR else CONTENT for roles in request.utterance.roles
        ]
        self._literals: dict[str, list[_Move]] = {}
        self._values: dict[tuple[str, Gap], list[_Move]] = {}
        for position, token in enumerate(request.tokens):
            for word in [] if token.quoted else [token.key, *corrections.get(position, ())]:
                weight = self.weights[position]
                gain = Gain(weight, weight, exactness=-(word != token.key), words=1)
                self._literals.setdefault(word, []).append((position, position + 1, gain, Literal(position, word)))

    @property
    def words(self) -> Iterable[str]:
        return self._literals

    def best_reading(self, intent: Intent, source: str) -> Reading | None:
        frontier = self._advance(parse_pattern(source), {0: Reading(Gain(), ())}, intent)
        return max(
            (reading for reading in frontier.values() if reading.steps), key=lambda each: each.gain, default=None
        )

    def _advance(self, node: Node, frontier: _Frontier, intent: Intent) -> _Frontier:
        self._budget.spend()
        match node:
            case Words(keys):
                return self._take(frontier, [move for key in keys for move in self._literals.get(key, ())])
            case Series(parts):
                for part in parts:
                    frontier = frontier and self._advance(part, frontier, intent)
                return frontier
            case Maybe(part):
                return self._merge([frontier, self._advance(part, frontier, intent)])
            case Choice(parts):
                return self._merge([self._advance(part, frontier, intent) for part in parts])
            case Rule(name):
                return self._advance(parse_pattern(self._request.dataset.definitions.rules[name]), frontier, intent)
            case AnyOrder(parts):
                return self._in_any_order(parts, frontier, intent)
            case Gap():
                typed = self._take(frontier, self._typed_moves(node, intent))
                is_free = not node.strict and self._request.dataset.slot_type(intent.id, node.slot, node.type).free
                return self._merge([typed, *self._free_text(node, frontier, intent)]) if is_free else typed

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
            moves = self._values[intent.id, gap] = [
                (found.start, found.end, self._value_gain(found), found)
                for found in typed_fillings(self._request, intent, gap.slot, gap.type)
                if not (gap.strict and found.basis == "bare")
            ]
        return moves

    def _value_gain(self, found: Filling) -> Gain:
        return Gain(sum(self.weights[found.start : found.end]), evident=found.basis == "evident")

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
                    reached[end] = _extended(reading, Gain(weight, text=end - start), filling)
            yield reached

    def _take(self, frontier: _Frontier, moves: Sequence[_Move]) -> _Frontier:
        if not moves:
            return {}
        self._budget.spend(_STEPS_PER_READING * len(moves) + len(frontier))
        waiting, best, reached = sorted(frontier, reverse=True), None, _Frontier()
        for start, end, gain, step in sorted(moves, key=lambda move: move[0]):
            while waiting and waiting[-1] <= start:
                reading = frontier[waiting.pop()]
                best = reading if best is None or reading.gain > best.gain else best
            if best is not None:
                extended = _extended(best, gain, step)
                if end not in reached or extended.gain > reached[end].gain:
                    reached[end] = extended
        return reached

    def _merge(self, frontiers: Iterable[_Frontier]) -> _Frontier:
        merged: _Frontier = {}
        for frontier in frontiers:
            self._budget.spend(len(frontier) // 4)
            for position, reading in frontier.items():
                if position not in merged or reading.gain > merged[position].gain:
                    merged[position] = reading
        return merged


def _extended(reading: Reading, gain: Gain, step: Literal | Filling) -> Reading:
    return Reading(Gain._make(map(int.__add__, reading.gain, gain)), (*reading.steps, step))
