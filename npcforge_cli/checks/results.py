"""What a check finds."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from npcforge_core.ndf.diagnostics import Place


class Finding(NamedTuple):
    place: Place
    problem: str
    details: Sequence[str] = ()
    """Lines to show under the problem, such as the mend."""
    intents: Sequence[str] = ()
    """The intent that was meant, then those that got in its way."""

    def lines(self) -> list[str]:
        return [f"{self.place}: {self.problem}", *(f"  {line}" for line in self.details)]

    def to_json(self) -> dict[str, Any]:
        said = {"problem": self.problem, "details": list(self.details), "intents": list(self.intents)}
        return place_to_json(self.place) | said


class Result(NamedTuple):
    check: str
    summary: str
    tried: int = 0
    failures: Sequence[Finding] = ()
    notes: Sequence[Finding] = ()
    """Worth knowing, but no reason to fail."""
    is_sampled: bool = False

    def to_json(self) -> dict[str, Any]:
        return {
            "check": self.check,
            "passed": not self.failures,
            "summary": self.summary,
            "tried": self.tried,
            "sampled": self.is_sampled,
            "failures": [finding.to_json() for finding in self.failures],
            "notes": [finding.to_json() for finding in self.notes],
        }


def place_to_json(place: Place) -> dict[str, Any]:
    return {"file": str(place.file), "line": place.line or None, "path": f"${place.path}"}


def quoted(value: Any) -> str:
    """On one line, and as it would be written in the file."""
    return json.dumps(value, ensure_ascii=False)
