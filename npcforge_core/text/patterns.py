"""The pattern language: `(a|b)`, `[optional]`, `(any & order)`, `{slot}` and `<rule>`."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from npcforge_core.limits import NESTING
from npcforge_core.text.tokens import tokenize

_MOST_UNORDERED = 10


class Words(NamedTuple):
    """Any one of these words."""

    keys: tuple[str, ...]


class Gap(NamedTuple):
    slot: str
    type: str
    """Empty when the slot's declaration gives it."""
    strict: bool = False
    """`{file!}` takes only what looks like its type, and no bare word."""


class Rule(NamedTuple):
    name: str


class Series(NamedTuple):
    parts: tuple["Node", ...]


class Choice(NamedTuple):
    parts: tuple["Node", ...]


class AnyOrder(NamedTuple):
    parts: tuple["Node", ...]


class Maybe(NamedTuple):
    part: "Node"


Node: TypeAlias = Words | Gap | Rule | Series | Choice | AnyOrder | Maybe

_LITERAL = r"(?:\\.|[^\s()\[\]{}<>|&\\])+"
_LEXEME = re.compile(
    rf"(?P<stem>{_LITERAL})(?:\[(?P<optional>\w[\w|]*)\]|\((?P<endings>\w[\w|]*)\))?(?P<tail>{_LITERAL})?"
    r"|\{(?P<slot>[^{}:!]+)(?::(?P<type>[^{}!]+))?(?P<strict>!)?\}|<(?P<rule>[^<>]+)>|\S"
)
_CLOSERS = {"(": ")", "[": "]"}


class PatternError(ValueError):
    """A pattern cannot be read. The message says where and why."""


def escape(phrase: str) -> str:
    """Write `phrase` as a pattern that matches just its words."""
    return re.sub(r"[()\[\]{}<>|&\\]", r"\\\g<0>", phrase)


@lru_cache(maxsize=1 << 14)
def parse_pattern(source: str) -> Node:
    return _Parser(source).group(opener=None, depth=0)


def walk(node: Node, rules: Mapping[str, str]) -> Iterator[Node]:
    """Yield `node` and everything under it, in reading order, entering each known rule once."""
    pending, entered = [node], set()
    while pending:
        yield (node := pending.pop())
        match node:
            case Series(parts) | Choice(parts) | AnyOrder(parts):
                pending += reversed(parts)
            case Maybe(part):
                pending.append(part)
            case Rule(name) if name in rules and name not in entered:
                entered.add(name)
                pending.append(parse_pattern(rules[name]))


class _Parser:
    def __init__(self, source: str) -> None:
        self._lexemes = _LEXEME.finditer(source)

    def group(self, opener: re.Match[str] | None, depth: int) -> Node:
        """Read up to the bracket that closes `opener`, or to the end."""
        if depth > NESTING:
            raise PatternError(f"brackets are nested past the limit of {NESTING}")
        branches: list[list[Node]] = [[]]
        separators = set()
        for lexeme in self._lexemes:
            if lexeme.group() in "|&":
                separators.add(lexeme.group())
                branches.append([])
            elif opener and lexeme.group() == _CLOSERS[opener.group()]:
                break
            else:
                branches[-1] += self._item(lexeme, depth)
        else:
            if opener:
                raise PatternError(f'the "{opener.group()}" at character {opener.start() + 1} is never closed')
        return _combine([_series(branch) for branch in branches], separators)

    def _item(self, lexeme: re.Match[str], depth: int) -> list[Node]:
        if lexeme["stem"]:
            endings = lexeme["endings"] or (f"{lexeme['optional']}|" if lexeme["optional"] else "")
            forms = [_words(lexeme["stem"] + ending + (lexeme["tail"] or "")) for ending in endings.split("|")]
            return forms[0] if len(forms) == 1 else [_combine([_series(form) for form in forms], {"|"})]
        if lexeme["slot"]:
            return [Gap(lexeme["slot"].strip(), (lexeme["type"] or "").strip(), bool(lexeme["strict"]))]
        if lexeme["rule"]:
            return [Rule(lexeme["rule"].strip("| "))]
        if lexeme.group() in _CLOSERS:
            inner = self.group(lexeme, depth + 1)
            return [Maybe(inner) if lexeme.group() == "[" else inner]
        raise PatternError(f'the "{lexeme.group()}" at character {lexeme.start() + 1} has no partner')


def _words(literal: str) -> list[Node]:
    if literal.isascii() and literal.isalnum():
        return [Words((literal.lower(),))]
    return [Words((token.key,)) for token in tokenize(re.sub(r"\\(.)", r"\1", literal))]


def _series(parts: list[Node]) -> Node:
    return parts[0] if len(parts) == 1 else Series(tuple(parts))


def _combine(branches: list[Node], separators: set[str]) -> Node:
    if len(separators) > 1:
        raise PatternError('one group has both "|" and "&"; put brackets around one of them')
    if "&" in separators:
        if len(branches) > _MOST_UNORDERED:
            raise PatternError(f"an any-order group has more than the limit of {_MOST_UNORDERED} parts")
        return AnyOrder(tuple(branches))
    # Single words are merged, so that a long list of synonyms is one step of matching.
    words = tuple(dict.fromkeys(key for branch in branches if isinstance(branch, Words) for key in branch.keys))
    parts = ([Words(words)] if words else []) + [branch for branch in branches if not isinstance(branch, Words)]
    return parts[0] if len(parts) == 1 else Choice(tuple(parts))
