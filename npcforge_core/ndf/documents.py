"""Reading JSON and JSONL files as people save them."""

import codecs
import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from npcforge_core.limits import FILE_BYTES
from npcforge_core.ndf.diagnostics import Place, Report

_STRING = r'"(?:[^"\\\n]|\\.)*"?'
_COMMENT = re.compile(rf"(?P<text>{_STRING})|//[^\n]*|/\*(?s:.*?)(?:\*/|(?P<unclosed>\Z))")
_ODD_SPACE = re.compile(rf"(?P<text>{_STRING})|[\xa0\u2000-\u200b\u202f\u3000\ufeff]")
_TRAILING_COMMA = re.compile(rf"(?P<text>{_STRING})|,(?=\s*(?:[\]}}]|\Z))")
_COMMENTED_LINES = re.compile(r"^[ \t]*/\*(?s:.*?)(?:\*/|(?P<unclosed>\Z))", re.MULTILINE)
_SPREAD_OUT = re.compile(r"\s*[\[{][ \t{]*\n")
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_WRAPPER = re.compile(r'\s*\{(?:\s*"[^"]*"\s*:\s*"[^"]*"\s*,)*\s*"intents"\s*:\s*\[')
_MENDS = {
    "Expecting ','": 'Add the missing comma, or write a quote inside text as \\".',
    "Expecting property name": "Put the key in straight double quotes.",
    "Expecting ':'": "Put a colon between the key and its value.",
    "Expecting value": "Put text in straight double quotes, and write true, false and null in lower case.",
    "Invalid \\": "Write a backslash as \\\\.",
    "Invalid control": "Close the quote, or write a line break as \\n and a tab as \\t.",
    "Unterminated string": "Close the quote.",
    "Extra data": "Put the entries in one [list], or name the file .jsonl and keep each on one line.",
}
_STRAY_MARKS = {"```": "Remove the ``` lines, which are Markdown.", "/*": "Close the comment with */."}


class Entry(NamedTuple):
    value: Any
    place: Place


def read_document(file: Path, report: Report) -> Entry | None:
    """Read a file that holds one value. An empty file is an empty object."""
    if (text := read_text(file, report)) is None:
        return None
    parsed = _parse(text, Place(file), report, empty={})
    return parsed and Entry(parsed[0], Place(file))


def read_entries(file: Path, report: Report) -> Iterator[Entry]:
    """Yield the top-level objects of a dataset file, each with its line."""
    if (text := read_text(file, report)) is None:
        return
    if not text.strip():
        report.warn(Place(file), "The file is empty.", "Write intents in it, or remove it.")
    elif file.suffix.lower() == ".jsonl" and not _SPREAD_OUT.match(text):
        if "*/" in text:
            text = _COMMENTED_LINES.sub(_blank, text)
        for number, line in enumerate(text.split("\n"), 1):
            if parsed := _parse(line, place := Place(file, number), report, empty=[]):
                yield from (Entry(value, place) for value in (parsed[0] if isinstance(parsed[0], list) else parsed[:1]))
    elif parsed := _parse(text, Place(file), report, empty=[]):
        yield from _items(*parsed, Place(file))


def _items(value: Any, text: str, place: Place) -> Iterator[Entry]:
    if isinstance(value, dict) and isinstance(value.get("intents"), list):
        opening = _WRAPPER.match(text)
        items, place, start = value["intents"], place.at("intents"), opening.end() if opening else None
    elif isinstance(value, list):
        items, start = value, text.index("[") + 1 if value else None
    else:
        yield Entry(value, place)
        return
    lines = _item_lines(text, start)
    for number, item in enumerate(items):
        yield Entry(item, place._replace(line=next(lines)).at(number))


def _item_lines(text: str, position: int | None) -> Iterator[int]:
    """Yield the line of each item of the array that begins at `position`, or zeros if that is not known."""
    decoder, line, counted = json.JSONDecoder(), 1, 0
    while position is not None:
        position = _BETWEEN_ITEMS.match(text, position).end()  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, position), position
        yield line
        position = decoder.raw_decode(text, position)[1]
    while True:
        yield 0


def read_text(file: Path, report: Report) -> str | None:
    """Read UTF-8, UTF-16 or Windows-1252, with every kind of line ending as a line feed."""
    try:
        if not file.is_file():
            report.error(Place(file), "This is not a regular file.", "Mend the link, or remove it.")
        elif file.stat().st_size > FILE_BYTES:
            report.error(Place(file), f"The file is past the limit of {FILE_BYTES >> 20} MB.", "Split it.")
        else:
            return _decode(file.read_bytes(), file, report).replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        report.error(Place(file), f"The file cannot be read: {error.strerror}.", "Check its permissions.")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        report.error(Place(file, line), "The file's encoding cannot be told.", "Save it as UTF-8.")
    return None


def _decode(content: bytes, file: Path, report: Report) -> str:
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        # UTF-8 with a few damaged bytes would read as Windows-1252 too, with every accent garbled.
        if content.startswith(codecs.BOM_UTF8) or not content.decode(errors="ignore").isascii():
            raise
    text = content.decode("cp1252")
    report.warn(Place(file), "The file is not UTF-8, so it is read as Windows-1252.", "Save it as UTF-8.")
    return text


def _parse(text: str, place: Place, report: Report, empty: Any) -> tuple[Any, str] | None:
    """Return the value, with `text` as strict JSON in which everything keeps its position."""

    def build_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(built := dict(pairs)) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            report.warn(place, f'One object has the key "{key}" twice; the last is used.', "Remove one.")
        return built

    def load(strict: str) -> tuple[Any, str]:
        if not strict.strip():
            return empty, strict
        value = json.loads(
            strict, object_pairs_hook=build_object, parse_constant=_finite, parse_float=_finite, parse_int=_whole
        )
        return value, strict

    try:
        try:
            return load(text)
        except json.JSONDecodeError:
            return load(without_trailing_commas(without_comments(text)))
    except json.JSONDecodeError as error:
        mend = next((mend for start, mend in _MENDS.items() if error.msg.startswith(start)), "Mend the syntax.")
        mend = next((own for start, own in _STRAY_MARKS.items() if text.startswith(start, error.pos)), mend)
        if error.pos >= len(text.rstrip()):
            mend = "The text ends early: close its brackets."
        problem = f"This is not JSON: {error.msg.removesuffix(' at')} at column {error.colno}."
        report.error(place._replace(line=place.line or error.lineno), problem, mend)
    except RecursionError:
        report.error(place, "Brackets are nested too deeply to read.", "Flatten them.")
    except ValueError:
        report.error(place, "A number is too large, or is NaN or Infinity.", "Put it in quotes.")
    return None


def without_comments(text: str) -> str:
    """They turn into spaces, as no-break spaces do, so that everything keeps its position."""
    return _ODD_SPACE.sub(_blank, _COMMENT.sub(_blank, text))


def without_trailing_commas(text: str) -> str:
    return _TRAILING_COMMA.sub(_blank, text)


def _finite(digits: str) -> float:
    if not math.isfinite(number := float(digits)):
        raise ValueError(digits)
    return number


def _whole(digits: str) -> int:
    _finite(digits)  # sums and comparisons make a float of it
    return int(digits)


def _blank(found: re.Match[str]) -> str:
    """Text stays, and so does a comment that is never closed, which would take the rest of the file with it."""
    return found[0] if found.lastgroup else re.sub(r"[^\n]", " ", found[0])
