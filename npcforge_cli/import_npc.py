"""`npc-forge import`."""

import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from npcforge_cli.output import count, json_option, shell_line, show, show_json, show_next, show_progress
from npcforge_core import NpcForgeError, load
from npcforge_core.registry import listings, locate

if TYPE_CHECKING:
    from npcforge_cli.importers.model import NewNpc, Remark, Remarks

_QUIET_SECONDS = 3.0


@click.command("import", short_help="Make an NPC from a spreadsheet or a Rasa project.")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--name", required=True, metavar="NAME", help="The new NPC's name.")
@click.option("--replace", is_flag=True, help="Replace the NPC of that name, or import it again. A backup is kept.")
@click.option("--lang", default="", metavar="CODE", help="The language of the questions, such as de.")
@click.option("--question", multiple=True, metavar="COLUMN", help="A column of questions. It may be repeated.")
@click.option("--answer", multiple=True, metavar="COLUMN", help="A column of answers. It may be repeated.")
@click.option("--id", "id_column", metavar="COLUMN", help="The column that names each row's intent.")
@click.option("--category", metavar="COLUMN", help="The column of categories.")
@click.option("--no-header", is_flag=True, help="The first row is a question and its answer too.")
@click.option("--fill-down", is_flag=True, help="A blank answer or category is the same as the one above it.")
@click.option("--sheet", "sheets", multiple=True, metavar="NAME", help="Read only this sheet. It may be repeated.")
@json_option
def import_npc(paths: tuple[Path, ...], name: str, replace: bool, lang: str, as_json: bool, **flags: Any) -> None:
    """Make an NPC from question-and-answer sheets or a Rasa project, and list what could not be carried over.

    FILE is a CSV, TSV, .xlsx or Rasa YAML file, or a Rasa project's folder. COLUMN is a heading, a letter or a number.
    """
    from npcforge_cli.importers.earlier import EarlierImport
    from npcforge_cli.importers.model import Remarks, Spot
    from npcforge_cli.importers.rehearsal import write_rehearsed
    from npcforge_cli.importers.sheets.columns import SheetOptions
    from npcforge_cli.importers.sources import read_sources
    from npcforge_cli.staging import npc_name, registry_folder, staged

    _check_name(name := npc_name(name), replace)
    named = {"question": flags.pop("question"), "answer": flags.pop("answer")}
    named |= {"id": [*filter(None, [flags.pop("id_column")])], "category": [*filter(None, [flags.pop("category")])]}
    earlier = EarlierImport(registry_folder(name))
    npc = read_sources(paths, lang, SheetOptions(named, **flags), earlier, remarks := Remarks())
    with staged(name, replace=replace) as folder:
        write_rehearsed(npc, name, folder, remarks, _now_and_then())
        if not npc.intents:
            reasons = [f"{remark.spot}: {remark.text}" for remark in sorted(remarks.left_out)]
            raise NpcForgeError("\n".join(["No question with an answer is found, so nothing is imported.", *reasons]))
        kept = earlier.carry_into(folder)
    for file in (file for file in kept if not file.startswith(".")):
        remarks.note(Spot(registry_folder(name) / file), "It is kept from the old folder.")
    _note_stranded_phrases(name, remarks)
    _report(name, registry_folder(name), npc, remarks, as_json)


def _check_name(name: str, replace: bool) -> None:
    for listing in (listing for listing in listings() if listing.name == name):
        if listing.kind == "package":
            raise NpcForgeError(f'"{name}" is an installed package, which would hide the import. Choose another name.')
        if not replace:
            raise NpcForgeError(f'"{name}" already exists, in {listing.source}. Choose another name, or add --replace.')


def _note_stranded_phrases(name: str, remarks: "Remarks") -> None:
    from npcforge_cli.importers.model import Spot, quoted
    from npcforge_cli.learning.added import added_file, added_phrases

    if not (added := added_phrases(location := locate(name))):
        return
    with suppress(NpcForgeError):  # an overlay that keeps it from loading is for `validate` to explain
        intents = load(name).intents
        for phrase, intent in added.items():
            if intent and intent not in intents:
                problem = f"{quoted(phrase)} was added to {quoted(intent)}, which is no longer there."
                command = shell_line("npc-forge", "misses", name, "--add", phrase, "--intent", "ID")
                remarks.note(Spot(added_file(location)), f"{problem} To move it: {command}")


def _now_and_then() -> Callable[[str], None]:
    last = time.monotonic()

    def tell(step: str) -> None:
        nonlocal last
        if time.monotonic() - last >= _QUIET_SECONDS and sys.stderr.isatty():
            last = time.monotonic()
            show_progress(step)

    return tell


def _report(name: str, folder: Path, npc: "NewNpc", remarks: "Remarks", as_json: bool) -> None:
    from npcforge_cli.importers.writing import every_intent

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


def _as_json(remarks: Iterable["Remark"]) -> list[dict[str, Any]]:
    return [
        {key: value or None for key, value in spot._asdict().items()} | {"file": str(spot.file), "text": text}
        for spot, text in sorted(remarks)
    ]
