"""Taking from scripts that define helpers just the part that one command needs."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .parser import DECLARATIONS, Parser, parse
from .quoting import without_literals
from .syntax import UNKNOWN, Script

_NAME = re.compile(r"[\w.:-]+")
_FUNCTION_HEAD = re.compile(r"(?:function\s+[^\s(]+(?:\s*\(\s*\))?|[^\s(]+\s*\(\s*\))\s*(?:#.*)?")
_CALL_BY_NAME = {"bash", "command", "declare", "eval", "find", "trap", "type", "watch", "xargs"}
_SOURCING_GUARD = re.compile(r"\breturn\b|BASH_SOURCE.*\$\{?0|\$\{?0.*BASH_SOURCE")
_SECRET = re.compile("KEY|PASS|SECRET|TOKEN|CREDENTIAL|AUTH", re.IGNORECASE)


class Statement(NamedTuple):
    source: str
    functions: frozenset[str]
    variables: frozenset[str]
    mentions: frozenset[str]
    """Every word in it that could be a name. Carrying too much does less harm than carrying too little."""
    is_ambient: bool
    """Whether it may matter to any function beside it, as `shopt -s nullglob` and `export TZ=UTC` do."""


def read_library(source: str) -> list[Statement]:
    statements = []
    for text in _split(source):
        script = parse([text])
        functions = frozenset(script.functions)
        variables = frozenset(() if _FUNCTION_HEAD.match(text) else _variables(script))
        if functions or variables:
            is_ambient = text.startswith("export ") and not any(map(_SECRET.search, variables))
        else:  # what is carried is run and not sourced, so a guard would start the script's main program
            is_ambient = not _SOURCING_GUARD.search(text)
        statements.append(Statement(text, functions, variables, _mentions(text), is_ambient))
    return statements


def needed_by(command: str, libraries: Sequence[Sequence[Statement]]) -> str:
    """The statements that define what `command` uses, and what those use in turn, in their own order."""
    functions, variables = _used_by(command)
    chosen: list[Statement] = []
    while (wanted := list(_wanted(libraries, functions, variables))) != chosen:
        chosen = wanted
        for statement in chosen:
            functions |= statement.mentions
            variables |= statement.mentions
    return "\n".join(statement.source for statement in chosen)


def _used_by(command: str) -> tuple[set[str], set[str]]:
    """The command holds the user's values, and one that merely spells a name must not fetch its definition."""
    script, code = parse([command]), without_literals(command)
    functions = {each.words[0].text for each in script.commands if each.words}
    if functions & _CALL_BY_NAME or UNKNOWN in functions:
        functions |= _mentions(command)
    arithmetic = " ".join(re.findall(r"\(\((.*?)\)\)", code))
    return functions, {*re.findall(r"\$\{?[#!]?(\w+)", code), *re.findall(r"\w+", arithmetic)}


def _wanted(libraries: Sequence[Sequence[Statement]], functions: set[str], variables: set[str]) -> Iterator[Statement]:
    families = tuple(name for name in functions if name[1:].endswith("_"))  # as in "handle_$1"

    def is_used(statement: Statement) -> bool:
        is_called = any(name in functions or name.startswith(families) for name in statement.functions)
        return is_called or bool(statement.variables & variables)

    for library in libraries:
        if any(map(is_used, library)):
            yield from (each for each in library if each.is_ambient or is_used(each))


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
    text = re.sub(r"""(?m)^\s*#.*| # [^'"\n]*$""", "", text)
    return frozenset((*_NAME.findall(text), *re.findall(r"\w+", text)))
