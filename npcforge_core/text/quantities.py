"""Numbers, sizes and durations, in digits or in words."""

import math
import re
from collections.abc import Callable, Iterator, Mapping

from npcforge_core.text.language import Role
from npcforge_core.text.utterance import Utterance

_LEADING_NUMBER = re.compile(r"[\d.]+")
_LONGEST_AMOUNT = 18  # digits; more would not survive the arithmetic on units


def numbers_at(utterance: Utterance, start: int) -> Iterator[tuple[int, str]]:
    """Yield the end and the digits of a number that begins at token `start`."""
    if utterance.shapes[start] == "number":
        if (digits := utterance.tokens[start].key).isascii():
            yield start + 1, digits.replace(",", "")
    elif spelt := _spelt_number(utterance, start):
        yield spelt[0], str(spelt[1])


def _spelt_number(utterance: Utterance, start: int) -> tuple[int, int] | None:
    """Read as far as the words make one number: "two hundred and five" is 205, but "two five" stops at 2."""
    known = utterance.language.numbers
    total, group, room, last_scale = 0, 0, math.inf, math.inf
    found = None
    for position in range(start, min(start + 16, len(utterance.tokens))):
        parts = utterance.tokens[position].key.split("-")
        if found and room >= 100 and position == found[0] and utterance.language.directions.get(parts[0]) == "and":
            continue
        for value in map(known.get, parts):
            if value is None or utterance.tokens[position].quoted:
                return found
            if value == 100 and group < 100:
                group, room = (group or 1) * 100, 100
            elif 100 < value < last_scale and value % 1000 == 0:
                total, group, room, last_scale = total + (group or 1) * value, 0, 1000, value
            elif value < min(room, 100):
                group, room = group + value, 10 if value >= 10 and value % 10 == 0 else 0
            else:
                return found
        found = position + 1, total + group
    return found


def amounts_at(utterance: Utterance, start: int, units: Mapping[str, float]) -> Iterator[tuple[int, str]]:
    """Yield the end and the total of "10MB", "two weeks", "an hour" or "1 hour 30 minutes", in the base unit."""
    total = 0.0
    while start < len(utterance.tokens) and (term := _term_at(utterance, start, units)):
        start, total = term[0], total + term[1]
        yield start, _plain(total)
        if utterance.language.directions.get(utterance.key(start, start + 1)) == "and":
            start += 1


def _term_at(utterance: Utterance, start: int, units: Mapping[str, float]) -> tuple[int, float] | None:
    key = utterance.tokens[start].key
    if utterance.shapes[start] == "quantity" and (digits := _LEADING_NUMBER.match(key)):
        unit = units.get(key[digits.end() :])
        return (start + 1, float(digits.group()) * unit) if unit and digits.end() <= _LONGEST_AMOUNT else None
    is_article = utterance.language.directions.get(key) == "one" and utterance.roles[start] & Role.STOP_WORDS
    for end, count in [(start + 1, "1")] if is_article else numbers_at(utterance, start):
        for length in (2, 1):  # a Chinese unit is two tokens
            unit = units.get(utterance.key(end, end + length)) if end + length <= len(utterance.tokens) else None
            if unit and len(count) <= _LONGEST_AMOUNT and not count.startswith("-"):
                return end + length, float(count) * unit
    return None


def _plain(number: float) -> str:
    return f"{number:.6f}".rstrip("0").rstrip(".")


def _short_size(size: float) -> str:
    for suffix, unit in (("G", 1024**3), ("M", 1024**2)):
        if size and size % unit == 0:
            return f"{size // unit:.0f}{suffix}"
    return f"{math.ceil(size / 1024)}k"


def _whole(unit: float) -> Callable[[float], str]:
    return lambda seconds: str(math.ceil(round(seconds / unit, 6)))


FORMATS: Mapping[str, Callable[[float], str]] = {
    "short": _short_size,
    "milliseconds": _whole(0.001),
    "minutes": _whole(60),
    "hours": _whole(3600),
    "days": _whole(86400),
}
"""How `<||size:short||>` and `<||age:days||>` write bytes and seconds. All round up to whole numbers."""


def formatted(value: str, format_name: str) -> str:
    try:
        return FORMATS[format_name](float(value))
    except (KeyError, ValueError, OverflowError):
        return value
