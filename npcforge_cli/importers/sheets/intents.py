"""From sheets to intents: the rows that share an id or an answer are one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from npcforge_cli.importers.earlier import EarlierImport
from npcforge_cli.importers.files import Kind
from npcforge_cli.importers.model import (
    Example,
    NewIntent,
    NewNpc,
    Remarks,
    SourceError,
    Spot,
    free_id,
    literal,
    numbered,
    quoted,
)
from npcforge_cli.importers.sheets.columns import (
    Layout,
    SheetOptions,
    find_header,
    is_header,
    names_a_role,
    without_header,
)
from npcforge_cli.importers.sheets.delimited import read_delimited
from npcforge_cli.importers.sheets.rows import Pair, read_pairs
from npcforge_cli.importers.sheets.table import Table, letter_of
from npcforge_core.text.tokens import input_key

_UNNAMED_SHEET = re.compile(r"(?:sheet|tabelle|feuil|hoja|foglio|blad)\s*\d*", re.IGNORECASE)
_YES_OR_NO = re.compile(r"(?:yes|no)[.!]?", re.IGNORECASE)  # questions that share it have nothing else in common


def add_sheets(
    npc: NewNpc, files: Mapping[Path, Kind], options: SheetOptions, earlier: EarlierImport, remarks: Remarks
) -> None:
    pairs = [pair for file, kind in files.items() for pair in _pairs(file, kind, options, remarks)]
    groups = _groups(list(_without_contradictions(pairs, remarks)))
    taken = {intent.id for intent in npc.intents}
    reserved = taken | {pair.id for pair in pairs}
    intents = [intent for group in groups if (intent := _intent(group, remarks))]
    earlier.lend_ids([intent for intent in intents if not intent.id], reserved)
    reserved |= earlier.ids
    for intent in intents:
        intent.id = numbered(intent.id, taken) if intent.id else free_id(intent.examples[0].text, reserved)
        taken.add(intent.id)
        reserved.add(intent.id)
    npc.intents += intents


def _pairs(file: Path, kind: Kind, options: SheetOptions, remarks: Remarks) -> Iterator[Pair]:
    if kind == "workbook":
        from npcforge_cli.importers.sheets.workbook import read_workbook

        tables = read_workbook(file, options.sheets, remarks)
    else:
        tables = [read_delimited(file, lambda row: is_header(row, options), remarks)]
    if not (tables := [table for table in tables if table.rows]):
        raise SourceError(Spot(file), "The file is empty. Write a question and its answer in each row.")
    laid_out = list(_layouts(tables, options, remarks))
    for table, layout in laid_out:
        topic = table.spot.sheet.strip() if laid_out[1:] and not _UNNAMED_SHEET.fullmatch(table.spot.sheet) else ""
        for pair in read_pairs(table, layout, options, remarks):
            yield pair._replace(category=pair.category or topic)


def _layouts(tables: Sequence[Table], options: SheetOptions, remarks: Remarks) -> Iterator[tuple[Table, Layout]]:
    named = {name.casefold() for names in options.named.values() for name in names}
    layouts = [find_header(table, options) for table in tables]
    for table, layout in zip(tables, layouts, strict=True):
        if layout and layout.header:
            yield table, layout
            headings = [layout.header.text(layout.columns[role][0]) for role in ("question", "answer")]
            if not any(names_a_role(each) or each.casefold() in named for each in headings):
                guess = f"{' and '.join(map(quoted, headings))} are read as headings."
                remarks.note(table.at(layout.header), f"{guess} If they are not, add --no-header.")
        elif any(layouts) and not options.sheets:  # such as a sheet of instructions
            mend = "To import it, add a header with Question and Answer."
            remarks.leave_out(table.spot, f"Unlike the others, this sheet has no header. {mend}")
        else:
            yield table, (layout := without_header(table, options))
            if not options.no_header:
                question, answer = (letter_of(layout.columns[role][0]) for role in ("question", "answer"))
                guess = (
                    f"No header is found, so every row is read: questions in column {question}, answers in {answer}."
                )
                remarks.note(table.spot, f"{guess} If there is one, name its columns with --question and --answer.")


def _without_contradictions(pairs: Sequence[Pair], remarks: Remarks) -> Iterator[Pair]:
    """A question keeps its first answer. Choosing between the two by chance would be wrong half of the time."""
    first: dict[str, Pair] = {}
    for pair in pairs:
        kept = []
        for question in pair.questions:
            earlier = first.setdefault(input_key(question), pair) if pair.answers else pair
            if earlier.answers == pair.answers or (pair.id and pair.id == earlier.id):
                kept.append(question)
            else:
                problem = f"{quoted(question)} already has another answer in {earlier.spot.seen_from(pair.spot)}"
                remarks.leave_out(pair.spot, f"{problem}, so it does not get {quoted(pair.answers[0])}. Reword one.")
        if kept or not pair.questions or pair.id:
            yield pair._replace(questions=kept)


def _groups(pairs: Sequence[Pair]) -> list[list[Pair]]:
    ids = {pair.answers: pair.id for pair in reversed(pairs) if pair.id and pair.answers}
    groups: dict[object, list[Pair]] = {}
    for pair in pairs:
        shared = () if all(map(_YES_OR_NO.fullmatch, pair.answers)) else pair.answers
        groups.setdefault(pair.id or ids.get(shared) or shared or pair.spot, []).append(pair)
    return list(groups.values())


def _unanswered(pair: Pair) -> str:
    problem = f"{quoted(pair.questions[0])} has no answer{f' but {quoted(pair.placeholder)}' * bool(pair.placeholder)}."
    if pair.placeholder and not pair.points_up:
        return problem
    return f"{problem} If it shares the answer above it, use --fill-down."


def _intent(group: Sequence[Pair], remarks: Remarks) -> NewIntent | None:
    examples = [Example(question, pair.spot) for pair in group for question in pair.questions]
    answers = list(dict.fromkeys(answer for pair in group for answer in pair.answers))
    if not examples or not answers:
        for pair in group:
            if pair.questions:
                remarks.leave_out(pair.spot, _unanswered(pair))
            elif pair.answers:
                remarks.leave_out(pair.spot, f"The answer {quoted(pair.answers[0])} has no question.")
        return None
    if len({pair.answers for pair in group if pair.answers}) > 1:
        problem = f"The rows of {quoted(group[0].id)} have {len(answers)} answers, of which any may be given."
        remarks.note(group[0].spot, f"{problem} If they do not mean the same, give each an id of its own.")
    category = next((pair.category for pair in group if pair.category), "")
    for pair in (pair for pair in group if pair.category not in ("", category)):
        problem = f"The category {quoted(pair.category)}: the row joins an intent that is in {quoted(category)}."
        remarks.leave_out(pair.spot, problem)
    own_id = next((pair.id for pair in group if pair.id), "")
    return NewIntent(own_id, group[0].spot, examples, list(map(literal, answers)), category)
