"""Taking from scripts that define helpers just the part that one command needs."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .parser import DECLARATIONS, Parser, parse
from .syntax import Script

_NAME = re.compile(r"[\w.:-]+")
_FUNCTION_HEAD = re.compile(r"(?:function\s+[^\s(]+(?:\s*\(\s*\))?|[^\s(]+\s*\(\s*\))\s*(?:#.*)?")


class Statement(NamedTuple):
    source: str
    functions: frozenset[str]
    variables: frozenset[str]
    mentions: frozenset[str]
    """Every word in it that could be a name. Carrying too much does less harm than carrying too little."""


def read_library(source: str) -> list[Statement]:
    statements = []
    for text in _split(source):
        script = parse([text])
        variables = frozenset(() if script.functions else _variables(script))
        statements.append(Statement(text, frozenset(script.functions), variables, _mentions(text)))
    return statements


def needed_by(command: str, libraries: Sequence[Sequence[Statement]]) -> str:
    """The statements that define what `command` uses, and what those use in turn, in their own order."""
    # A file that merely shares a helper's name is no call.
    script = parse([command])
    programs = {each.words[0].text for each in script.commands if each.words}
    calls_later = programs & {"eval", "trap", "bash", "xargs", "find", "watch"}
    names = {*programs, *(_mentions(command) if calls_later else re.findall(r"\$\{?[#!]?(\w+)", command))}

    chosen: list[Statement] = []
    while (wanted := list(_wanted(libraries, names))) != chosen:
        chosen = wanted
        names.update(*(statement.mentions for statement in chosen))
    return "\n".join(statement.source for statement in chosen)


def _wanted(libraries: Sequence[Sequence[Statement]], names: set[str]) -> Iterator[Statement]:
    for library in libraries:
        defining = [each for each in library if names & (each.functions | each.variables)]
        # What defines nothing, such as `shopt -s nullglob`, may matter to any function beside it.
        yield from (each for each in library if each in defining or (defining and not each.functions | each.variables))


def _split(source: str) -> Iterator[str]:
    """The statements at the top level, cut between lines, without the comments between them."""
    script = Script(source, [])
    starts = [each.start for each in Parser(script, script.root).substitution("").members]
    cuts = [start for start in starts if not source[source.rfind("\n", 0, start) + 1 : start].strip()]
    begin = 0
    for end in (*cuts, len(source)):
        lines = source[begin:end].strip().split("\n")
        while lines and lines[-1].lstrip()[:1] in ("", "#"):
            lines.pop()
        text = "\n".join(lines)
        if end < len(source) and (_FUNCTION_HEAD.fullmatch(text) or text.endswith("\\") or parse([text]).is_doubtful):
            continue
        begin = end
        if text:
            yield text


def _variables(script: Script) -> Iterator[str]:
    yield from (name for name, _ in script.assignments)
    for command in script.commands:
        if command.words and command.words[0].text in DECLARATIONS:
            yield from (word.text.partition("=")[0] for word in command.words[1:] if "=" in word.text)


def _mentions(text: str) -> frozenset[str]:
    return frozenset((*_NAME.findall(text), *re.findall(r"\w+", text)))
