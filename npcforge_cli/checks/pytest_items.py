"""The checks as pytest's items."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from npcforge_cli.checks.conversations import check_conversation
from npcforge_cli.checks.results import Result
from npcforge_cli.checks.scripts import Script, read_scripts
from npcforge_cli.checks.subject import Subject
from npcforge_cli.checks.suite import DATASET_CHECKS, unreadable
from npcforge_core import NpcForgeError, printable
from npcforge_core.paths import overlay_folder
from npcforge_core.registry import locate

_SUBJECTS = pytest.StashKey[dict[Path, Subject]]()
_MOST_SHOWN = 50


class _NpcFile(pytest.File):
    def __init__(self, *, folder: Path, **more: Any) -> None:
        super().__init__(**more)
        self.folder = folder

    def subject(self) -> Subject:
        """Loaded by the first item that runs, and not while collecting."""
        subjects, folder = self.config.stash.setdefault(_SUBJECTS, {}), self.folder
        if folder not in subjects:
            subjects[folder] = Subject(locate(folder.name if folder == overlay_folder(folder.name) else folder))
        return subjects[folder]


class DatasetFile(_NpcFile):
    def collect(self) -> Iterator[pytest.Item]:
        for name, check in DATASET_CHECKS.items():
            yield Check.from_parent(self, name=name, run=lambda check=check: check(self.subject()))


class ConversationFile(_NpcFile):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            scripts = read_scripts(self.path)
        except NpcForgeError as error:
            # As an error of collection, it would keep every other test from running.
            yield Check.from_parent(self, name="loading", run=partial(unreadable, self.path.name, error))
            return
        taken: set[str] = set()
        for number, script in enumerate(scripts, 1):
            name = printable(" ".join(script.name.split())).replace("::", ":")
            taken.add(name := f"{name} ({number})" if name in taken or not name else name)
            yield Check.from_parent(self, name=name, run=partial(self._play, script), line=script.turns[0].place.line)

    def _play(self, script: Script) -> Result:
        return check_conversation(self.subject().npc, script)


class Check(pytest.Item):
    def __init__(self, *, run: Callable[[], Result], line: int = 0, **more: Any) -> None:
        super().__init__(**more)
        self._run, self._line = run, line

    def runtest(self) -> None:
        try:
            result = self._run()
        except NpcForgeError as error:
            result = unreadable("The NPC", error)
        if result.notes:
            # Not a warning, which `-W error` would turn into a failure.
            notes = (line for finding in result.notes for line in finding.lines())
            self.add_report_section("call", "notes", printable("\n".join([result.summary, *notes])))
        if result.failures:
            lines = [line for finding in result.failures[:_MOST_SHOWN] for line in finding.lines()]
            pytest.fail(printable("\n".join([f"{result.check}: {result.summary}", *lines])), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, max(self._line - 1, 0), self.name
