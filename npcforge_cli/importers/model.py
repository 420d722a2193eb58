"""What every importer fills in: the NPC to be, and the list of what did not get into it."""

import re
from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from npcforge_core import NpcForgeError
from npcforge_core.text.tokens import fold

TAG_OPENING = "tag_opening"
NO_ANSWER = "no_answer"
_LONGEST_QUOTE = 60
_ID_WORDS, _ID_CHARACTERS = 8, 64
_SPACING = str.maketrans("\xa0\u202f\u2007", "   ", "\u200b\ufeff")


class Spot(NamedTuple):
    """A place in a file that is being imported."""

    file: Path
    sheet: str = ""
    row: int = 0
    column: str = ""
    line: int = 0

    @property
    def place(self) -> str:
        parts = {"sheet": self.sheet and f'"{self.sheet}"', "row": self.row, "column": self.column, "line": self.line}
        return ", ".join(f"{name} {value}" for name, value in parts.items() if value)

    def seen_from(self, other: "Spot") -> str:
        """This place, without the file and the sheet if it shares them with `other`."""
        if self.file != other.file:
            return str(self)
        return (self._replace(sheet="") if self.sheet == other.sheet else self).place

    def __str__(self) -> str:
        return f"{self.file}, {self.place}" if self.place else str(self.file)


class SourceError(NpcForgeError):
    """A file cannot be imported."""

    def __init__(self, spot: Spot, problem: str) -> None:
        super().__init__(f"{spot}: {problem}")


class Remark(NamedTuple):
    spot: Spot
    text: str


class Remarks:
    def __init__(self) -> None:
        self.left_out: set[Remark] = set()
        """What the files hold and the NPC does not."""
        self.notes: set[Remark] = set()
        """What was assumed or changed."""

    def leave_out(self, spot: Spot, text: str) -> None:
        self.left_out.add(Remark(spot, text))

    def note(self, spot: Spot, text: str) -> None:
        self.notes.add(Remark(spot, text))


class Example(NamedTuple):
    text: str
    spot: Spot
    pattern: str = ""
    """The same words, with a slot in place of each value."""
    slots: tuple[str, ...] = ()


@dataclass
class NewIntent:
    id: str
    spot: Spot
    examples: list[Example]
    replies: list[str]
    """NDF text, in which the source's own words have been through `literal`."""
    category: str = ""
    slots: dict[str, Any] = field(default_factory=dict)
    assignments: dict[str, str] = field(default_factory=dict)
    follow_ups: list["NewIntent"] = field(default_factory=list)


@dataclass
class NewNpc:
    intents: list[NewIntent] = field(default_factory=list)
    tags: dict[str, list[str]] = field(default_factory=dict)
    types: dict[str, Any] = field(default_factory=dict)
    lang: str = ""


def literal(text: str) -> str:
    """Write `text` so that none of it is read as a tag. What a tag brings in is not joined up and read again."""
    return text.replace("<||", f"<||{TAG_OPENING}||>")


def tidy(text: str) -> str:
    """Without the differences that nobody can see."""
    return "\n".join(line.rstrip() for line in text.translate(_SPACING).strip().splitlines())


def quoted(text: str) -> str:
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= _LONGEST_QUOTE else f'"{text[:_LONGEST_QUOTE].rstrip()}…"'


def free_id(text: str, taken: Container[str]) -> str:
    """An id from the opening words of `text`, with as many more as it takes to be unlike those in `taken`."""
    words = re.findall(r"\w+", fold(text)) or ["intent"]
    for length in range(_ID_WORDS, 3 * _ID_WORDS):
        if (stem := "-".join(word[:_ID_CHARACTERS] for word in words[:length])) not in taken:
            return stem
    return numbered(stem, taken)


def numbered(stem: str, taken: Container[str]) -> str:
    name, number = stem, 1
    while name in taken:
        number += 1
        name = f"{stem}-{number}"
    return name
