"""Following values through variables, pipes and substitutions to the places that read them as code.

The order of commands is ignored: a variable is taken to hold everything that is ever assigned to it.
"""

import re
from collections.abc import Iterable, Iterator

from .calls import Call, calls
from .interpreters import Code, assigned_names, code_in
from .parser import parse
from .syntax import HOLE, UNKNOWN, Command, Script, Word
from .words import ARITHMETIC, NAME

# Where text comes from: a value's position, a variable's name, or one of the two names below.
_Origins = set[int | str]
_PARAMETERS = "@"
_INPUT = "<"

_PRINTERS = ("basename", "dirname", "echo", "printf", "readlink", "realpath", "termy_say", "yes")
_SUMMARISERS = ("bc", "cksum", "md5sum", "sha1sum", "sha256sum", "wc")  # Nothing of their input comes out.
_ASSIGNERS = ("declare", "env", "export", "local", "readonly", "sudo", "typeset")
_EVALUATED_VARIABLES = ("BASH_ENV", "OPTIND", "PROMPT_COMMAND", "PS0", "PS1", "PS2", "PS4", "RANDOM")


def code_origins(script: Script) -> Iterator[tuple[int | str, str]]:
    """Each origin of text that is read as code, with the name of what reads it."""
    variables: dict[int | str, _Origins] = {}
    for name, origins in _assignments(script):
        variables.setdefault(name, set()).update(origins)
    for origins, reader in _code(script):
        pending = list(origins)
        for origin in pending:
            yield origin, reader
            pending += variables.get(origin, set()).difference(pending)


def _code(script: Script) -> Iterator[tuple[_Origins, str]]:
    for word, reader in script.evaluated:
        yield _read_by(reader, [word]), reader
    for command in script.commands:
        for call in calls(command.words):
            if HOLE in call.name or UNKNOWN in call.name or call.program.holes:
                yield _origins([call.program]), "the program name"
            if code := code_in(call):
                yield from _code_of_call(code, call, command)
    for name in _EVALUATED_VARIABLES:
        if name in script.root.source:
            yield {name}, f"the variable {name}"


def _code_of_call(code: Code, call: Call, command: Command) -> Iterator[tuple[_Origins, str]]:
    yield _read_by(code.reader, code.words), code.reader
    for file in code.files:
        if file.text == UNKNOWN:  # As in `bash <(echo ...)`.
            yield _outputs(file.substitutions), code.reader
    if code.reads_input or _is_written_by_xargs(code, command):
        yield _input(command), code.reader
    if code.reader == ARITHMETIC and call.name != "let":  # After `declare -i`, every assignment is evaluated.
        yield {word.text.partition("=")[0] for word in code.words}, ARITHMETIC
    if code.is_shell and code.words:
        inner = parse([" ".join(word.text for word in code.words).replace(HOLE, UNKNOWN)])
        passed: dict[int | str, _Origins] = {_INPUT: _input(command)}
        if code.parameters:
            passed[_PARAMETERS] = _origins(code.parameters)
        for origin, reader in code_origins(inner):
            yield passed.get(origin, {origin}), reader


def _is_written_by_xargs(code: Code, command: Command) -> bool:
    behind_xargs = any(word.text == "xargs" for word in command.words)
    return behind_xargs and code.is_shell and (not code.words or any("{}" in word.text for word in code.words))


def _assignments(script: Script) -> Iterator[tuple[str, _Origins]]:
    for name, word in script.assignments:
        yield name, _origins([word])
    for command in script.commands:
        for call in calls(command.words):
            if call.name in _ASSIGNERS:
                yield from ((word.text.partition("=")[0].rstrip("+"), _origins([word])) for word in call.arguments)
            elif call.name == "set" or call.name in script.functions:
                yield _PARAMETERS, _origins(call.arguments)
            elif call.name == "printf":
                yield from ((name.text, _origins(call.arguments)) for name in assigned_names(call))
            elif call.name in ("read", "mapfile", "readarray"):
                names = [name.text for name in assigned_names(call)] or ["REPLY", "MAPFILE"]
                yield from ((name, _input(command)) for name in names)


def _read_by(reader: str, words: list[Word]) -> _Origins:
    origins = _origins(words)
    if reader == ARITHMETIC:  # It needs no `$` before a variable.
        origins.update(name for word in words for name in re.findall(NAME, word.text))
    return origins


def _origins(words: Iterable[Word]) -> _Origins:
    origins: _Origins = set()
    for word in words:
        origins.update(hole.position for hole in word.holes)
        origins.update(_PARAMETERS if name.isdigit() or name == "*" else name for name in word.variables)
        origins |= _outputs(word.substitutions)
    return origins


def _input(command: Command) -> _Origins:
    for operator, word in reversed(command.redirections):
        if "<<" in operator:
            return _origins([word])
        if operator == "<":
            return _outputs(word.substitutions) if word.text == UNKNOWN else set()
    if command.piped_from:
        return _outputs([command.piped_from])
    return _input(command.group) if command.group else {_INPUT}


def _outputs(commands: list[Command]) -> _Origins:
    origins: _Origins = set()
    for command in commands:
        started = list(calls(command.words))
        if not started:
            origins |= _outputs(command.members)
        elif started[-1].name in _PRINTERS:
            origins |= _origins(started[-1].arguments) | (_input(command) if started[1:] else set())
        elif started[-1].name not in _SUMMARISERS:
            origins |= _input(command)
    return origins
