"""From the files that the user names to the NPC to be."""

import os
from collections.abc import Sequence
from pathlib import Path

from npcforge_cli.importers.earlier import EarlierImport
from npcforge_cli.importers.examples import settle_examples
from npcforge_cli.importers.files import kind_of
from npcforge_cli.importers.model import NewNpc, Remarks
from npcforge_cli.importers.rasa.intents import add_rasa
from npcforge_cli.importers.rasa.layout import project_files
from npcforge_cli.importers.sheets.columns import SheetOptions
from npcforge_cli.importers.sheets.intents import add_sheets


def read_sources(
    paths: Sequence[Path], lang: str, options: SheetOptions, earlier: EarlierImport, remarks: Remarks
) -> NewNpc:
    named = [file for path in paths for file in (project_files(path, remarks) if os.path.isdir(path) else [path])]  # noqa: PTH112
    kinds = {file: kind_of(file) for file in {os.path.realpath(file): file for file in named}.values()}
    npc = NewNpc(lang=lang)
    if rasa := [file for file, kind in kinds.items() if kind == "rasa"]:
        add_rasa(npc, rasa, remarks)
    add_sheets(npc, {file: kind for file, kind in kinds.items() if kind != "rasa"}, options, earlier, remarks)
    npc.lang = npc.lang or earlier.lang
    npc.intents = settle_examples(npc.intents, remarks)
    return npc
