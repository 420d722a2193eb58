"""Running `termy` as a process, against a small NPC whose commands do not change with termy's own dataset."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest


def _intent(pattern, command, description="", **more):
    tools = [{"name": "run_in_terminal", "arguments": {"command": command}}]
    return {"patterns": [pattern], "description": description, "tools": tools} | more


_READS = {"permission": "yolo", "risk": "read"}
_INTENTS = [
    _intent("create {file}", "touch -- <||file||>", "Create a file."),
    _intent("create [a] folder {directory}", "mkdir -- <||directory||>", "Create a folder."),
    _intent("append {text} to {file}", "printf '%s\\n' <||text||> >> <||file||>", "Add a line."),
    _intent("show {file}", "cat -- <||file||>", "Show a file.", **_READS),
    _intent("delete {path}", "rm -r -- <||path||>", "Delete a file."),
    _intent("shred {file}", "cp /dev/null <||file||>", "Empty a file.", risk="destroy"),
    _intent("copy {file} [to {path}]", "cp -- <||file||> <||path||>", slots={"path": {"ask": "Where to?"}}),
    _intent("say {text}", "echo <||text||>", "Print text.", **_READS),
    _intent("log {text}", "echo <||text||> >> log"),
    _intent("knock {integer} times", "echo knocks: <||integer||>", **_READS),
    _intent("wait {duration}", "sleep <||duration||>", "Wait.", **_READS),
    _intent("go to {directory}", "cd -- <||directory||>", "Change folder.", **_READS),
    _intent("set A to {text}", "export A=<||text||>"),
    _intent("where am I", "pwd", **_READS),
    _intent("fail", "(exit 7)", **_READS),
    {"input": ["hello"], "output": "Hello there.", "context": [{"input": ["why"], "output": "Manners."}]},
]


@pytest.fixture(scope="session")
def plain_bot(tmp_path_factory):
    """Shared by the tests that add nothing to it, so that it is compiled once."""
    (dataset := tmp_path_factory.mktemp("plain") / "bot/dataset").mkdir(parents=True)
    (dataset / "dataset_base.json").write_text(json.dumps(_INTENTS))
    return dataset.parent


@pytest.fixture
def bot(tmp_path, plain_bot, write_files, monkeypatch):
    """Makes the small NPC termy's default. Call it to add `{phrase: command}`, whole intents, or files."""
    if not shutil.which("bash"):
        pytest.skip("needs bash")
    monkeypatch.setenv("TERMY_NPC", str(plain_bot))
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("SHELL", "/bin/bash")
    for name in ("TERMY_SESSION", "VIRTUAL_ENV", "HISTFILE", "VISUAL", "ZDOTDIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)

    def add(commands=(), *intents, files=None):
        folder = shutil.copytree(plain_bot, tmp_path / "bot", dirs_exist_ok=True)
        monkeypatch.setenv("TERMY_NPC", str(folder))
        own = [_intent(phrase, command) for phrase, command in dict(commands).items()]
        return write_files(folder, {"dataset/dataset_more.json": [*own, *intents]} | (files or {}))

    return add


@pytest.fixture
def run_termy():
    """Run termy with no terminal at all, whatever the tests were started from."""

    def run(*arguments, script="", status=0, **variables):
        done = subprocess.run(
            ["termy", *arguments],
            input=script,
            capture_output=True,
            text=True,
            env=os.environ | variables,
            start_new_session=True,
            timeout=300,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture
def made():
    return lambda: sorted(file.name for file in Path().iterdir())


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Put a program on the PATH that writes its arguments to the file that is returned."""
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")

    def make(name):
        (program := tmp_path / "bin" / name).write_text(f'#!/bin/sh\nprintf "%s\\n" "$*" >> "{tmp_path}/{name}.log"\n')
        program.chmod(0o755)
        return tmp_path / f"{name}.log"

    return make


@pytest.fixture
def only_programs(tmp_path, monkeypatch, stand_in):
    """Leave nothing on the PATH but termy, the stand-ins and the programs named."""

    def keep(*names):
        for name in ("bash", *names):
            (tmp_path / "bin" / name).symlink_to(shutil.which(name))
        monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{Path(sys.executable).parent}")

    return keep


def has_gnu_readline():
    """Asked of another process, since importing readline sets LINES and COLUMNS."""
    return "GNU" in subprocess.getoutput(f"'{sys.executable}' -c 'import readline; print(readline.__doc__)'")


class Terminal(pexpect.spawn):
    def answer(self, prompt, keys):
        if keys == "e\r" and not has_gnu_readline():
            self.close(force=True)
            pytest.skip("needs GNU readline, without which termy edits in $EDITOR")
        self.expect_exact(prompt)
        self.send(keys)

    def finish(self):
        self.expect(pexpect.EOF)
        assert "Traceback" not in self.before
        return self.wait()


@pytest.fixture
def terminal():
    """Start a program on a pseudo-terminal; a single word is a line for bash."""
    children = []

    def start(*words):
        program, *arguments = words if words[1:] else ("bash", "-c", *words)
        children.append(Terminal(program, arguments, encoding="utf-8", timeout=60, dimensions=(50, 400)))
        children[-1].delaybeforesend = None  # keys are sent only once their prompt has been seen
        children[-1].ptyproc.delayafterclose = 0.01
        return children[-1]

    yield start
    for child in children:
        child.close(force=True)
