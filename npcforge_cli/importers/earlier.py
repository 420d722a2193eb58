"""What an import takes over from the one that it replaces: the intents' ids, and what the owner has added since."""

import os
import sys
from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from typing import Any

from npcforge_cli.carrying import copy_entry
from npcforge_cli.editing import EditedFile
from npcforge_cli.importers.model import NewIntent
from npcforge_cli.importers.writing import IMPORTED
from npcforge_cli.manifest import contents, read_settings
from npcforge_core import write_atomically
from npcforge_core.ndf.calls import strings_in
from npcforge_core.ndf.diagnostics import Report
from npcforge_core.ndf.documents import read_entries
from npcforge_core.text.tokens import input_key

_AFTER_ANY_QUESTION = sys.maxsize


class EarlierImport:
    """A folder that no import wrote, or that is not there, has nothing to take over."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._exists = os.path.isfile(folder / IMPORTED)  # noqa: PTH113 (never raises)
        self._settings = read_settings(folder) if self._exists else None
        entries = (entry.value for entry in read_entries(folder / IMPORTED, Report())) if self._exists else ()
        self._intents: dict[str, dict[str, Any]] = {
            str(entry["id"]): entry for entry in entries if isinstance(entry, dict) and "id" in entry
        }
        self.ids = self._intents.keys()
        self.lang = str((self._settings or {}).get("lang", ""))

    def lend_ids(self, intents: Sequence[NewIntent], reserved: Container[str]) -> None:
        """Added phrases and tests name an intent by its id, so a row keeps that when its question is reworded."""
        by_question = {input_key(text): name for name, texts in self._texts("input") for text in texts}
        by_answers: dict[tuple[str, ...], list[str]] = {}
        for name, texts in self._texts("output"):
            by_answers.setdefault(texts, []).append(name)

        claims = []  # the lower the rank, the better the claim
        for place, intent in enumerate(intents):
            for rank, example in enumerate(intent.examples):
                if name := by_question.get(input_key(example.text), ""):
                    claims.append((rank, place, name))
            # One word, such as "Yes", says too little of what was asked.
            if len(names := by_answers.get(tuple(intent.replies), [])) == 1 and " " in intent.replies[0]:
                claims.append((_AFTER_ANY_QUESTION, place, names[0]))
        lent = set()
        for _, place, name in sorted(claims):
            if not intents[place].id and name not in lent and name not in reserved:
                intents[place].id = name
                lent.add(name)

    def carry_into(self, new: Path) -> list[str]:
        """Keep the settings, and every file that the new import did not write. Return the names of those files."""
        if not self._exists:
            return []
        if self._settings is not None:
            lang = {key: value for key, value in (read_settings(new) or {}).items() if key == "lang"}
            config = EditedFile(self._folder / "config.json").holding(self._settings | lang)
            write_atomically(new / "config.json", config)
        absent = [name for name in contents(self._folder) if not os.path.lexists(new / name)]
        return [name for name in absent if copy_entry(self._folder, new, name)]

    def _texts(self, key: str) -> Iterator[tuple[str, tuple[str, ...]]]:
        return ((name, tuple(strings_in(entry.get(key)))) for name, entry in self._intents.items())
