"""Reading .xlsx workbooks."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.escape import unescape

from npcforge_cli.importers.files import RESAVE
from npcforge_cli.importers.model import Remarks, SourceError, Spot, quoted, tidy
from npcforge_cli.importers.sheets.shown_values import shown
from npcforge_cli.importers.sheets.table import Cell, Row, Table, letter_of
from npcforge_core.errors import did_you_mean

_MOST_CELLS_IN_RANGES = 1_000_000
_RANGE = re.compile(rb"""<(?:\w+:)?(?:mergeCell|hyperlink)\s[^<>]*?\bref=["']([$\w]+:[$\w]+)""")
_LINK_FORMULA = re.compile(r'=HYPERLINK\(\s*"([^"]*)"\s*(?:[,;]\s*"((?:[^"]|"")*)"\s*\)$|(\))$|[,;])', re.IGNORECASE)


def read_workbook(file: Path, wanted: Sequence[str], remarks: Remarks) -> list[Table]:
    """Return the visible sheets that have cells, or else those that are `wanted`."""
    values, formulas = _open(file, remarks)
    titles = {_key(sheet.title): sheet.title for sheet in values.worksheets}
    for name in wanted:
        if _key(name) not in titles:
            known = f"{did_you_mean(name, titles.values())}Its sheets are {', '.join(map(quoted, titles.values()))}."
            raise SourceError(Spot(file), f"There is no sheet {quoted(name)}. {known}")

    tables = []
    for sheet in values.worksheets:
        spot = Spot(file, sheet.title)
        if not (rows := _rows(sheet, formulas[sheet.title])):
            continue
        if wanted and _key(sheet.title) not in map(_key, wanted):
            remarks.leave_out(spot, "No --sheet names this sheet.")
        elif not wanted and sheet.sheet_state != "visible":
            remarks.leave_out(spot, "The sheet is hidden. To import it, name it with --sheet.")
        else:
            tables.append(Table(spot, rows))
            _remark_on_cells(sheet, spot, remarks)
    return tables


def _remark_on_cells(sheet: Any, spot: Spot, remarks: Remarks) -> None:
    hidden = {number for number, row in sheet.row_dimensions.items() if row.hidden}
    for cell in _stored_cells(sheet):
        at = spot._replace(row=cell.row, column=letter_of(cell.column))
        if cell.comment:
            remarks.leave_out(at, f"The comment {quoted(cell.comment.text or '')}.")
        if cell.hyperlink and not cell.hyperlink.target:
            remarks.leave_out(at, "A link to another place in the workbook.")
        if cell.value is not None and cell.row in hidden:
            remarks.note(at._replace(column=""), "The row is hidden, which alone does not leave it out.")


def _key(title: str) -> str:
    return title.strip().casefold()


def _open(file: Path, remarks: Remarks) -> tuple[Any, Any]:
    """openpyxl gives either the saved values of formulas or the formulas, so it is asked twice."""
    try:
        content = file.read_bytes()
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            names = archive.namelist()
            sheets = [archive.read(name) for name in names if "worksheets/" in name]
        _check_ranges(file, sheets)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no text
            values = openpyxl.load_workbook(io.BytesIO(content), data_only=True)
            has_formulas = any(re.search(rb"<(?:\w+:)?f[\s>/]", sheet) for sheet in sheets)
            formulas = openpyxl.load_workbook(io.BytesIO(content)) if has_formulas else values
    except SourceError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise SourceError(Spot(file), f"The workbook is damaged ({quoted(str(error))}). {RESAVE}") from error
    if any(name.startswith("xl/drawings/drawing") for name in names):
        remarks.leave_out(Spot(file), "The workbook's pictures, charts or text boxes.")
    return values, formulas


def _check_ranges(file: Path, sheets: Sequence[bytes]) -> None:
    """openpyxl makes an object for each cell of a range, and a range may be the whole sheet."""
    bounds = [range_boundaries(found.decode()) for sheet in sheets for found in _RANGE.findall(sheet)]
    size = sum(((right or 0) - (left or 0) + 1) * ((end or 0) - (top or 0) + 1) for left, top, right, end in bounds)
    if size > _MOST_CELLS_IN_RANGES:
        problem = f"Merged or linked ranges cover more than the limit of {_MOST_CELLS_IN_RANGES:,} cells."
        raise SourceError(Spot(file), f"{problem} Unmerge them, or save the sheet as CSV.")


def _stored_cells(sheet: Any) -> list[Any]:
    """`iter_rows` would make every cell up to the farthest one that was ever formatted."""
    return list(sheet._cells.values())


def _rows(sheet: Any, formulas: Any) -> list[Row]:
    rows: dict[int, dict[int, Cell]] = defaultdict(dict)
    for stored in _stored_cells(sheet):
        written = formulas.cell(stored.row, stored.column)
        cell = _cell(stored, str(getattr(written.value, "text", written.value)) if written.data_type == "f" else "")
        if cell.text or cell.fault:
            rows[stored.row][stored.column] = cell
    for merged in sheet.merged_cells.ranges:
        # Only downwards: a heading that is merged across the columns is not both a question and its answer.
        if first := rows[merged.min_row].get(merged.min_col):
            for number in range(merged.min_row + 1, merged.max_row + 1):
                rows[number][merged.min_col] = first
    return [Row(number, dict(sorted(cells.items()))) for number, cells in sorted(rows.items()) if cells]


def _cell(stored: Any, formula: str) -> Cell:
    value, link = stored.value, (stored.hyperlink and stored.hyperlink.target) or ""
    if link and stored.hyperlink.location:
        link += f"#{stored.hyperlink.location}"
    if found := _LINK_FORMULA.match(formula):
        link = found[1]
        value = value or (found[2] or "").replace('""', '"') or (link if found[3] else None)
    if value is not None and stored.has_style and stored.font.strike:
        return Cell("", fault=f"{quoted(str(value))} is struck through. If it still holds, remove the line.")
    if stored.data_type == "e":
        return Cell("", fault=f"The cell shows the error {value}. Mend its formula.")
    # Some programs save 0 for what they have not worked out. A saved empty text has another type.
    if formula and not value and stored.data_type == "n":
        mend = "Open the workbook in a spreadsheet program and save it, or type the value; text needs ' before it."
        return Cell("", fault=f"The formula {quoted(formula)} has no saved value{' but 0' * (value == 0)}. {mend}")
    return Cell(tidy(unescape(value) if isinstance(value, str) else shown(value, stored.number_format)), link)
