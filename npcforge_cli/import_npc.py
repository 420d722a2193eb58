"""`npc-forge import`."""

from pathlib import Path
from typing import Any

import click

from npcforge_cli.output import json_option
from npcforge_cli.status_line import StatusLine
from npcforge_core import NpcForgeError
from npcforge_core.registry import listings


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
    from npcforge_cli.importers.model import Remarks
    from npcforge_cli.importers.rehearsal import write_rehearsed
    from npcforge_cli.importers.report import note_kept_files, note_stranded_phrases, show_report
    from npcforge_cli.importers.sheets.columns import SheetOptions
    from npcforge_cli.importers.sources import read_sources
    from npcforge_cli.staging import npc_name, registry_folder, staged

    _check_name(name := npc_name(name), replace)
    named = {"question": flags.pop("question"), "answer": flags.pop("answer")}
    named |= {"id": [*filter(None, [flags.pop("id_column")])], "category": [*filter(None, [flags.pop("category")])]}
    earlier = EarlierImport(target := registry_folder(name))
    npc = read_sources(paths, lang, SheetOptions(named, **flags), earlier, remarks := Remarks())
    with staged(name, replace=replace) as folder, StatusLine(name) as status:
        write_rehearsed(npc, name, folder, remarks, status.show)
        if not npc.intents:
            reasons = [f"{remark.spot}: {remark.text}" for remark in sorted(remarks.left_out)]
            raise NpcForgeError("\n".join(["No question with an answer is found, so nothing is imported.", *reasons]))
        kept = earlier.carry_into(folder)
    note_kept_files(target, kept, remarks)
    note_stranded_phrases(name, remarks)
    show_report(name, target, npc, remarks, as_json)


def _check_name(name: str, replace: bool) -> None:
    for listing in (listing for listing in listings() if listing.name == name):
        if listing.kind == "package":
            raise NpcForgeError(f'"{name}" is an installed package, which would hide the import. Choose another name.')
        if not replace:
            raise NpcForgeError(f'"{name}" already exists, in {listing.source}. Choose another name, or add --replace.')
