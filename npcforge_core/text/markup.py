"""Authors' text: `<||tag||>`, and `<||if name||>…<||else if other||>…<||else||>…<||/if||>`."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from npcforge_core.limits import NESTING

TAG = re.compile(r"<\|\|([^<>|]*)\|\|>")
_CONDITION = re.compile(r"(?:else\s+)?if\s+(?P<negated>not\s+)?(?P<tag>[^\s=]+)(?:\s*=\s*(?P<options>.+))?")


class Tag(NamedTuple):
    name: str
    format: str = ""


class Condition(NamedTuple):
    name: str
    format: str
    options: tuple[str, ...]
    """What follows the "=", if there is one."""


class Branch(NamedTuple):
    condition: Condition
    then: list["Markup"]
    otherwise: list["Markup"]


Markup: TypeAlias = str | Tag | Branch


class _Open(NamedTuple):
    """Where the text goes after an `else`, and after the `/if`."""

    otherwise: list[Markup]
    outside: list[Markup]
    depth: int


class MarkupError(ValueError):
    """An `if` and its `/if` do not pair up."""


def tag_name(key: str) -> str:
    """NDF 0.0 writes the names of types, synonym lists and slots as tags. Both spellings are accepted."""
    return key.strip().removeprefix("<||").removesuffix("||>").strip()


@lru_cache(maxsize=1024)
def parse_markup(source: str) -> Sequence[Markup]:
    root: list[Markup] = []
    open_branches: list[_Open] = []
    current = root
    for position, piece in enumerate(TAG.split(source)):
        word = piece.strip()
        if position % 2 == 0:
            current += [piece] if piece else []
        elif found := _CONDITION.fullmatch(word):
            current = _open_branch(found, current, open_branches)
        elif word == "else" and open_branches:
            current = open_branches[-1].otherwise
        elif word == "/if":
            if not open_branches:
                raise MarkupError("<||/if||> closes no <||if name||>")
            current = open_branches.pop().outside
        else:
            name, _, format_name = word.partition(":")
            current.append(Tag(name, format_name))
    if open_branches:
        raise MarkupError("an <||if name||> is not closed by <||/if||>")
    return root


def _open_branch(found: re.Match[str], current: list[Markup], open_branches: list[_Open]) -> list[Markup]:
    """Return the list that the text after the tag goes to."""
    outside, depth = current, open_branches[-1].depth + 1 if open_branches else 1
    if found.group().startswith("else"):
        if not open_branches:
            raise MarkupError("<||else if||> follows no <||if name||>")
        current, outside, _ = open_branches.pop()
    if depth > NESTING:
        raise MarkupError(f"<||if||> is nested past the limit of {NESTING}")
    first: list[Markup] = []
    second: list[Markup] = []
    name, _, format_name = found["tag"].partition(":")
    condition = Condition(name, format_name, tuple(found["options"].split(" or ")) if found["options"] else ())
    current.append(Branch(condition, second, first) if found["negated"] else Branch(condition, first, second))
    open_branches.append(_Open(second, outside, depth))
    return first


def chosen(markup: Sequence[Markup], holds: Callable[[Condition], bool]) -> Iterator[str | Tag]:
    """Yield the text and tags that are left once each condition is decided."""
    for node in markup:
        if isinstance(node, Branch):
            yield from chosen(node.then if holds(node.condition) else node.otherwise, holds)
        else:
            yield node


def every_node(markup: Sequence[Markup]) -> Iterator[Markup]:
    for node in markup:
        yield node
        if isinstance(node, Branch):
            yield from every_node(node.then + node.otherwise)
