"""Finding a sheet's header, and which column holds what."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from npcforge_cli.importers.model import SourceError, quoted
from npcforge_cli.importers.sheets.table import Row, Table, letter_of
from npcforge_core.text.tokens import fold

_HEADER_WITHIN = 30  # rows
_MOST_SHOWN = 12
_ROLES = ("question", "answer", "id", "category")
# For each role, the names that say it plainly, and then those that count only where there is none of these.
_NAMES = {
    "question": (
        "question q query queries utterance phrase phrasing paraphrase prompt input variant variation "
        "frage fragen pregunta pergunta domanda domande vraag vragen вопрос 问题 質問",
        "text message request example pattern trigger instruction say faq user title alternative problem issue symptom",
    ),
    "answer": (
        "answer a response reply replies output "
        "antwort antworten respuesta resposta reponse risposta risposte antwoord antwoorden ответ 答案 回答",
        "solution resolution fix completion content body bot assistant",
    ),
    "id": ("intent intentname intentid", "id qnaid questionid tag label key"),
    "category": ("category categories categoryname kategorie categoria categorie", "topic section group theme thema"),
}
_PADDING = re.compile(
    r"\([^()]*\)|\d+|\b(?:the|user|customer|bot|chatbot|agent|faq|frequently|asked|sample|example|training|main|text|"
    r"alt|alternate|alternative|similar|other|additional|suggested|expected|approved|question(?= +(?:vari|phras))|"
    r"our|your|my|their|client|caller|common|typical|standard|official|canned|recommended|correct|final|support)\b"
)
_OTHER_WORDINGS = re.compile(r"(?:\w+ )?ways? (?:\w+ ){0,3}(?:ask|say|phras)\w*(?: \w+)?|also asked(?: as)?")
_LISTS = (
    "alternatives",
    "alternativequestions",
    "otherquestions",
    "paraphrases",
    "phrasings",
    "variants",
    "variations",
)


class SheetOptions(NamedTuple):
    """What the user said about the sheets. A column is a heading, a letter or a number."""

    named: Mapping[str, Sequence[str]]
    """The columns of each role."""
    sheets: Sequence[str] = ()
    no_header: bool = False
    fill_down: bool = False


class Layout(NamedTuple):
    header: Row | None
    columns: Mapping[str, Sequence[int]]
    """The columns of each role."""


def is_header(row: Row, options: SheetOptions) -> bool:
    """Whether it has a heading for the questions, one for the answers, and each that the user named."""
    columns = _columns(row, options)
    has_both = all(columns[role] and row.cells.keys() >= set(columns[role]) for role in ("question", "answer"))
    return has_both and all(len(columns[role]) >= len(options.named[role]) for role in _ROLES)


def find_header(table: Table, options: SheetOptions) -> Layout | None:
    rows = [] if options.no_header else [row for row in table.rows[:_HEADER_WITHIN] if is_header(row, options)]
    # A title such as "Questions, answers and more" may read like a header, but seldom has the width of the rows.
    header = min(rows, key=lambda row: row.width != table.usual_width, default=None)
    return header and _checked(table, Layout(header, _columns(header, options)), options)


def without_header(table: Table, options: SheetOptions) -> Layout:
    """Use the columns that the user gave by position, or else the only two that there are."""
    first = _first_row(table)
    columns = {role: [_position(name) for name in options.named[role]] for role in _ROLES}
    if options.no_header or not any(names_a_role(cell.text) for cell in first.cells.values()):
        if columns["question"] and columns["answer"]:
            return _checked(table, Layout(None, columns), options)
        shapes = Counter(tuple(row.cells) for row in table.rows if len(row.cells) > 1)
        if len(usual := max(shapes, key=shapes.__getitem__, default=())) == 2 and not any(columns.values()):
            question, answer = usual[::-1] if _asks(table, usual[1]) > 0.5 and not _asks(table, usual[0]) else usual
            return Layout(None, {**columns, "question": [question], "answer": [answer]})
    if len({column for row in table.rows for column in row.cells}) < 2:
        mend = "Put the questions in one and the answers in another; in CSV, put a comma, semicolon or tab between."
        raise SourceError(table.spot, f"There is only one column. {mend}")
    _checked(table, Layout(fullest := _fullest_row(table), columns), options)
    problem = f"It is not clear which columns hold the questions and the answers. {_contents(fullest)}"
    mend = "Name them with --question and --answer, and add --no-header if this row is not a header."
    raise SourceError(table.at(fullest), f"{problem} {mend}")


def names_a_role(heading: str) -> bool:
    return any(_is_one_of(heading, plain.split()) for plain, _ in _NAMES.values())


def lists_wordings(heading: str) -> bool:
    """Whether it is one such as "Other ways to ask", whose cells each hold several questions."""
    return _OTHER_WORDINGS.fullmatch(fold(heading)) is not None or _key(heading) in _LISTS


def _checked(table: Table, layout: Layout, options: SheetOptions) -> Layout:
    used, row = {column for row in table.rows for column in row.cells}, layout.header or _first_row(table)
    for role in _ROLES:
        for name in options.named[role]:
            if _position(name) not in used and not (layout.header and _headed(row, name)):
                raise SourceError(table.at(row), f"--{role} {quoted(name)} is not a column. {_contents(row)}")
    return layout


def _first_row(table: Table) -> Row:
    return next((row for row in table.rows if len(row.cells) > 1), table.rows[0])


def _fullest_row(table: Table) -> Row:
    """The likeliest header, since a title or a date above it has fewer cells."""
    return max(table.rows[:_HEADER_WITHIN], key=lambda row: len(row.cells))


def _contents(row: Row) -> str:
    cells = [f"{letter_of(column)} {quoted(cell.text)}" for column, cell in row.cells.items()]
    return f"This row has {', '.join(cells[:_MOST_SHOWN])}{' and more' * bool(cells[_MOST_SHOWN:])}."


def _asks(table: Table, column: int) -> float:
    """The share of a column's cells that are plainly questions."""
    return sum(row.text(column).endswith("?") for row in table.rows) / len(table.rows)


