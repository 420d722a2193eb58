"""Places where quoting is not enough, because a value would be read as code or as an option."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from .calls import Call, calls
from .flow import code_origins
from .parser import parse
from .syntax import HOLE, Hole, Script, Value, Word


class Hazard(NamedTuple):
    position: int  # Of the value, among the parts.
    kind: Literal["code", "option"]
    reader: str  # What would misread it, for messages: "bash -c", "an awk program", "arithmetic", "rm".


def hazards(parts: Sequence[str | Value]) -> list[Hazard]:
    """The hazards in order of position. Those of kind "code" do not depend on the text of the values."""
    if all(isinstance(part, str) for part in parts):
        return []
    script = parse(parts)
    return sorted([*code_hazards(script), *_option_hazards(script)])


def code_hazards(script: Script) -> list[Hazard]:
    readers: dict[int, str] = {}
    for origin, reader in code_origins(script):
        if isinstance(origin, int):
            readers.setdefault(origin, reader)
    return [Hazard(position, "code", reader) for position, reader in readers.items()]


def _option_hazards(script: Script) -> Iterator[Hazard]:
    if not any(value.text.startswith("-") for _, value in script.values):
        return
    for command in script.commands:
        for call in calls(command.words):
            for word in _possible_options(call):
                hole = _leading_hole(word)
                if hole and hole.value.kind == "text" and _looks_like_option(hole.text):
                    yield Hazard(hole.position, "option", call.name if call.name.isprintable() else "the program")


def _possible_options(call: Call) -> list[Word]:
    if call.name == "echo":
        return []
    texts = [word.text for word in call.arguments]
    arguments = call.arguments[: texts.index("--")] if "--" in texts else call.arguments
    if call.name == "printf":
        return arguments[:3] if texts[:1] == ["-v"] else arguments[:1]
    return arguments


def _leading_hole(word: Word) -> Hole | None:
    """The hole whose value the word begins with."""
    return next((hole for hole in word.holes if hole.text and not hole.before.strip(HOLE)), None)


def _looks_like_option(text: str) -> bool:
    return text.startswith("-") and not re.fullmatch(r"-[0-9]*\.?[0-9]+", text)
