"""Reading each row of a sheet as questions with their answers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from npcforge_cli.importers.model import Remarks, Spot, quoted
from npcforge_cli.importers.sheets.columns import Layout, SheetOptions, lists_wordings
from npcforge_cli.importers.sheets.table import Cell, Row, Table

_MOST_ROWS_LISTED = 30
_BULLET = re.compile(r"^\s*(?:[-*•–·]|\d{1,2}[.)])\s+")
_WRAPPED = re.compile(r"^[A-Z].*[\w,] *\n *[a-z]", re.MULTILINE)  # a sentence that seems to go on in the next line
_BETWEEN_WORDINGS = re.compile(r";\s*|\s[/|]\s|(?<=\?)\s+")
# What people type in a cell that they have nothing for.
_NO_QUESTION = re.compile(r"n/a|[-–—]+", re.IGNORECASE)
_AS_ABOVE = re.compile(r'(?:see|(?:same )?as) above\.?|ditto\.?|["〃]', re.IGNORECASE)
_NO_ANSWER = re.compile(rf"{_NO_QUESTION.pattern}|{_AS_ABOVE.pattern}|\?+|tb[acd]|to ?do", re.IGNORECASE)


class Pair(NamedTuple):
    spot: Spot
    questions: Sequence[str]
    answers: tuple[str, ...]
    id: str
    category: str
    placeholder: str = ""
    """What stands in the place of an answer, such as "TBC"."""

    @property
    def points_up(self) -> bool:
        return _AS_ABOVE.fullmatch(self.placeholder) is not None


def read_pairs(table: Table, layout: Layout, options: SheetOptions, remarks: Remarks) -> list[Pair]:
    pairs: list[Pair] = []
    rows = list(_body(table, layout, remarks))
    width = layout.header.width if layout.header else table.usual_width
    _leave_out_other_columns(table, layout, [row for row in rows if not _overflows(row, width)], remarks)
    above, filled = None, []
    for row in rows:
        if not _is_sound(table, row, layout, width, remarks):
            above = None
            continue
        pair = _pair(table.at(row), row, layout)
        _remark_on_questions(table, row, layout, remarks)
        if options.fill_down and above:
            own, pair = pair, _filled(pair, above)
            filled += [row.number] * (pair.answers != own.answers)
        if pair.questions or pair.answers:
            pairs.append(pair)
        elif (pair.id or pair.category) and not options.fill_down and not pair.id.isdigit():
            remarks.leave_out(pair.spot, f"{quoted(pair.id or pair.category)} has no question and no answer.")
        above = pair
    if filled:  # one of them may just not have been answered yet
        listed = ", ".join(map(str, filled[:_MOST_ROWS_LISTED])) + " and more" * (len(filled) > _MOST_ROWS_LISTED)
        remarks.note(table.spot, f"These rows take the answer above them: {listed}.")
    if options.named["id"] or not any(pair.id for pair in pairs) or not all(map(_is_serial, pairs)):
        return pairs
    at = table.at(column=layout.columns["id"][0])
    remarks.leave_out(at, "These numbers say nothing, so ids are made from the questions. To keep them, use --id.")
    return _without_serials(pairs)


def _body(table: Table, layout: Layout, remarks: Remarks) -> Iterator[Row]:
    for row in table.rows:
        if layout.header and row.number < layout.header.number:
            text = " ".join(cell.text for cell in row.cells.values())
            remarks.leave_out(table.at(row), f"{quoted(text)} is above the header.")
        elif not layout.header or row.cells != layout.header.cells:  # a header may be repeated for each page
            yield row


def _leave_out_other_columns(table: Table, layout: Layout, rows: Sequence[Row], remarks: Remarks) -> None:
    used = {column for columns in layout.columns.values() for column in columns}
    for column, cells in Counter(column for row in rows for column in row.cells if column not in used).items():
        heading = layout.header and layout.header.text(column)
        name = f"The column {quoted(heading)}" if heading else "This column"
        size = f"{cells:,} cell{'s' * (cells != 1)}"
        remarks.leave_out(table.at(column=column), f"{name} ({size}) is not a question, answer, id or category.")


def _remark_on_questions(table: Table, row: Row, layout: Layout, remarks: Remarks) -> None:
    for column in (at for at in layout.columns["question"] if at in row.cells):
        if link := row.cells[column].link:
            remarks.leave_out(table.at(row, column), f"The question's link to {link}")
        if _WRAPPED.search(row.text(column)):
            remarks.note(table.at(row, column), "Each line is read as a question. If they are one, join them.")


def _overflows(row: Row, width: int) -> bool:
    return 0 < width < max(row.cells)


def _is_sound(table: Table, row: Row, layout: Layout, width: int, remarks: Remarks) -> bool:
    if _overflows(row, width):
        problem = (
            f"The row has {row.width} cells where {width} are expected, so its text would be cut in the wrong place."
        )
        remarks.leave_out(table.at(row), f"{problem} Put double quotes around a cell that holds the delimiter.")
        return False
    faulty = [at for columns in layout.columns.values() for at in columns if at in row.cells and row.cells[at].fault]
    for column in faulty:
        remarks.leave_out(table.at(row, column), f"The whole row, because of this cell. {row.cells[column].fault}")
    return not faulty


def _pair(spot: Spot, row: Row, layout: Layout) -> Pair:
    cells = {role: [row.cells[at] for at in columns if at in row.cells] for role, columns in layout.columns.items()}
    placeholders = [cell for cell in cells["answer"] if not cell.link and _NO_ANSWER.fullmatch(cell.text)]
    id_, category = (
        " ".join(word for cell in cells[role] for word in cell.text.split()) for role in ("id", "category")
    )
    return Pair(
        spot,
        [question for at in layout.columns["question"] for question in _questions(row, at, layout)],
        tuple(dict.fromkeys(_with_link(cell) for cell in cells["answer"] if cell not in placeholders)),
        id_,
        category,
        placeholders[0].text if placeholders else "",
    )


def _questions(row: Row, column: int, layout: Layout) -> list[str]:
    text = row.text(column)
    lines = [_BULLET.sub("", line) for line in text.split("\n")] if "\n" in text else [text]
    if column != layout.columns["question"][0]:
        lines = [line for line in lines if not _NO_QUESTION.fullmatch(line)]
    if layout.header and lists_wordings(layout.header.text(column)):
        lines = [wording for line in lines for wording in _BETWEEN_WORDINGS.split(line)]
    return [" ".join(line.split()) for line in lines if line.strip()]


def _with_link(cell: Cell) -> str:
    address = re.sub(r"^(?:https?://|mailto:)|/$", "", cell.link)
    return cell.text if address in cell.text else f"{cell.text} ({cell.link})"


def _filled(pair: Pair, above: Pair) -> Pair:
    pair = pair._replace(category=pair.category or above.category)
    if pair.answers or not pair.questions or pair.id not in ("", above.id):
        return pair
    if pair.placeholder and not pair.points_up:
        return pair
    return pair._replace(answers=above.answers, id=above.id)


def _is_serial(pair: Pair) -> bool:
    return re.fullmatch(r"[\d.]*", pair.id) is not None


def _without_serials(pairs: Sequence[Pair]) -> list[Pair]:
    """A number still lends its answer to its rows that have none. It joins no more, since numbering may restart."""
    answers: dict[str, tuple[str, ...]] = {}
    result = []
    for pair in pairs:
        if pair.id and pair.answers:
            answers[pair.id] = pair.answers
        result.append(pair._replace(id="", answers=pair.answers or answers.get(pair.id, ())))
    return result
