"""`termy --init`, in bash, zsh and fish on a pseudo-terminal."""

import subprocess
import venv
from itertools import count
from pathlib import Path

import pytest

import npc_termy
from npc_termy.shell.requoting import for_shell

KEY, UP, CLEAR_LINE = "\x07", "\x1b[A", "\x15"
AWKWARD = 'it\'s "$(touch x)" \\ !a `b` *é'
STARTS = {
    "bash": (".bashrc", "PS1='ready> '; eval \"$(termy --init bash)\"", ["-i"]),
    "zsh": (".zshrc", "PS1='ready> '; HISTSIZE=99; bindkey -e; eval \"$(termy --init zsh)\"", ["-d", "-i"]),
    "fish": (
        ".config/fish/config.fish",
        "set fish_autosuggestion_enabled 0; function fish_prompt; echo 'ready> '; end; termy --init fish | source",
        ["-i"],
    ),
}


@pytest.fixture(params=STARTS)
def name(require, request):
    require(request.param)
    return request.param


class Shell:
    def __init__(self, child):
        self.child = child
        self._numbers = count()

    def type(self, keys):
        """Type a line and Enter, and wait until it has run."""
        self.child.send(f"{keys}\r")
        self.child.sendline(f" printf 'done-%s\\n' {(number := next(self._numbers))}")
        self.child.expect_exact(f"done-{number}")
        shown = self.child.before
        self.child.expect_exact("ready> ")
        return shown

    def output(self, line):
        self.type(f"{line} > ~/output")
        return (Path.home() / "output").read_text().removesuffix("\n")


@pytest.fixture
def shell(name, bot, terminal, write_files, monkeypatch, tmp_path):
    bot()  # the shell keeps the NPC's path, so it is given one that the test can still add to
    file, content, arguments = STARTS[name]
    # With this folder in place, fish does not start reading every manual page in the background.
    write_files(Path.home(), {file: content, ".local/share/fish/generated_completions/.keep": ""})
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    child = terminal(name, *arguments)
    child.expect_exact("ready> ")
    yield Shell(child)
    assert list((tmp_path / "tmp").glob("termy.*")) == []
    assert (Path.home() / file).read_text() == content


def test_the_folder_and_the_environment_stick(shell, bot, write_files, made):
    (folder := Path(AWKWARD).absolute()).mkdir()
    write_files(Path.home(), {"value": f"{AWKWARD}\nline"})
    bot({"enter": "cd it*", "back": "cd -", "load": 'export A="$(cat ~/value)" B=', "drop": "unset A"})
    shell.type("termy -y enter")
    assert shell.output("pwd") == str(folder)
    shell.type("termy -y load")
    assert shell.output("printenv A B") == f"{AWKWARD}\nline\n"
    shell.type("termy -y drop; termy -y back")
    assert (shell.output("printenv A"), shell.output("pwd"), made()) == ("", str(Path.cwd()), [AWKWARD])
    assert list(folder.iterdir()) == []


def test_the_status_comes_through_and_ctrl_c_leaves_the_shell_well(shell, name, bot):
    # One process both prints and waits: a Ctrl-C that falls between two commands can miss the second.
    bot({"linger": "python -c 'import time; print(6 * 7, \"now\"); time.sleep(60)'"})
    assert shell.output(f"termy fail; echo {'$status' if name == 'fish' else '$?'}") == "7"
    shell.child.sendline("termy -y linger")
    shell.child.answer("42 now", "\x03")
    shell.child.expect_exact("ready> ")
    assert shell.output("termy say hi") == "hi"


