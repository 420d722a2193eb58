"""Taking a tldr command apart into its own text and its `{{placeholders}}`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_SPELLINGS = re.compile(r"\[([^|\[\]]+)\|(?:[^\[\]]*\|)?([^|\[\]]+)\]")


class Placeholder(NamedTuple):
    example: str


Part = str | Placeholder


def parse_command(command: str, *, long_options: bool) -> list[Part]:
    """Text and placeholders alternate, with text (perhaps empty) first and last."""
    parts: list[Part] = []
    text = ""
    pieces = list(_pieces(command))
    for position, piece in enumerate(pieces):
        if isinstance(piece, str):
            text += piece
        elif spellings := _SPELLINGS.fullmatch(piece.example):
            short, long = spellings.groups()
            # `-p` can have its value joined to it, but `--password` cannot.
            is_joined = pieces[position + 1] == "" and position + 2 < len(pieces) and long[-1] not in "= "
            text += long if long_options and not is_joined else short
        else:
            parts += [text, piece]
            text = ""
    return [*parts, text]


def as_shown(parts: list[Part]) -> str:
    return "".join(part if isinstance(part, str) else part.example for part in parts)


def _pieces(command: str) -> Iterator[Part]:
    done = 0
    while (start := command.find("{{", done)) >= 0:
        if command.endswith("$", 0, start) and command.startswith("{{{", start):
            start += 1  # the first brace of ${{{name}}} is the shell's
        if (end := _closing(command, start + 2)) < 0:
            break
        yield _unescaped(command[done:start])
        yield Placeholder(_unescaped(command[start + 2 : end]))
        done = end + 2
    yield _unescaped(command[done:])


def _closing(command: str, start: int) -> int:
    """Where the placeholder ends. Braces that it opens are its own, as in {{stash@{0}}}."""
    depth = 0
    for position in range(start, len(command)):
        if depth == 0 and command.startswith("}}", position):
            return position
        depth = max(0, depth + (command[position] == "{") - (command[position] == "}"))
    return command.find("}}", start)


def _unescaped(text: str) -> str:
    return text.replace(r"\{\{", "{{").replace(r"\}\}", "}}")
