"""Printing. Everything that comes from a dataset or a user passes through `printable`."""

import json
import os
import shlex
import sys
from collections.abc import Sequence
from typing import Any

import click

from npcforge_core import printable

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def show(text: str = "", *, err: bool = False, nl: bool = True, **style: Any) -> None:
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    text = printable(text).encode(encoding, "replace").decode(encoding)
    click.echo(click.style(text, **style) if style and not os.environ.get("NO_COLOR") else text, err=err, nl=nl)


def show_progress(line: str) -> None:
    show(line, err=True, dim=True)


def show_json(value: Any) -> None:
    click.echo(json.dumps(value))


def show_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for number, line in enumerate(table_lines(header, rows)):
        show(line, bold=number == 0)


def table_lines(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(len(row[column]) for row in (header, *rows)) for column in range(len(header))]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in (header, *rows)]


def show_next(*steps: str) -> None:
    show("\n  ".join(["\nNext:", *steps]))


def shell_line(*words: object) -> str:
    """A command for the user to paste."""
    return shlex.join(map(str, words))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
