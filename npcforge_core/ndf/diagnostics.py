"""What is wrong in an author's files, where, and how to mend it."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from npcforge_core.errors import NpcForgeError

_MOST_SHOWN = 20


class Place(NamedTuple):
    file: Path
    line: int = 0
    path: str = ""
    """The way into the JSON value, such as `[3].tools[0]`."""

    def at(self, *steps: str | int) -> "Place":
        return Place(self.file, self.line, self.path + "".join(map(_step, steps)))

    def __str__(self) -> str:
        return f"{self.file}{f':{self.line}' if self.line else ''}{f' at ${self.path}' if self.path else ''}"


def _step(step: str | int) -> str:
    if isinstance(step, int):
        return f"[{step}]"
    return f".{step}" if step.isidentifier() else f"[{json.dumps(step, ensure_ascii=False)}]"


class Diagnostic(NamedTuple):
    severity: Literal["error", "warning"]
    place: Place
    problem: str
    mend: str

    def __str__(self) -> str:
        return f"{self.place}: {self.severity}: {self.problem} {self.mend}"


class DatasetError(NpcForgeError):
    """An NPC's files have errors. `diagnostics` holds every one."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = tuple(diagnostics)

    def __str__(self) -> str:
        lines = [str(diagnostic) for diagnostic in self.diagnostics[:_MOST_SHOWN]]
        if (more := len(self.diagnostics) - _MOST_SHOWN) > 0:
            lines.append(f"There are {more:,} more; `npc-forge validate` lists them all.")
        return "\n".join(lines)


class Report:
    """Collects problems, so that one run shows them all."""

    def __init__(self, *, wants_warnings: bool = True) -> None:
        self.wants_warnings = wants_warnings
        """If not, a check that is slow and can only warn may be left out."""
        self._found: dict[Diagnostic, None] = {}

    def error(self, place: Place, problem: str, mend: str) -> None:
        self._found[Diagnostic("error", place, problem, mend)] = None

    def warn(self, place: Place, problem: str, mend: str) -> None:
        self._found[Diagnostic("warning", place, problem, mend)] = None

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return sorted(self._found, key=lambda diagnostic: (str(diagnostic.place.file), diagnostic.place.line))

    def raise_errors(self) -> None:
        if errors := [diagnostic for diagnostic in self.diagnostics if diagnostic.severity == "error"]:
            raise DatasetError(errors)
