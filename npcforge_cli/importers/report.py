"""Telling the user what an import made, what it left out and what it assumed."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from npcforge_cli.importers.model import NewNpc, Remark, Remarks, Spot, quoted
from npcforge_cli.importers.writing import every_intent
from npcforge_cli.learning.added import added_file, added_phrases
from npcforge_cli.output import count, shell_line, show, show_json, show_next
from npcforge_core import NpcForgeError, load
from npcforge_core.registry import locate


def note_kept_files(folder: Path, files: Sequence[str], remarks: Remarks) -> None:
    for file in (file for file in files if not file.startswith(".")):
        remarks.note(Spot(folder / file), "It is kept from the old folder.")


def note_stranded_phrases(name: str, remarks: Remarks) -> None:
    if not (added := added_phrases(location := locate(name))):
        return
    with suppress(NpcForgeError):  # an overlay that keeps it from loading is for `validate` to explain
        intents = load(name).intents
        for phrase, intent in added.items():
            if intent and intent not in intents:
                problem = f"{quoted(phrase)} was added to {quoted(intent)}, which is no longer there."
                command = shell_line("npc-forge", "misses", name, "--add", phrase, "--intent", "ID")
                remarks.note(Spot(added_file(location)), f"{problem} To move it: {command}")


def show_report(name: str, folder: Path, npc: NewNpc, remarks: Remarks, as_json: bool) -> None:
    intents = list(every_intent(npc.intents))
    examples = sum(len(intent.examples) for intent in intents)
    if as_json:
        lists = {"left_out": _as_json(remarks.left_out), "notes": _as_json(remarks.notes)}
        show_json({"name": name, "folder": str(folder), "intents": len(intents), "examples": examples, **lists})
        return
    for title, listed in (("Left out:", remarks.left_out), ("Notes:", remarks.notes)):
        if listed:
            show(title, bold=True, fg="yellow")
        for remark in sorted(listed):
            show(f"  {remark.spot}: {remark.text}")
    show(f"Imported {count(len(intents), 'intent')} with {count(examples, 'example')} into {folder}", bold=True)
    show_next(
        f"npc-forge chat {name}",
        f"npc-forge test {name}",
        f"npc-forge config {name} log_misses true",
        f"npc-forge serve --npcs {name}",
    )


def _as_json(remarks: Iterable[Remark]) -> list[dict[str, Any]]:
    return [
        {key: value or None for key, value in spot._asdict().items()} | {"file": str(spot.file), "text": text}
        for spot, text in sorted(remarks)
    ]
