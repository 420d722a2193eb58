"""What termy remembers from one run to the next."""

import json
import os
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("bot")


def sessions(home):
    return sorted((home / "state/sessions/bot").iterdir())


def test_it_is_an_absolute_path_and_is_shown(run_termy, monkeypatch, tmp_path):
    file = Path("my notes.txt").absolute()
    run_termy("-y", "create", file.name)
    monkeypatch.chdir(tmp_path)
    assert f'"it" is {file}\n' in run_termy("-y", "append hello to it").stderr
    assert file.read_text() == "hello\n"


def test_with_termys_own_dataset(terminal, made):
    child = terminal("unset TERMY_NPC; termy -y create notes.txt; termy -y append hello to it; cd /; termy delete it")
    child.expect_exact("Destructive")
    assert Path("notes.txt").read_text() == "hello\n"
    child.answer("[y/N] ", "y\r")
    assert (child.finish(), made()) == (0, [])


def test_it_follows_a_file_into_a_folder(run_termy, monkeypatch):
    monkeypatch.delenv("TERMY_NPC")
    run_termy("-y", "create a folder called box")
    assert run_termy("--print", "delete it").stdout == f"rm -r {Path.cwd()}/box/\n"
    run_termy("-y", "create a.txt")
    run_termy("-y", "move it to box")
    assert run_termy("--print", "delete it").stdout == f"rm {Path.cwd()}/box/a.txt\n"


def test_only_what_succeeded_is_recorded(run_termy):
    run_termy("-y", "create a.txt")
    run_termy("-y", "create nowhere/b.txt", status=1)
    run_termy("create c.txt", status=122)
    run_termy("--print", "create d.txt")
    assert run_termy("--print", "show it").stdout == f"cat -- {Path.cwd()}/a.txt\n"


def test_each_terminal_has_its_own(terminal):
    first = terminal("termy -y create a.txt; echo made; read -r; termy --print show it; exit")
    first.expect_exact("made")
    second = terminal("termy --print show it; echo status $?; termy -y create b.txt; exit")
    second.expect_exact("status 121")
    assert second.finish() == 0
    first.sendline()
    assert (first.finish(), "/a.txt" in first.before) == (0, True)


@pytest.mark.parametrize("options", [(), ("--session", "s")])
def test_it_is_forgotten_after_half_an_hour_however_busy_the_conversation(run_termy, home, options):
    run_termy(*options, "-y", "create a.txt")
    [file] = sessions(home)
    stored = json.loads(file.read_text())
    stored["termy"]["named_at"] = dict.fromkeys(stored["termy"]["named_at"], time.time() - 29 * 60)
    file.write_text(json.dumps(stored))
    run_termy(*options, "say hi")
    run_termy(*options, "--print", "show it")

    stored = json.loads(file.read_text())
    stored["termy"]["named_at"] = {value: when - 120 for value, when in stored["termy"]["named_at"].items()}
    file.write_text(json.dumps(stored))
    run_termy(*options, "--print", "show it", status=121)


def test_idle_terminals_files_are_removed_but_not_named_ones(run_termy, home):
    run_termy("--session", "mine", "hello")
    (closed := home / "state/sessions/bot/terminal@closed.json").write_text("{}")
    for file in sessions(home):
        os.utime(file, (0, time.time() - 31 * 60))
    run_termy("hello")
    assert (closed.exists(), len(sessions(home))) == (False, 2)


@pytest.mark.parametrize("flag", ["-r", "-d"])
def test_forgetting(run_termy, flag):
    run_termy("hello")
    assert run_termy("why").stdout == "Manners.\n"
    run_termy(flag)
    run_termy("why", status=121)


def test_a_damaged_file_starts_the_terminal_afresh(run_termy, home):
    run_termy("hello")
    sessions(home)[0].write_text("{")
    assert run_termy("say hi").stdout == "hi\n"


def test_a_question_that_nobody_answered_does_not_swallow_the_next_request(run_termy, made):
    Path("a.txt").touch()
    run_termy("-y", "copy a.txt", status=121)
    run_termy("-y", "b.txt", status=121)
    run_termy("-y", "--session", "s", "copy a.txt", status=121)
    run_termy("-y", "--session", "s", "c.txt")
    assert made() == ["a.txt", "c.txt"]


def test_json_touches_only_a_named_session(run_termy, home, made):
    assert json.loads(run_termy("-y", "--json", "create a.txt").stdout)["command"] == "touch -- a.txt"
    assert (made(), (home / "state").exists()) == ([], False)
    run_termy("-y", "create a.txt")
    assert json.loads(run_termy("--json", "show it").stdout)["command"] is None
    run_termy("--json", "--session", "s", "create b.txt")
    assert json.loads(run_termy("--json", "--session", "s", "show it").stdout)["command"].endswith("/b.txt")


@pytest.mark.parametrize("separator", ["\n", "; ", " and "])
def test_it_stays_in_its_folder_across_a_cd(run_termy, separator):
    Path("sub").mkdir()
    run_termy("-y", script=separator.join(["create a.txt", "go to sub", "append hi to it"]))
    assert (Path("a.txt").read_text(), list(Path("sub").iterdir())) == ("hi\n", [])
