"""Searching with an author's regex in a bounded number of steps.

`re` can backtrack for hours, and the linear-time libraries refuse look-arounds, which existing datasets use. So `re`
parses the regex and tests single characters, and this module follows every possible match at once: the positions that
some match has reached are the bits of one integer. A search that gives `re` few ways to backtrack is left to `re`.
"""

import math
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

from npcforge_core.limits import Budget

_Node = tuple[Any, ...]  # an operation's name, then its operands
_REPEATS = ("MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT")
_APPROXIMATED = ("POSSESSIVE_REPEAT", "ATOMIC_GROUP", "GROUPREF", "GROUPREF_EXISTS")
_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_NOT_NUMERIC = "".join(character for character in map(chr, range(1, 256)) if character not in "0123456789.,:+-")

_MOST_TRIES, _TRIES_PER_STEP = 20_000, 200
_LONGEST_REMEMBERED = 32


class BoundedRegex:
    def __init__(self, source: str) -> None:
        """Raise `re.error` if `source` is not a regex."""
        self.approximate = False
        """Whether it uses back-references or atomic groups, which are read loosely."""
        self._groups: dict[int, _Node] = {}
        self._parsed = parsed = _parser.parse(source, re.IGNORECASE)
        self.root = self._sequence(parsed, parsed.state.flags)
        self.needs_a_symbol = not self.approximate and _needs_a_symbol(self.root)
        self._tries = lru_cache(64)(lambda length: _tries_to_search(self.root, length))
        self._remembered = lru_cache(1024)(self._follow)

    def search(self, text: str, budget: Budget) -> bool:
        if self.needs_a_symbol and text.isascii() and text.isalpha():  # as most tokens are
            return False
        if not self.approximate and (tries := self._tries(len(text))) <= _MOST_TRIES:
            budget.spend(1 + int(tries) // _TRIES_PER_STEP)
            return self._native.search(text) is not None
        # A remembered answer costs the steps that it first did, so that no limit depends on what was asked before.
        is_found, steps = (self._remembered if len(text) <= _LONGEST_REMEMBERED else self._follow)(text)
        budget.spend(steps)
        return is_found

    def admits_only_numbers(self) -> bool:
        """Whether a text that it accepts can hold nothing but digits and their punctuation."""
        steps = self.root[1]
        return (
            len(steps) > 2
            and steps[0][2:] in (("AT_BEGINNING",), ("AT_BEGINNING_STRING",))
            and steps[-1][2:] in (("AT_END",), ("AT_END_STRING",))
            and not (steps[0][1].flags & re.MULTILINE)
            and not any(test.search(_NOT_NUMERIC) for test in _character_tests(self.root))
        )

    def _follow(self, text: str) -> tuple[bool, int]:
        run = _Run(text, budget := Budget())
        return bool(run.advance(self.root, run.everywhere, forward=True)), budget.spent

    @cached_property
    def _native(self) -> Any:
        return _compiler.compile(self._parsed, re.IGNORECASE)

    def _sequence(self, items: Any, flags: int) -> _Node:
        return "sequence", [self._node(operation, operand, flags) for operation, operand in items]

    def _node(self, operation: Any, operand: Any, flags: int) -> _Node:
        name = str(operation)
        self.approximate |= name in _APPROXIMATED
        if name in _REPEATS:
            return "repeat", self._sequence(operand[2], flags), operand[0], operand[1]
        match name:
            case "SUBPATTERN":
                number, added, removed, items = operand
                self._groups[number] = self._sequence(items, (flags | added) & ~removed)
                return self._groups[number]
            case "BRANCH":
                return "branch", [self._sequence(items, flags) for items in operand[1]]
            case "ASSERT" | "ASSERT_NOT":
                return "look", self._sequence(operand[1], flags), operand[0] > 0, name == "ASSERT"
            case "ATOMIC_GROUP":
                return self._sequence(operand, flags)
            case "GROUPREF":
                return self._groups[operand]
            case "GROUPREF_EXISTS":
                return "branch", [self._sequence(items or (), flags) for items in operand[1:]]
        test = _test(operation, tuple(operand) if isinstance(operand, list) else operand, flags)
        return ("anchor", test, str(operand)) if name in ("AT", "FAILURE") else ("character", test)


@lru_cache(maxsize=4096)
def _test(operation: Any, operand: Any, flags: int) -> Any:
    """Regexes share most of their characters, and compiling one is slow."""
    state = _parser.State()
    state.flags = flags
    return _compiler.compile(_parser.SubPattern(state, [(operation, operand)]), flags)


def _tries_to_search(node: _Node, length: int) -> float:
    """`re` starts at each place in turn, but what begins with "^" fails at once at all but the first."""
    match node:
        case ("sequence", [("branch", branches)]):
            return sum(_tries_to_search(branch, length) for branch in branches)
        case ("sequence", [("anchor", test, "AT_BEGINNING"), *_]) if not test.flags & re.MULTILINE:
            return length + _backtracking(node, length)[1]
    return (length + 1) * _backtracking(node, length)[1]


def _backtracking(node: _Node, length: int) -> tuple[float, float]:
    """At most how many ways `node` can match at one place in a text, and how many tries it takes `re` to find them."""
    match node[0]:
        case "sequence":
            ways = tries = 1.0
            for own_ways, own_tries in (_backtracking(step, length) for step in node[1]):
                ways, tries = ways * own_ways, tries + ways * own_tries
            return ways, tries
        case "branch":
            branches = [_backtracking(branch, length) for branch in node[1]]
            return sum(ways for ways, _ in branches), sum(tries for _, tries in branches)
        case "repeat":
            (ways, tries), least, most = _backtracking(node[1], length), node[2], node[3]
            if ways == 1:
                return min(most - least, length + 1) + 1, min(most, least + length + 1) * tries
            return (ways + 1, tries) if most == 1 else (math.inf, math.inf)
        case "look":  # `re` refuses to look behind by a varying length
            return 1, _backtracking(node[1], length)[1] if node[2] else math.inf
    return 1, 1


def _needs_a_symbol(node: _Node) -> bool:
    """Whether every match has a character that is no English letter."""
    match node[0]:
        case "character":
            return not node[1].search(_LETTERS)
        case "sequence":
            return any(map(_needs_a_symbol, node[1]))
        case "branch":
            return all(map(_needs_a_symbol, node[1]))
        case "repeat":
            return node[2] > 0 and _needs_a_symbol(node[1])
    return False


def _character_tests(root: _Node) -> Iterator[re.Pattern[str]]:
    pending, seen = [root], set()
    while pending:
        node = pending.pop()
        if id(node) not in seen:
            seen.add(id(node))
            if node[0] == "character":
                yield node[1]
            elif node[0] != "anchor":
                pending += node[1] if isinstance(node[1], list) else [node[1]]


class _Run:
    def __init__(self, text: str, budget: Budget) -> None:
        self.everywhere = (2 << len(text)) - 1
        self._text = text
        self._budget = budget
        self._holds_at: dict[int, int] = {}

    def advance(self, node: _Node, positions: int, *, forward: bool) -> int:
        """Return where a match can be after `node`, if it can be at `positions` before."""
        self._budget.spend()
        match node[0]:
            case "character":
                fits = self._where(node)
                return (positions & fits) << 1 if forward else (positions >> 1) & fits
            case "sequence":
                for step in node[1] if forward else reversed(node[1]):
                    positions = positions and self.advance(step, positions, forward=forward)
                return positions
            case "branch":
                reached = 0
                for branch in node[1]:
                    reached |= self.advance(branch, positions, forward=forward)
                return reached
            case "repeat":
                return self._repeat(node, positions, forward)
            case _:
                return positions & self._where(node)

    def _repeat(self, node: _Node, positions: int, forward: bool) -> int:
        _, body, least, most = node
        for _ in range(least):
            before, positions = positions, self.advance(body, positions, forward=forward)
            if positions == before:
                break
        fresh, count = positions, least
        while fresh and count < most:
            fresh = self.advance(body, fresh, forward=forward) & ~positions
            positions |= fresh
            count += 1
        return positions

    def _where(self, node: _Node) -> int:
        """The positions at which a character, an anchor or a look-around holds."""
        if (positions := self._holds_at.get(id(node))) is None:
            if node[0] == "look":
                _, body, ahead, wanted = node
                positions = self.advance(body, self.everywhere, forward=not ahead) ^ (0 if wanted else self.everywhere)
            else:
                self._budget.spend(len(self._text) // 2)
                positions = sum(1 << found.start() for found in node[1].finditer(self._text))
            self._holds_at[id(node)] = positions
        return positions
