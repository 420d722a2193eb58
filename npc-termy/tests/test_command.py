"""The `termy` program, as a process."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest

pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")


def termy(*arguments, script="", status=0, **variables):
    done = subprocess.run(
        ["termy", *arguments], input=script, capture_output=True, text=True, env=os.environ | variables
    )
    assert done.returncode == status, done.stderr
    return done


def made():
    return sorted(file.name for file in Path().iterdir())


@pytest.fixture
def terminal():
    """Start a shell command on a pseudo-terminal."""
    children = []

    def start(command):
        children.append(pexpect.spawn("bash", ["-c", command], encoding="utf-8", timeout=30))
        return children[-1]

    yield start
    for child in children:
        child.close(force=True)


def status_of(child):
    child.expect(pexpect.EOF)
    return child.wait()


@pytest.mark.parametrize("name", ["Tom's notes.txt", 'a "b" $(touch c); d!', "-rf", "x;pwd"])
def test_an_argument_is_one_value(name):
    termy("-y", "create", "a", "file", "called", name)
    assert made() == [name]


def test_only_the_commands_output_is_on_standard_output():
    done = termy("where am I")
    assert (done.stdout, done.stderr.splitlines()[0]) == (f"{Path.cwd()}\n", "exact match · 100%")


def test_exit_statuses():
    assert "Hello" in termy("hello").stdout
    termy("cat missing.txt", status=1)
    termy(status=2)
    termy("--nonsense", "hello", status=2)
    termy("how do magnets work", status=121)
    termy("-y", "copy a.txt", status=121)
    assert "no terminal" in termy("create a.txt", script="y\n", status=122).stderr
    assert "Did you mean" in termy("--npc", "exmaple", "hello", status=1).stderr
    assert made() == []


def test_yes_runs_only_a_sure_match():
    Path("docker").touch()
    assert "not sure" in termy("-y", "remove docker", status=122).stderr
    termy("create a.txt", TERMY_YES="1")
    assert made() == ["a.txt", "docker"]


def test_options_end_at_the_first_word():
    termy("create", "-y", "a.txt", status=121)
    assert json.loads(termy("--json", "append", "--json", "to", "a.txt").stdout)["slots"]["text"] == "--json"


def test_json_runs_nothing_and_stores_nothing_without_a_session(home):
    assert json.loads(termy("-y", "--json", "create a.txt").stdout)["command"] == "touch -- a.txt"
    assert json.loads(termy("--json", "delete it").stdout)["command"] is None
    assert (made(), (home / "state").exists()) == ([], False)
    termy("--json", "--session", "s", "create a.txt")
    assert json.loads(termy("--json", "--session", "s", "delete it").stdout)["command"] == "rm -- a.txt"


def test_a_script_runs_whole_or_not_at_all():
    termy("-y", script="create a.txt\nflurble\n", status=121)
    assert "Line 1" in termy("-y", script='append "x to a.txt\nappend y" to a.txt', status=2).stderr
    assert made() == []
    assert termy("-y", script="\ufeff# notes\r\ncreate a.txt\r\nappend hi to it\r\nshow it\r\n").stdout == "hi\n"


def test_another_npc_with_scripts_and_a_nested_call(npc_folder, runs):
    folder = npc_folder(
        {"input": ["go"], "tools": runs("mark")}, files={"scripts/a.sh": "mark() { termy create inner.txt; }"}
    )
    termy("-y", "--npc", str(folder), "go")
    assert made() == ["inner.txt"]


@pytest.mark.parametrize("request_text", ["list files", "copy notes.txt to backup/"])
def test_a_warm_start_imports_nothing_heavy(request_text):
    termy("--json", request_text)
    report = termy("--json", request_text, PYTHONPROFILEIMPORTTIME="1").stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "npcforge_core" in imported
    assert not imported & {
        "numpy",
        "jsonschema",
        "rapidfuzz",
        "flask",
        "importlib.metadata",
        "npcforge_core.ndf.reader",
    }


@pytest.mark.parametrize(("keys", "status"), [("\r", 0), ("y\r", 0), ("n\r", 122), ("\x04", 122), ("\x03", 130)])
def test_confirming(terminal, keys, status):
    child = terminal("termy create a.txt")
    child.expect_exact("Run it? [Y/n] ")
    child.send(keys)
    assert (status_of(child), made()) == (status, [] if status else ["a.txt"])


def test_enter_is_not_enough_to_destroy(terminal):
    Path("a.txt").touch()
    child = terminal("termy delete a.txt")
    child.expect_exact("[y/N] ")
    child.sendline("")
    assert (status_of(child), made()) == (122, ["a.txt"])


def test_a_suggestion_is_picked_by_number_and_its_value_asked_for(terminal):
    child = terminal("termy -y create a folder except on Sundays")
    child.expect_exact("1) Create a folder.")
    child.expect_exact("Which one?")
    child.sendline("1")
    child.expect_exact("be called?")
    child.sendline("docs")
    assert (status_of(child), made()) == (0, ["docs"])


def test_a_script_asks_on_the_terminal(terminal):
    child = terminal("printf 'create a.txt' | termy")
    child.expect_exact("Run it?")
    child.sendline("y")
    assert (status_of(child), made()) == (0, ["a.txt"])


def test_ctrl_c_reaches_the_command(terminal, npc_folder, runs):
    waiting = f"{sys.executable} -c 'import signal; signal.signal(2, signal.SIG_DFL); print(6 * 7); signal.pause()'"
    child = terminal(f"termy -y --npc {npc_folder({'input': ['go'], 'tools': runs(waiting)})} go")
    child.expect_exact("42\r\n")
    child.sendintr()
    assert (status_of(child), "Traceback" in child.before) == (130, False)


def test_a_users_own_termy_folder_also_answers_its_nested_calls(tmp_path, write_files, runs):
    intents = [{"input": ["outer"], "tools": runs("cd /; termy inner")}, {"input": ["inner"], "output": "mine"}]
    folder = write_files(tmp_path / "termy", {"dataset/dataset_a.json": intents})
    assert termy("-y", "--npc", os.path.relpath(folder), "outer").stdout == "mine\n"
