import json
from pathlib import Path

import pytest

import npcforge_core


class Imported:
    def __init__(self, report):
        self.report = report
        self.folder = Path(report["folder"])
        self.npc = npcforge_core.load(self.folder)
        self.entries = json.loads((self.folder / "dataset/dataset_imported.json").read_bytes())["intents"]
        self.left_out, self.notes = (
            [" ".join(str(part) for part in remark.values() if part) for remark in report[kind]]
            for kind in ("left_out", "notes")
        )

    def says(self, *messages):
        talk = npcforge_core.Conversation(self.npc)
        return [talk.say(message).response for message in messages][-1]

    def lists(self, *openings):
        """Whether what is left out is just this. Each opens with its file, sheet, row, column and line."""
        assert [text[: len(start)] for text, start in zip(self.left_out, openings, strict=False)] == list(openings)
        assert not self.left_out[len(openings) :]
        return True


@pytest.fixture
def imported(forge, write_files):
    """Write the files and import them, or `paths`. Whatever is imported must validate cleanly and pass its tests."""

    def run(files, *options, paths=None):
        write_files(Path.cwd(), files)
        result = forge("import", *(paths or files), "--name", "bot", "--replace", "--json", *options)
        assert npcforge_core.validate("bot") == []
        forge("test", "bot", "--quick")
        return Imported(json.loads(result.stdout))

    return run


@pytest.fixture
def refused(forge, write_files, home):
    def run(files, *options, paths=None):
        write_files(Path.cwd(), files)
        result = forge("import", *(paths or files), "--name", "refused", *options, status=1)
        assert not list(home.glob("npcs/*refused*")) + list(home.glob("npcs/.staging*"))
        return result.stderr

    return run