def _columns(row: Row, options: SheetOptions) -> dict[str, list[int]]:
    columns = {
        role: [at for name in options.named[role] for at in _headed(row, name) or [_position(name)] if at]
        for role in _ROLES
    }
    for rank in (0, 1):
        for role in (role for role in _ROLES if not columns[role] and not options.named[role]):
            taken = {column for each in columns.values() for column in each}
            names = _NAMES[role][rank].split()
            found = [at for at, cell in row.cells.items() if at not in taken and _is_one_of(cell.text, names)]
            columns[role] = found if (role, rank) == ("question", 0) else _alike(row, found)
    if columns["question"] and not options.named["question"]:
        taken = {column for each in columns.values() for column in each}
        columns["question"] += [at for at in row.cells if at not in taken and lists_wordings(row.text(at))]
    return columns | {role: columns[role][:1] for role in ("id", "category")}


def _alike(row: Row, columns: Sequence[int]) -> list[int]:
    """Those headed as the first is, but for a number: "Answer 2" goes with "Answer", and "Answer (French)" not."""
    keys = [re.sub(r"\d", "", _key(row.text(column))) for column in columns]
    return [column for column, key in zip(columns, keys, strict=True) if key == keys[0]]


def _is_one_of(heading: str, names: Sequence[str]) -> bool:
    if len(heading) > 60 or heading.endswith(("?", "!")):
        return False
    words = fold(re.sub(r"(?<=[a-z])(?=[A-Z\d])|_", " ", heading))
    keys = _key(_PADDING.sub("", words)) or re.sub(r"\d", "", _key(words)), _key(words)
    return any(key in names or (len(key) > 2 and key.removesuffix("s") in names) for key in keys)


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", fold(heading))


def _headed(row: Row, name: str) -> list[int]:
    return [column for column, cell in row.cells.items() if (_key(cell.text) or cell.text) == (_key(name) or name)]


def _position(name: str) -> int:
    """The column that "C" or "3" stands for. Zero for any other name."""
    if not re.fullmatch(r"[A-Za-z]{1,2}|[0-9]{1,4}", name):
        return 0
    if name.isdigit():
        return int(name)
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(name.upper())))
