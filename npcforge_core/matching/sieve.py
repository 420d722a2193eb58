"""Ruling a pattern out before it is laid over a request.

Nineteen in twenty of the patterns whose words are all there have them in another order, or lack a value. A pattern may
pass over any token, so following only its earliest way through shows that, at a small part of the cost of aligning it.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from npcforge_core.matching.request import Request
from npcforge_core.ndf.model import Intent
from npcforge_core.text.patterns import AnyOrder, Choice, Gap, Maybe, Rule, Series, Words, parse_pattern


class Sieve:
    """Each method gives the earliest end of one kind of node, if the node may begin at `start` or later."""

    def __init__(self, request: Request, positions: Mapping[str, Sequence[int]]) -> None:
        """`positions` gives the tokens that can be read as each word."""
        self._request = request
        self._budget = request.utterance.budget
        self._positions = positions
        self._present = frozenset(positions)
        self._never = len(request.tokens) + 1

    def passes(self, intent: Intent, source: str) -> bool:
        """It is never False for a pattern that can be aligned."""
        node = parse_pattern(source)
        return _EARLIEST_END[type(node)](self, node, 0, intent) < self._never

    def _words(self, node: Words, start: int, intent: Intent) -> int:
        earliest = self._never
        for word in self._present.intersection(node.keys):
            for position in self._positions[word]:
                if start <= position < earliest:
                    earliest = position + 1
        return earliest

    def _gap(self, node: Gap, start: int, intent: Intent) -> int:
        request, earliest = self._request, self._never
        kind = request.dataset.slot_type(intent.id, node.slot, node.type)
        if kind.free and not node.strict:
            return start + 1
        values, pronouns = request.values_of(kind), request.utterance.pronouns
        self._budget.spend(len(values) + len(pronouns))
        for at, (end, _, evident) in values:
            if start <= at and end < earliest and (evident or not node.strict):
                earliest = end
        for at, end, _ in pronouns:
            if start <= at and end < earliest and (request.situation.referents or intent.slots[node.slot].required):
                earliest = end
        return earliest

    def _series(self, node: Series, start: int, intent: Intent) -> int:
        self._budget.spend()
        for part in node.parts:
            if (start := _EARLIEST_END[type(part)](self, part, start, intent)) == self._never:
                break
        return start

    def _choice(self, node: Choice, start: int, intent: Intent) -> int:
        self._budget.spend(len(node.parts))
        return min([_EARLIEST_END[type(part)](self, part, start, intent) for part in node.parts])

    def _any_order(self, node: AnyOrder, start: int, intent: Intent) -> int:
        self._budget.spend(len(node.parts))
        return max([_EARLIEST_END[type(part)](self, part, start, intent) for part in node.parts])

    def _rule(self, node: Rule, start: int, intent: Intent) -> int:
        inner = parse_pattern(self._request.dataset.definitions.rules[node.name])
        return _EARLIEST_END[type(inner)](self, inner, start, intent)


# A table, because this is the busiest loop of a turn and `match` is slow.
_EARLIEST_END: Mapping[type, Callable[[Sieve, Any, int, Intent], int]] = {
    Words: Sieve._words,
    Gap: Sieve._gap,
    Series: Sieve._series,
    Choice: Sieve._choice,
    AnyOrder: Sieve._any_order,
    Rule: Sieve._rule,
    Maybe: lambda sieve, node, start, intent: start,
}
