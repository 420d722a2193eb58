"""termy's command line, with no terminal."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("bot")


@pytest.mark.parametrize("name", ["Tom's notes.txt", 'a "b" $(touch c); d!', "-rf", "x;pwd"])
def test_an_argument_is_one_value(run_termy, made, name):
    run_termy("-y", "create", name)
    assert made() == [name]


def test_only_the_commands_output_is_on_standard_output(run_termy):
    done = run_termy("where am I")
    assert (done.stdout, done.stderr) == (f"{Path.cwd()}\n", "template match · 100%\n$ pwd\n")


def test_exit_statuses(run_termy, made):
    assert run_termy("hello").stdout == "Hello there.\n"
    run_termy("fail", status=7)
    run_termy(status=2)
    run_termy("what is the capital of Peru", status=121)
    run_termy("-y", "copy a.txt", status=121)
    assert "no terminal" in run_termy("create a.txt", script="y\n", status=122).stderr
    assert "Did you mean" in run_termy("--npc", "exmaple", "hello", status=1).stderr
    assert made() == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--jsno hello", "Did you mean --json?"),
        ("--init csh", "--init bash|zsh|fish"),
        ("--npc", "--npc NAME"),
        ("--json --print hello", "cannot be used together"),
        ("--teach ship it now", "Put a phrase in quotes"),
        ("--yes=no hello", "does not take"),
    ],
)
def test_wrong_usage(run_termy, arguments, message):
    assert message in run_termy(*arguments.split(), status=2).stderr


def test_help_and_version(run_termy):
    assert "--teach PHRASE COMMAND" in run_termy("-h").stdout
    assert run_termy("--version").stdout.startswith("termy, version ")


def test_yes_runs_only_a_sure_match(run_termy, made):
    Path("docker").touch()
    assert "not sure" in run_termy("-y", "delete docker", status=122).stderr
    run_termy("create a.txt", TERMY_YES="1")
    assert made() == ["a.txt", "docker"]


def test_options_end_at_the_first_word(run_termy):
    assert json.loads(run_termy("--json", "append", "--json", "to", "a.txt").stdout)["slots"]["text"] == "--json"


def test_print_writes_only_the_command(run_termy, made):
    done = run_termy("-y", "--print", "create a.txt")
    assert (done.stdout, done.stderr, made()) == ("touch -- a.txt\n", "", [])
    assert run_termy("--print", "flurble", status=121).stdout == run_termy("--print", "hello").stdout == ""


def test_arguments_win_over_a_pipe_that_stays_open():
    with subprocess.Popen(["termy", "say hi"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert (process.wait(timeout=60), process.stdout.read()) == (0, b"hi\n")


def test_a_command_reads_the_pipe(run_termy, bot):
    bot({"count lines": "wc -l"})
    assert run_termy("-y", "count lines", script="a\nb\n").stdout.strip() == "2"


@pytest.mark.parametrize("flags", ["-c", "-c 2048", "-a", "-i h", "-d p", "-ya -ih"])
def test_the_originals_flags_are_accepted(run_termy, flags):
    done = run_termy(*flags.split(), "say", "hi")
    assert (done.stdout, "needs a language-model fallback" in done.stderr) == ("hi\n", True)


@pytest.mark.parametrize("flags", ["-g", "-i p"])
def test_forcing_a_fallback_that_is_not_there(run_termy, flags):
    steps = run_termy(*flags.split(), "say hi", status=121, TERMY_NPC="").stderr
    assert (
        steps.index("./plugins/npcforge-llm") < steps.index("termy llm.model") < steps.index("termy llm.enabled true")
    )


@pytest.mark.parametrize(
    ("manager", "advice"),
    [("apt", "apt install dnsutils"), ("dnf", "dnf install bind-utils"), ("brew", "install bind")],
)
def test_a_missing_program_is_named_with_its_package(run_termy, bot, stand_in, only_programs, manager, advice):
    bot({"look it up": "echo a | dig -v", "try both": "jq --version || echo none"})
    calls = stand_in(manager)
    only_programs()
    assert run_termy("-y", "look it up", status=127).stderr.count(advice) == 1
    assert "not installed" not in run_termy("-y", "try both").stderr
    assert not calls.exists()


def test_a_program_that_is_only_a_default_is_missed_only_when_it_is_used(run_termy, bot, stand_in, only_programs):
    bot({"write": '"${EDITOR:-nano}" a.txt'})
    stand_in("pen")
    only_programs()
    assert "nano is not installed" in run_termy("-y", "write", status=127, EDITOR="").stderr
    assert "not installed" not in run_termy("-y", "write", EDITOR="pen").stderr


def test_without_the_init_script_it_says_why_cd_does_not_last(run_termy):
    assert "termy --init fish | source" in run_termy("go to /", SHELL="/usr/bin/fish").stderr
    assert "environment did not change" in run_termy("-y", "set A to b").stderr


@pytest.mark.parametrize("command", ["alias", "alias l=ls", "jobs", "fg", "source ~/.bashrc", "history -c", "history"])
def test_what_only_the_users_shell_can_do_is_not_run(run_termy, bot, command):
    bot({"go on": command})
    assert "your own shell" in run_termy("-y", "go on", status=122).stderr


def test_history_is_read_from_its_file(run_termy, bot):
    bot({"search history": "history | grep git"})
    (Path.home() / ".bash_history").write_text("#1700000000\nls\ngit log\n")
    assert run_termy("-y", "search history").stdout == "    2  git log\n"


def test_a_nested_call_finds_termy_off_the_path(bot, made, only_programs, tmp_path):
    bot({"outer": "mark"}, files={"scripts/a.sh": "mark() { termy create inner.txt; }"})
    only_programs("touch")
    program = Path(os.environ["PATH"].split(os.pathsep)[1], "termy")
    subprocess.run([program, "-y", "outer"], env=os.environ | {"PATH": str(tmp_path / "bin")}, check=True)
    assert made() == ["inner.txt"]


def test_a_users_own_termy_folder_also_answers_its_nested_calls(run_termy, tmp_path, write_files, runs):
    intents = [{"input": ["outer"], "tools": runs("cd /; termy inner")}, {"input": ["inner"], "output": "mine"}]
    folder = write_files(tmp_path / "termy", {"dataset/dataset_a.json": intents})
    assert run_termy("-y", "--npc", os.path.relpath(folder), "outer").stdout == "mine\n"


def imports_in(report):
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


@pytest.mark.parametrize("request_text", ["list files", "copy notes.txt to backup/"])
def test_a_warm_start_imports_only_what_is_listed(run_termy, request_text):
    stemmer = "Stemmer" if find_spec("Stemmer") else "snowballstemmer"
    libraries = f"array, bisect, datetime, gc, importlib.util, json, mmap, pathlib, pluggy, {stemmer}, struct"
    libraries += ", contextlib, fnmatch, math, threading, unicodedata, zlib"
    baseline = [sys.executable, "-X", "importtime", "-c", f"import {libraries}"]
    allowed = imports_in(subprocess.run(baseline, capture_output=True, text=True, check=True).stderr)
    own = (
        "exits",
        "main",
        "modes",
        "options",
        "reading",
        "reading.reader",
        "reading.referents",
        "reading.states",
        "screen",
    )
    allowed |= {"npc_termy", *(f"npc_termy.{name}" for name in own)}

    run_termy("--json", request_text, TERMY_NPC="")
    imported = imports_in(run_termy("--json", request_text, TERMY_NPC="", PYTHONPROFILEIMPORTTIME="1").stderr)
    assert {name for name in imported - allowed if not name.startswith("npcforge_core")} == set()
    assert not imported & {"npcforge_core.ndf.reader", "npcforge_core.index.build"}


def test_the_init_script_is_printed_without_the_engine(run_termy):
    assert "npcforge_core" not in run_termy("--init", "bash", PYTHONPROFILEIMPORTTIME="1").stderr
