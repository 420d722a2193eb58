"""A pack from a user's own NDF file."""

from collections.abc import Callable
from pathlib import Path

from npcforge_cli.packs.store import Contents, Progress, read_header
from npcforge_core import Diagnostic, NpcForgeError
from npcforge_core.ndf.diagnostics import Report
from npcforge_core.ndf.documents import read_entries
from npcforge_core.ndf.folders import Folder
from npcforge_core.ndf.reader import read_intents, read_npc
from npcforge_core.registry import Location

_MOST_ERRORS = 10
_MOST_CREDITS = 3
_LONGEST_CREDIT = 200


def read_pack(file: Path, location: Location, progress: Progress, warn: Callable[[list[Diagnostic]], None]) -> Contents:
    """Check the file where it lies, so that errors name the user's own lines, against the NPC's rules and types."""
    npc = read_npc(location.sources(), report := Report())
    report.raise_errors()
    source = read_intents([Folder(None, {}, [file], [])], npc.config, npc.definitions, report := Report(), progress)
    if errors := [str(each) for each in report.diagnostics if each.severity == "error"]:
        # The engine's own message would send the user to `validate`, which cannot see this file.
        more = f"There are {len(errors) - _MOST_ERRORS:,} more. " * (len(errors) > _MOST_ERRORS)
        raise NpcForgeError("\n".join([*errors[:_MOST_ERRORS], f"{more}Nothing was added."]))
    if not source.intents:
        raise NpcForgeError(f'{file} holds no intent. One looks like {{"input": ["hello"], "output": "Hi."}}.')

    entries = [entry.value for entry in read_entries(file, Report())]
    # A pack that is passed from one NPC or user to another keeps its credit.
    if header := read_header(entries[0]):
        _, _, credit, is_generated = header
        return Contents(entries[1:], str(file.absolute()), credit, is_generated)
    warn(report.diagnostics)
    terms = dict.fromkeys(entry["license"] for entry in entries if isinstance(entry.get("license"), str))
    shown = [each[:_LONGEST_CREDIT] for each in terms if each]
    credit = ", ".join(shown[:_MOST_CREDITS]) + " and others" * (len(shown) > _MOST_CREDITS)
    return Contents(entries, str(file.absolute()), credit and f"Licence: {credit}")
