"""`npc-forge import`."""

import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from npcforge_cli.output import count, json_option, show, show_json, show_progress
from npcforge_core import NpcForgeError
from npcforge_core.registry import listings

if TYPE_CHECKING:
    from npcforge_cli.importers.model import NewNpc, Remark, Remarks

_QUIET_SECONDS = 3.0


@click.command("import")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--name", required=True, metavar="NAME", help="The new NPC's name.")
@click.option("--replace", is_flag=True, help="Replace the NPC of that name. Its folder is kept as a backup.")
@click.option("--lang", default="", metavar="CODE", help="The language of the questions, such as de.")
@click.option("--question", multiple=True, metavar="COLUMN", help="A column of questions. It may be repeated.")
@click.option("--answer", multiple=True, metavar="COLUMN", help="A column of answers. It may be repeated.")
@click.option("--id", "--intent", "id_column", metavar="COLUMN", help="The column that names each row's intent.")
@click.option("--category", metavar="COLUMN", help="The column of categories.")
@click.option("--no-header", is_flag=True, help="The first row is a question and its answer too.")
@click.option("--fill-down", is_flag=True, help="A blank answer or category is the same as the one above it.")
@click.option("--sheet", "sheets", multiple=True, metavar="NAME", help="Read only this sheet. It may be repeated.")
@json_option
def import_npc(paths: tuple[Path, ...], name: str, replace: bool, lang: str, as_json: bool, **flags: Any) -> None:
    """Make an NPC from question-and-answer sheets or a Rasa project, and list what could not be carried over.

    FILE is a CSV, TSV, .xlsx or Rasa YAML file, or a Rasa project's folder. COLUMN is a heading, a letter or a number.
    """
    from npcforge_cli.importers.model import Remarks
    from npcforge_cli.importers.rehearsal import write_rehearsed
    from npcforge_cli.importers.sheets.columns import SheetOptions
    from npcforge_cli.importers.sources import read_sources
    from npcforge_cli.staging import npc_name, registry_folder, staged

    _check_name(name := npc_name(name), replace)
    named = {"question": flags.pop("question"), "answer": flags.pop("answer")}
    named |= {"id": [*filter(None, [flags.pop("id_column")])], "category": [*filter(None, [flags.pop("category")])]}
    npc = read_sources(paths, lang, SheetOptions(named, **flags), remarks := Remarks())
    with staged(name, replace=replace) as folder:
        write_rehearsed(npc, name, folder, remarks, _now_and_then())
        if not npc.intents:
            reasons = [f"{remark.spot}: {remark.text}" for remark in sorted(remarks.left_out)]
            raise NpcForgeError("\n".join(["No question with an answer is found, so nothing is imported.", *reasons]))
    _report(name, registry_folder(name), npc, remarks, as_json)


def _check_name(name: str, replace: bool) -> None:
    for listing in (listing for listing in listings() if listing.name == name):
        if listing.kind == "package":
            raise NpcForgeError(f'"{name}" is an installed package, which would hide the import. Choose another name.')
        if not replace:
            raise NpcForgeError(f'"{name}" already exists, in {listing.source}. Choose another name, or add --replace.')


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
    show(f"Talk to it with `npc-forge chat {name}`. `validate` and `test` point out intents that are too much alike.")


def _as_json(remarks: Iterable["Remark"]) -> list[dict[str, Any]]:
    return [
        {key: value or None for key, value in spot._asdict().items()} | {"file": str(spot.file), "text": text}
        for spot, text in sorted(remarks)
    ]
