"""Asking the person at the terminal, if there is one."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from npc_termy import screen


class Keyboard:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    @classmethod
    def find(cls) -> "Keyboard | None":
        """A question is asked only where it can be seen, and a pipe never answers one."""
        if not os.isatty(2):
            return None
        descriptor = os.dup(0) if os.isatty(0) else _open_terminal()
        return None if descriptor is None else cls(descriptor)

    def ask(self, prompt: str) -> str | None:
        """Return the line that was typed, or None for Ctrl-D."""
        with _line_editor(), self._as_standard_streams():
            try:
                return input(prompt).strip()
            except EOFError:
                screen.tell("")
                return None

    def choose(self, question: str, enter_is_yes: bool, extras: Sequence[str] = ()) -> str:
        """Return "yes", "no" or one of `extras`, each of which can be typed whole or as its first letter."""
        hint = f"({', '.join(f'{word[0]}: {word}' for word in extras)}) " if extras else ""
        while (answer := self.ask(f"{question} {hint}{'[Y/n]' if enter_is_yes else '[y/N]'} ")) is not None:
            if not answer:
                return "yes" if enter_is_yes else "no"
            for word in ("yes", "no", *extras, "cancel", "quit"):
                if answer.lower() in (word, word[0]):
                    return "no" if word in ("cancel", "quit") else word
            screen.note(f"Answer {', '.join(word[0] for word in ('yes', *extras))} or n.")
        return "no"

    def edit(self, command: str) -> str | None:
        """Let the person change a command: on the line if that can be filled in, or else in their editor."""
        with _line_editor() as readline:
            if readline and "libedit" not in (readline.__doc__ or "") and command.isprintable():
                readline.set_startup_hook(lambda: readline.insert_text(command))
                try:
                    return self.ask("$ ")
                finally:
                    readline.set_startup_hook()
        return self._in_editor(command)

    def _in_editor(self, command: str) -> str | None:
        editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
        with tempfile.TemporaryDirectory(prefix="termy.") as folder:
            (file := Path(folder, "command.sh")).write_bytes(os.fsencode(command) + b"\n")
            line = f"{editor} {shlex.quote(str(file))}"  # the variable is a command line, as git reads it
            if subprocess.run(line, shell=True, stdin=self._descriptor, stdout=2, check=False).returncode:
                screen.warn(f'The editor "{editor}" failed. Set EDITOR to the one that you use.')
                return None
            return os.fsdecode(file.read_bytes()).strip() if file.exists() else None

    @contextmanager
    def _as_standard_streams(self) -> Iterator[None]:
        """`input` edits a line only between descriptors 0 and 1, and either may be a pipe."""
        sys.stdout.flush()
        saved = os.dup(0), os.dup(1)
        os.dup2(self._descriptor, 0)
        os.dup2(2, 1)
        try:
            yield
        finally:
            for descriptor, copy in enumerate(saved):
                os.dup2(copy, descriptor)
                os.close(copy)


def give_stdin_back() -> None:
    """Once a script has been read, its commands read from the terminal, or from nothing."""
    descriptor = _open_terminal()
    descriptor = os.open(os.devnull, os.O_RDONLY) if descriptor is None else descriptor
    os.dup2(descriptor, 0)
    os.close(descriptor)


def _open_terminal() -> int | None:
    try:
        return os.open("/dev/tty", os.O_RDWR)
    except OSError:
        return None


@contextmanager
def _line_editor() -> Iterator[Any]:
    try:
        import readline
    except ImportError:
        yield None
        return
    try:
        yield readline
    finally:
        for name in {"LINES", "COLUMNS"}.difference(os.environ):
            os.unsetenv(name)  # readline sets them behind Python's back, and they would fix a command's screen size
