"""termy's intents, tried with the requests in cases/.

cases/AREA.toml has a table for each intent of dataset_AREA.json. Each key is a request, and its value is the command
that it must give ("" for talk), or a table:

    runs       the command
    macos      the command on macOS, where it differs
    given      bash that prepares an empty folder
    then       bash that must succeed after the command, whose output is in $OUT
    status     the command's exit status, if not 0
    stand_ins  programs to replace with ones that only write their name and arguments to the file $CALLS
    needs      programs without which the command is not run
"""

import json
import os
import re
import subprocess
import tomllib
from pathlib import Path

import pytest

import npcforge_core
from npcforge_core import Environment

AREAS_THAT_ARE_RUN = ("archives", "directories", "files", "find", "git", "text")
ENVIRONMENTS = {
    "dnf": Environment(programs={"dnf", "sudo"}),
    "pacman": Environment(programs={"pacman"}, user="root"),
    "macos": Environment(platform="macos", programs={"brew", "sudo"}),
}
CASES = {
    intent: {text: case if isinstance(case, dict) else {"runs": case} for text, case in requests.items()}
    for file in sorted(Path(__file__).with_name("cases").glob("*.toml"))
    for intent, requests in tomllib.loads(file.read_text(encoding="utf-8")).items()
}
EFFECTS = [
    pytest.param(case, id=f"{intent}-{number}")
    for intent, cases in CASES.items()
    for number, case in enumerate(cases.values())
    if "then" in case
]


@pytest.fixture(scope="module")
def loaded():
    return {}


@pytest.fixture
def termy(loaded):
    """Loaded once, but only after a test's own home is in place."""
    return loaded.get("termy") or loaded.setdefault("termy", npcforge_core.load("termy"))


@pytest.mark.parametrize("intent", CASES)
def test_requests(termy, intent):
    for text, case in CASES[intent].items():
        reply = termy.respond(text)
        assert (reply.intent, reply.command or "", list(reply.missing)) == (intent, case["runs"], []), text
        if "macos" in case:
            assert termy.respond(text, environment=ENVIRONMENTS["macos"]).command == case["macos"], text


@pytest.mark.parametrize("case", EFFECTS)
def test_effects(require, case, tmp_path):
    require("bash", "git", *case.get("needs", ()))
    if subprocess.run(["sed", "--version"], capture_output=True).returncode:
        pytest.skip("needs GNU tools")
    for name in ("sudo", *case.get("stand_ins", ())):
        (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@" >> "$CALLS"\n')
        (tmp_path / name).chmod(0o755)
    environment = {
        "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}",
        "HOME": os.environ["HOME"],
        "CALLS": str(tmp_path / "calls"),
        "LC_ALL": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_EDITOR": "true",
    }
    git_config = "[user]\nname = Test\nemail = test@example.org\n[init]\ndefaultBranch = main\n"
    (Path.home() / ".gitconfig").write_text(git_config)

    def bash(script, **more):
        quiet = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "errors": "replace"}
        return subprocess.run(["bash", "-c", script], env=environment | more, timeout=60, **quiet)

    prepared = bash("set -e; " + case.get("given", ""))
    assert prepared.returncode == 0, prepared.stderr
    done = bash(case["runs"])
    assert done.returncode == case.get("status", 0), done.stderr
    assert bash(case["then"], OUT=done.stdout.rstrip("\n").replace("\0", "")).returncode == 0, done.stdout


def test_every_intent_has_cases(termy):
    assert [name for name, intent in termy.intents.items() if name not in CASES and not intent.parent] == []
    to_run = [name for name, intent in termy.intents.items() if intent.category in AREAS_THAT_ARE_RUN and intent.tools]
    assert [name for name in to_run if not any("then" in case for case in CASES[name].values())] == []


def test_the_manuals_examples_are_understood(termy):
    manual = (Path(__file__).parents[2] / "docs/termy.md").read_text(encoding="utf-8")
    requests = re.findall(r'"(.+?)"', manual.partition("| Areas |")[2].partition("\n\n")[0])
    assert len(requests) > 10
    assert [text for text in requests if (reply := termy.respond(text)).reason or reply.missing] == []


def test_there_is_nothing_to_warn_of():
    assert [str(diagnostic) for diagnostic in npcforge_core.validate("termy")] == []


def test_every_intent_declares_its_risk_and_only_reading_runs_unasked(termy):
    files = (termy.folders[0] / "dataset").glob("dataset_*.json")
    entries = [entry for file in files for entry in json.loads(file.read_bytes()) if "id" in entry]
    assert [entry["id"] for entry in entries if not {"risk", "description"} <= entry.keys()] == []
    assert {intent.risk for intent in termy.intents.values() if intent.permission == "yolo"} == {"read"}


def test_the_commands_pass_shellcheck(require, termy):
    require("shellcheck")
    commands = {case["runs"] for cases in CASES.values() for case in cases.values()}  # test_requests vouches for them
    texts = [next(iter(cases)) for cases in CASES.values()]
    commands |= {termy.respond(text, environment=each).command for text in texts for each in ENVIRONMENTS.values()}
    for number, command in enumerate(sorted(filter(None, commands))):
        Path(f"{number}.sh").write_text(command + "\n")
    # These are about scripts and not one-liners: a file that is sourced, and a `cd` with nothing after it.
    arguments = ["shellcheck", "--shell=bash", "--exclude=SC1090,SC1091,SC2164", *sorted(Path().glob("*.sh"))]
    done = subprocess.run(arguments, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
