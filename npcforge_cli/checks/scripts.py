"""Reading conversation tests: the files tests/test_*.json of an NPC and of its overlay."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from npcforge_cli.checks.results import quoted
from npcforge_cli.checks.subject import ENVIRONMENT
from npcforge_core import Environment
from npcforge_core.ndf.diagnostics import Place, Report
from npcforge_core.ndf.documents import read_document
from npcforge_core.ndf.schema import Checker
from npcforge_core.registry import Location

VERSION = 1


class Turn(NamedTuple):
    say: str
    expected: Mapping[str, Any]
    place: Place
    results: Mapping[str, Any] | None
    fails: Mapping[str, str] | None
    """With either of these, the reply's workflow is run on stand-ins."""


class Script(NamedTuple):
    """One conversation."""

    name: str
    turns: Sequence[Turn]
    environment: Environment
    variables: Mapping[str, Any]


def script_files(location: Location) -> list[Path]:
    return [file for root in (location.folder, location.overlay) for file in sorted(root.glob("tests/test_*.json"))]


def read_scripts(file: Path) -> list[Script]:
    """Raise `DatasetError` with all that is wrong in the file."""
    report, scripts = Report(), []
    if entry := read_document(file, report):
        version = entry.value.get("version") if isinstance(entry.value, dict) else None
        if type(version) is int and version > VERSION:
            problem = f"The file has format version {version}, and this NPC-Forge reads {VERSION}."
            report.error(entry.place.at("version"), problem, "Upgrade NPC-Forge.")
        else:
            conversations = Checker("tests", report).sound_part(entry).get("conversations", [])
            lines = _lines_of_turns(file, sum(len(each["turns"]) for each in conversations))
            for number, fields in enumerate(conversations):
                scripts.append(_script(fields, entry.place.at("conversations", number), lines, report))
    report.raise_errors()
    return scripts


def _script(fields: Mapping[str, Any], place: Place, lines: list[int], report: Report) -> Script:
    turns = [
        Turn(
            turn.pop("say"),
            turn,
            place._replace(line=lines.pop()).at("turns", number),
            turn.pop("results", None),
            turn.pop("fails", None),
        )
        for number, turn in enumerate(fields["turns"])
    ]
    settings = {key: value for key, value in fields.items() if key in Environment._fields}
    if "clock" in settings:
        try:
            settings["clock"] = datetime.fromisoformat(settings["clock"])
        except ValueError:
            report.error(place.at("clock"), f"{quoted(settings['clock'])} is not a time.", 'Write "2026-01-15T12:00".')
    name = fields.get("name") or turns[0].say
    return Script(name, turns, ENVIRONMENT._replace(**settings), fields.get("variables", {}))


def _lines_of_turns(file: Path, turns: int) -> list[int]:
    """The last first. They are zeros if the keys in the text do not add up, as when a turn is commented out."""
    text = enumerate(file.read_bytes().splitlines(), 1)
    lines = [number for number, line in text for _ in re.findall(rb'"say"\s*:', line)]
    return lines[::-1] if len(lines) == turns else [0] * turns
