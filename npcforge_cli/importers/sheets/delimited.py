"""Reading CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from npcforge_cli.importers.files import MOST_BYTES, text_of
from npcforge_cli.importers.model import Remarks, SourceError, Spot, tidy
from npcforge_cli.importers.sheets.table import Cell, Row, Table

_DELIMITERS = "\t;,|"
_DECLARATION = re.compile(r'\s*"?sep=([^\w"\n])"?[\t;,]*\n', re.IGNORECASE)
_SAMPLE_ROWS = 200


def read_delimited(file: Path, is_header: Callable[[Row], bool], remarks: Remarks) -> Table:
    text = text_of(file, remarks)
    csv.field_size_limit(MOST_BYTES)
    if declared := _DECLARATION.match(text):
        delimiter, text, skipped = declared[1], text[declared.end() :], declared[0].count("\n")
    else:
        delimiter, skipped = max(_DELIMITERS, key=lambda each: _fit(text, each, is_header)), 0

    # `csv` takes spaces before an opening quote, but none after a closing one.
    edge = re.escape(delimiter)
    text = re.sub(rf'(?:^|(?<={edge}))[ \xa0]*("[^"]*(?:""[^"]*)*")[ \xa0]*(?={edge}|$)', r"\1", text, flags=re.M)
    try:
        return Table(Spot(file), list(_rows(text, delimiter, strict=True)))
    except _QuoteError as error:
        # Many programs write TSV with no quoting at all, and then every line is a whole row.
        if delimiter == "\t" and len({line.count("\t") for line in text.split("\n") if line.strip()}) == 1:
            remarks.note(
                Spot(file, line=error.line + skipped), "A quote here encloses no cell, so all quotes are text."
            )
            return Table(Spot(file), list(_rows(text, delimiter, is_quoted=False)))
        problem = "A quote that opens a cell in this row is not closed where the cell ends."
        mend = 'Close it, and write a quote inside a quoted cell as "".'
        raise SourceError(Spot(file, line=error.line + skipped), f"{problem} {mend}") from error


class _QuoteError(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


def _rows(text: str, delimiter: str, *, strict: bool = False, is_quoted: bool = True) -> Iterator[Row]:
    reader = csv.reader(
        io.StringIO(text),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
        skipinitialspace=delimiter != " ",
        strict=strict,
    )
    lines_read = 0
    try:
        for number, fields in enumerate(reader, 1):
            lines_read = reader.line_num
            if cells := {column: Cell(shown) for column, field in enumerate(fields, 1) if (shown := tidy(field))}:
                yield Row(number, cells, len(fields))
    except csv.Error as error:
        raise _QuoteError(lines_read + 1) from error


def _fit(text: str, delimiter: str, is_header: Callable[[Row], bool]) -> tuple[bool, float]:
    """`csv.Sniffer` is misled by a title line, and by prose that has more commas than the file has delimiters."""
    rows: list[Row] = []
    with suppress(_QuoteError):
        rows += islice(_rows(text, delimiter), _SAMPLE_ROWS)
    widths = Counter(row.width for row in rows if len(row.cells) > 1)
    has_header = any(len(row.cells) > 1 and is_header(row) for row in rows)
    return has_header, max(widths.values(), default=0) / (len(rows) or 1)
