"""What termy asks, in a pseudo-terminal."""

import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("bot")
CLEAR_LINE = "\x15"


@pytest.mark.parametrize(("keys", "status"), [("\r", 0), ("y\r", 0), ("n\r", 122), ("\x04", 122), ("\x03", 130)])
def test_confirming(terminal, made, keys, status):
    child = terminal("termy create a.txt")
    child.expect_exact("Create a file.")
    child.answer("[Y/n] ", keys)
    assert (child.finish(), made()) == (status, [] if status else ["a.txt"])


@pytest.mark.parametrize(("keys", "status"), [("\r", 122), ("yes\r", 0)])
def test_enter_is_not_enough_to_destroy(terminal, made, keys, status):
    Path("a.txt").touch()
    child = terminal("termy delete a.txt")
    child.expect_exact("\x1b[1;31m! Destructive")
    child.answer("[y/N] ", "maybe\r")
    child.expect_exact("Answer y, e, o or n.")
    child.answer("[y/N] ", keys)
    assert (child.finish(), made()) == (status, ["a.txt"] if status else [])


def test_no_color(terminal):
    child = terminal("NO_COLOR=1 termy -y delete a.txt")
    child.finish()
    assert ("Destructive" in child.before, "\x1b" in child.before) == (True, False)


@pytest.mark.parametrize("redirection", ["", "</dev/null | cat"])
def test_editing_starts_from_the_command(terminal, made, redirection):
    child = terminal(f"termy create a.txt {redirection}")
    child.answer("[Y/n] ", "e\r")
    child.answer("$ touch -- a.txt", ".bak\r")
    assert (child.finish(), made()) == (0, ["a.txt.bak"])


@pytest.mark.parametrize(("words", "keys"), [("create b.txt", f"{CLEAR_LINE}rm a.txt"), ("shred a.txt", " -v")])
def test_an_edited_command_is_judged_again(terminal, words, keys):
    Path("a.txt").write_text("kept")
    child = terminal(f"termy {words}")
    child.answer("Run it?", "e\r")
    child.answer("$ ", f"{keys}\r")
    child.expect_exact("Destructive")
    child.answer("[y/N] ", "\r")
    assert (child.finish(), Path("a.txt").read_text()) == (122, "kept")


def test_it_is_not_what_was_edited_away(terminal):
    child = terminal("termy -y create z.txt; termy create a.txt; termy --print delete it")
    child.answer("[Y/n] ", "e\r")
    child.answer("$ touch -- a.txt", ".bak\r")
    assert child.finish() == 121


def test_it_is_what_the_edited_command_still_writes_to(terminal):
    child = terminal("termy append hi to a.txt; termy show it")
    child.answer("[Y/n] ", "e\r")
    child.answer("$ printf", " 2>&1\r")
    assert (child.finish(), child.before.endswith("hi\r\n")) == (0, True)


def test_a_tie_is_listed_an_option_to_a_line(terminal, bot):
    bot({"ring {integer} [bells]": "echo bell <||integer||>", "ring {integer} [phones]": "echo phone <||integer||>"})
    child = terminal("termy -y ring 5")
    child.expect(r"\n  2\) ")
    child.answer("Which one?", "2\r")
    assert child.finish() == 0


def test_several_lines_are_edited_in_the_editor(terminal, bot, made):
    bot({"make two": "touch a\ntouch b"})
    child = terminal("EDITOR='sed -i.old s/b$/c/' termy make two")
    child.answer("[Y/n] ", "e\r")
    assert (child.finish(), made()) == (0, ["a", "c"])


def test_another_command_is_picked_with_the_same_values(terminal):
    child = terminal("termy create docs")
    child.answer("[Y/n] ", "o\r")
    child.expect(r"(\d)\) Create a folder.\s+\S*\s+\$ mkdir -- docs")
    child.answer("Which one?", f"{child.match[1]}\r")
    child.answer("Run it?", "y\r")
    assert (child.finish(), Path("docs").is_dir()) == (0, True)


def test_a_missing_value_is_asked_for(terminal, made):
    Path("a.txt").touch()
    child = terminal("termy -y copy a.txt")
    child.answer("Where to?", "b.txt\r")
    assert (child.finish(), made()) == (0, ["a.txt", "b.txt"])


def test_a_suggestion_is_picked_by_number_and_its_value_asked_for(terminal, made):
    child = terminal("termy -y create a folder except on Sundays")
    child.expect_exact("1) Create a folder.")
    child.answer("Which one?", "1\r")
    child.answer("> ", "docs\r")
    assert (child.finish(), made()) == (0, ["docs"])


def test_teaching_is_offered_after_a_rejection(terminal, run_termy):
    child = terminal("termy flurble; termy create a folder except on Sundays")
    child.expect_exact("termy --teach flurble")
    child.answer("Which one?", "t\r")
    child.answer("The command for that: ", "echo taught\r")
    assert child.finish() == 122
    assert run_termy("-y", "create a folder except on Sundays").stdout == "taught\n"


def test_a_script_and_its_commands_ask_on_the_terminal(terminal, bot):
    bot({"ask me": "read -rp 'Name? ' name; echo $name > name"})
    child = terminal("printf 'ask me\\ncreate a.txt\\n' | termy")
    child.answer("Run the script? [Y/n] ", "\r")
    child.answer("Name? ", "Ada\r")
    assert (child.finish(), Path("name").read_text(), Path("a.txt").exists()) == (0, "Ada\n", True)


def test_a_line_that_is_not_sure_is_asked_about_before_any_runs(terminal, made):
    child = terminal("printf 'create a.txt\\ndelete it\\n' | termy -y")
    child.expect_exact("Line 2: delete it  (not sure)")
    child.answer("[y/N] ", "\r")
    assert (child.finish(), made()) == (122, [])


@pytest.mark.parametrize(("handler", "status"), [("signal.SIG_DFL", 130), ("lambda *_: sys.exit(5)", 5)])
def test_ctrl_c_is_for_the_command_to_handle(terminal, bot, handler, status):
    program = f"import signal, sys; signal.signal(2, {handler}); print(6 * 7); signal.pause()"
    bot({"go on": f"{sys.executable} -c '{program}'"})
    child = terminal("termy -y go on")
    child.answer("42\r\n", "\x03")
    assert child.finish() == status


def test_a_command_has_the_whole_terminal_after_a_prompt(terminal, bot):
    bot({"go on": 'test -t 0 && test -t 1 && ! printenv COLUMNS && test "$(stty size)" = "50 400"'})
    child = terminal("unset COLUMNS; termy go on")
    child.answer("[Y/n] ", "\r")
    assert child.finish() == 0


def test_progress_fits_a_narrow_terminal(terminal, bot):
    bot({})
    # A quick build shows no progress.
    termy = "import npcforge_core.layers as l, npc_termy.main as m; l._QUIET_SECONDS = 0; m.main()"
    child = terminal(f"stty cols 20; NO_COLOR=1 python -c '{termy}' --print say hi")
    assert (child.finish(), "Preparing" in child.before) == (0, True)
    assert max(map(len, child.before.splitlines())) < 20
