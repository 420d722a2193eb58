import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import jsonschema
import pytest

import npcforge_core


def run_pytest(folder):
    command = [sys.executable, "-m", "pytest", "-v", "-p", "npcforge_cli.pytest_plugin", folder]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.fixture(autouse=True)
def no_other_pytest_plugins(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def test_a_new_npc_works(forge, home):
    assert str(home / "npcs/gitbot") in forge("create", "GitBot").stdout
    npc = npcforge_core.load("gitbot")
    assert (npc.respond("hello").response, npc.respond("call me Tom").slots) == (
        "Hello! I am gitbot.",
        {"person": "Tom"},
    )
    forge("validate", "--strict", "gitbot")
    forge("test", "gitbot")


def test_an_editor_finds_each_schema_wherever_the_folder_goes(forge, home):
    forge("create", "gitbot")
    files = [*Path(shutil.move(home / "npcs/gitbot", "moved")).glob("[!.]*/*.json"), Path("moved/config.json")]
    assert len(files) == 3
    for file in files:
        document = json.loads(file.read_text())
        jsonschema.validate(document, json.loads((file.parent / document["$schema"]).read_text()))


def test_its_test_still_holds_when_the_dataset_is_replaced(forge, home, write_files, runs):
    forge("create", "gitbot")
    shutil.rmtree(home / "npcs/gitbot/dataset")
    plain = {"category": "git", "output": "Here.", "permission": "ask"}
    intents = [plain | {"input": ["what changed"], "tools": runs("git status")}, plain | {"input": ["hi"], "tools": []}]
    write_files(home / "npcs/gitbot", {"dataset/dataset_git.json": intents})
    forge("validate", "--strict", "gitbot")
    assert "nonsense" in forge("test", "gitbot").stdout
    npc = npcforge_core.load("gitbot")
    assert (npc.respond("what changed").command, npc.respond("what time is it").status) == ("git status", "rejected")


def test_it_overwrites_nothing(forge, home, write_files):
    mine = [write_files(home / "npcs/Mine", {"notes": "x"}), write_files(Path("full"), {"notes": "x"})]
    for arguments, expected in [
        (["mine"], "already exists"),
        (["example"], "npc-example"),
        (["../up"], "cannot be an NPC's name"),
        ([], "NAME"),
        (["bot", "--package", "full"], "not empty"),
        (["--plugin", "full"], "not empty"),
        (["--plugin", "full/notes"], "is a file"),
        (["--plugin", "full/notes/below"], "Not a directory"),
        (["--plugin", "a", "--package", "b"], "not both"),
        (["core", "--plugin", "a"], "NPC-Forge itself"),
        (["forge", "--package", "a"], "NPC-Forge itself"),
    ]:
        assert expected in forge("create", *arguments, status=1).stderr
    for folder in mine:
        assert set(folder.parent.rglob("*")) == {folder, folder / "notes"}


def test_a_fresh_package_has_its_entry_point_and_passing_tests(forge, home):
    forge("create", "help.desk", "--package", ".")
    project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
    assert (project["name"], project["entry-points"]) == (
        "npc-help-desk",
        {"npcforge.npcs": {"help.desk": "npc_help_desk"}},
    )
    output = run_pytest(".")
    assert "test_it_has_intents PASSED" in output
    assert "nonsense gets no answer" in output
    assert not (home / "npcs").exists()


def test_a_package_takes_the_registrys_npc_if_it_is_sound(forge, home, write_files):
    write_files(home / "npcs/bot", {"dataset/dataset_a.json": "[", ".git/HEAD": ""})
    assert "dataset_a.json" in forge("create", "--package", "npc-bot", status=1).stderr
    assert not Path("npc-bot").exists()
    write_files(home / "npcs/bot", {"dataset/dataset_a.json": [{"input": ["hi"], "output": "Mine."}]})
    assert "shadows" in forge("create", "--package", "npc-bot").stdout
    assert npcforge_core.load("npc-bot/npc_bot").respond("hi").response == "Mine."
    assert not Path("npc-bot/npc_bot/.git").exists()


def test_a_plugins_tests_pass(forge):
    forge("create", "--plugin", "npcforge-loaded-dice")
    assert "2 passed" in run_pytest("npcforge-loaded-dice")
    assert "npcforge_core." not in Path("npcforge-loaded-dice/npcforge_loaded_dice.py").read_text()
