"""What an import does to the registry, when it succeeds and when it does not."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import npcforge_core
from npcforge_core.registry import listings

# The real command, which gets a real signal once the new NPC's files are written.
INTERRUPTED = """
import os, signal, sys
from npcforge_cli.importers import rehearsal
from npcforge_cli.main import main

signal.signal(signal.SIGINT, signal.default_int_handler)
write = rehearsal.write_npc
rehearsal.write_npc = lambda *arguments: (write(*arguments), os.kill(os.getpid(), int(sys.argv[1])))
main(["import", "new.csv", "--name", sys.argv[2], "--replace"])
"""


@pytest.fixture(autouse=True)
def shop(forge, write_files):
    sheets = {
        "old.csv": "Q,A\nhello,Old.\n",
        "new.csv": "Q,A,Owner\nhello,New.,\x1b[2J\n\x1b[2Jwhy,,\n",
        "bad.csv": 'Q,A\n"',
    }
    write_files(Path.cwd(), sheets | {"none.csv": "Q,A\n"})
    forge("import", "old.csv", "--name", "Shop")


def files_in(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_name_is_taken_over_only_on_request(forge, home):
    assert "add --replace" in forge("import", "new.csv", "--name", "shop", status=1).stderr
    assert npcforge_core.load("shop").respond("hello").response == "Old."
    (home / "npcs/shop/mine.txt").write_text("mine")
    forge("import", "new.csv", "--name", "shop", "--replace")
    assert npcforge_core.load("shop").respond("hello").response == "New."
    assert [file.read_text() for file in home.glob("npcs/.backups/*/mine.txt")] == ["mine"]


@pytest.mark.parametrize(
    ("file", "name", "expected"),
    [
        ("bad.csv", "shop", "bad.csv, line 2"),
        ("new.csv", "example", "installed package"),
        ("new.csv", "../shop", "cannot be an NPC's name"),
    ],
)
def test_bad_input_changes_nothing(forge, home, file, name, expected):
    before = files_in(home / "npcs")
    assert expected in forge("import", "old.csv", file, "--name", name, "--replace", status=1).stderr
    assert files_in(home / "npcs") == before


@pytest.mark.skipif(os.name != "posix", reason="It sends POSIX signals.")
@pytest.mark.parametrize(("sent", "name"), [("SIGINT", "shop"), ("SIGKILL", "shop"), ("SIGTERM", "other")])
def test_an_interruption_changes_nothing(forge, home, sent, name):
    before, listed, number = files_in(home / "npcs"), listings(), getattr(signal, sent)
    done = subprocess.run([sys.executable, "-c", INTERRUPTED, str(int(number)), name], capture_output=True, text=True)
    assert (done.returncode, done.stderr.strip()) == ((1, "Aborted!") if sent == "SIGINT" else (-number, ""))
    assert listings() == listed
    assert npcforge_core.load("shop").respond("hello").response == "Old."
    if sent != "SIGINT":  # a killed process leaves its draft, hidden, for the next one to clear away
        forge("import", "none.csv", "--name", "other", status=1)
    assert files_in(home / "npcs") == before


def test_the_report_is_safe_to_print(forge, home):
    output = forge("import", "new.csv", "--name", "other").stdout
    assert 'Left out:\n  new.csv, column C: The column "Owner"' in output
    assert f"Imported 1 intent with 1 example into {home / 'npcs/other'}" in output
    assert "[2Jwhy" in output
    assert "\x1b" not in output
