"""Progress on a terminal."""

import shutil
import sys
import time
from typing import Self

import click

from npcforge_core import printable

_REDRAW_SECONDS = 0.2


class StatusLine:
    """One line that is written over, and only on a terminal."""

    def __init__(self, npc: str) -> None:
        self._npc = npc
        self._is_wanted = sys.stderr.isatty()
        self._drawn = time.monotonic()
        self._width = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.clear()

    def show(self, step: str) -> None:
        if self._is_wanted and time.monotonic() - self._drawn > _REDRAW_SECONDS:
            named = step if step.startswith("Preparing ") else f"{self._npc}: {step}"
            line = " ".join(printable(named).split())[: shutil.get_terminal_size().columns - 1]
            click.echo(f"\r{line.ljust(self._width)}", err=True, nl=False)
            self._drawn, self._width = time.monotonic(), len(line)

    def clear(self) -> None:
        if self._width:
            click.echo(f"\r{' ' * self._width}\r", err=True, nl=False)
            self._width = 0
