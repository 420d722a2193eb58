"""A sheet's cells as text, whichever kind of file they came from."""

from collections.abc import Mapping
from statistics import mode
from typing import NamedTuple

from npcforge_cli.importers.model import Spot


class Cell(NamedTuple):
    text: str
    link: str = ""
    fault: str = ""
    """Why the cell has no value that can be used."""


class Row(NamedTuple):
    number: int
    """As a spreadsheet program shows it."""
    cells: Mapping[int, Cell]
    """Those that are not empty, by their column, from 1."""
    width: int = 0
    """How many fields the row has in a text file."""

    def text(self, column: int) -> str:
        return self.cells[column].text if column in self.cells else ""


class Table(NamedTuple):
    spot: Spot
    rows: list[Row]
    """Those that are not empty."""

    @property
    def usual_width(self) -> int:
        return mode([row.width for row in self.rows if len(row.cells) > 1] or [0])

    def at(self, row: Row | None = None, column: int = 0) -> Spot:
        return self.spot._replace(row=row.number if row else 0, column=letter_of(column))


def letter_of(column: int) -> str:
    before, last = divmod(column - 1, 26)
    return letter_of(before) + chr(ord("A") + last) if column > 0 else ""
