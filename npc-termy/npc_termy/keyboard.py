"""Asking the person at the terminal, if there is one."""

import os
import sys
from contextlib import suppress

import click


class Keyboard:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    @classmethod
    def find(cls, *, stdin_is_used_up: bool) -> "Keyboard | None":
        """A question is asked only where it can be seen, and a pipe never answers one."""
        if not sys.stderr.isatty():
            return None
        if os.isatty(0):
            return cls(0)
        try:
            descriptor = os.open("/dev/tty", os.O_RDONLY)
        except OSError:
            return None
        if stdin_is_used_up:
            os.dup2(descriptor, 0)  # so that the script's commands can ask questions too
        return cls(descriptor)

    def ask(self, prompt: str) -> str | None:
        """Return the line that was typed, or None for Ctrl-D."""
        if self._descriptor == 0 and sys.stdout.isatty():
            with suppress(ImportError):
                import readline  # noqa: F401 (importing it lets `input` edit the line)
            try:
                return input(prompt).strip()
            except EOFError:
                click.echo(err=True)
                return None
        click.echo(prompt, nl=False, err=True)
        # Unbuffered, so that what is typed ahead stays there for the command.
        with open(self._descriptor, "rb", buffering=0, closefd=False) as terminal:
            line = terminal.readline()
        if not line.endswith(b"\n"):
            click.echo(err=True)
            return None
        return os.fsdecode(line).strip()