def test_virtual_environments(shell, name, bot):
    for folder in ("one", "two"):
        venv.create(folder, symlinks=True)
    bot({"use one": "source one/bin/activate", "use two": ". two/bin/activate", "leave": "deactivate"})
    path = shell.output("printenv PATH")
    shell.type("termy -y use one; termy -y use two")
    assert shell.output("printenv VIRTUAL_ENV PATH") == f"{Path.cwd()}/two\n{Path.cwd()}/two/bin:{path}"
    shell.type("deactivate")
    assert shell.output("printenv VIRTUAL_ENV PATH") == path
    shell.type(f"source one/bin/activate{'.fish' * (name == 'fish')}; termy -y leave")
    assert shell.output("printenv VIRTUAL_ENV PATH") == path


def test_the_command_enters_the_history_after_the_request(shell):
    shell.child.sendline('termy -y append "it\'s" to a.txt')
    shell.child.expect_exact("Add a line.")
    shell.child.expect_exact("ready> ")
    shell.type(f"{UP}.again")
    assert Path("a.txt").read_text() == Path("a.txt.again").read_text() == "it's\n"
    assert "termy -y append" in shell.output("history")


def test_history_aliases_and_jobs_are_the_users_own(shell, bot):
    bot({"recall": "history | grep 'l[l]='", "nicknames": "alias", "tasks": "jobs", "reload": "source ~/.bashrc"})
    shell.type("alias ll='ls -l'; sleep 30 &")
    assert "alias ll=" in shell.output("termy -y recall")
    assert "ls -l" in shell.output("termy -y nicknames")
    assert "sleep 30" in shell.output("termy -y tasks")
    assert "not on your own shell" in shell.type("kill %1; termy -y reload")


def test_the_shell_keeps_its_output_after_a_piped_script(shell):
    assert "\n42" in shell.type("echo 'say hi' | termy; expr 40 + 2")


@pytest.mark.parametrize("name", ["zsh"], indirect=True)
def test_zsh_takes_a_question_mark_for_text(shell):
    assert shell.output("termy where am I?") == str(Path.cwd())


def test_the_key_turns_the_line_into_its_command(shell, made):
    shell.child.send(f'create "Tom\'s \\ $notes"{KEY}')
    shell.child.expect_exact("touch")
    assert made() == []
    shell.type("")
    assert made() == ["Tom's \\ $notes"]


def test_the_key_leaves_a_line_that_it_does_not_understand(shell):
    shell.child.send(f"printf flurble{KEY}")
    shell.child.expect_exact("rejected")
    assert shell.output("") == "flurble"


@pytest.mark.parametrize(
    ("command", "is_native"),
    [
        (r"""printf '%s\n' 'it'\''s' 'a\\b' "c \$d \"e\" $HOME:h" '' =x {} \; ~/f""", True),
        ("echo a | tr a b && echo c 2>/dev/null; echo *.txt", True),
        (r"echo 'a\nb'", False),
        ("echo {1..3} $((1 + 2)) $(echo 'a b') a?txt", False),
        ("A=1 printenv A", False),
        ('echo "hi!x ${#HOME}"', False),
        ("for x in a b; do echo $x; done\necho $'\\t'", False),
    ],
)
def test_a_requoted_command_does_the_same(name, command, is_native):
    Path("a.txt").touch()
    line = for_shell(command, name, ())
    assert subprocess.check_output([name, "-c", line]) == subprocess.check_output(["bash", "-c", command])
    if name != "bash":
        assert line.startswith("bash -c") != bool(is_native)


def test_what_cannot_be_requoted_is_declined(run_termy, bot):
    bot({"top": 'cd "$(dirname "$PWD")"', "chat": "termy_say hi", "guard": "test -e x || exit 1; ls"})
    assert run_termy("--shell", "fish", "top", status=122).stdout == ""
    assert run_termy("--shell", "bash", "chat", status=122).stdout == ""
    assert run_termy("--shell", "bash", "guard").stdout.startswith("bash -c ")


def test_the_bash_scripts_pass_shellcheck(require):
    require("shellcheck")
    done = subprocess.run(
        ["shellcheck", *Path(npc_termy.__file__).parent.glob("shell/scripts/*.bash")], capture_output=True
    )
    assert done.returncode == 0, done.stdout
