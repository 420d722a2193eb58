"""Numbers, sizes and durations, in digits or in words."""

import math
import re
from collections.abc import Iterator, Mapping

from npcforge_core.text.utterance import Utterance

# "1,200" has a separator and "21,5" a decimal comma, whatever the language. Currency, "%" and "°" are left out.
_DIGITS = re.compile(
    r"(?P<sign>[-+]?)[$€£¥#]?(?:(?P<grouped>\d{1,3}(?:,\d{3})+(?:\.\d+)?)|(?P<plain>\d+(?:\.\d+|,\d\d?)?|\.\d+))[%°€]?",
    re.ASCII,
)
_ATTACHED_UNIT = re.compile(r"(\d{1,15}(?:\.\d{1,9})?)-?([^\W\d]+)")
_LONGEST_AMOUNT = 18  # digits; more would not survive the arithmetic on units
_MOST_TERMS = 4
_MOST_NUMBER_WORDS = 16


def numbers_at(utterance: Utterance, start: int) -> Iterator[tuple[int, str]]:
    """Yield the end and the digits of each number that begins at token `start`, the longest last."""
    if utterance.direction(start) == "minus" and start + 1 < len(utterance.tokens):
        yield from ((end, f"-{digits}") for end, digits in _unsigned(utterance, start + 1) if digits[0].isdigit())
    else:
        yield from _unsigned(utterance, start)


def _unsigned(utterance: Utterance, start: int) -> Iterator[tuple[int, str]]:
    token = utterance.tokens[start]
    if token.quoted or (token.key.isalpha() and token.key not in utterance.language.numbers):
        return
    if found := _DIGITS.fullmatch(token.key):
        digits = found["grouped"].replace(",", "") if found["grouped"] else found["plain"].replace(",", ".")
        digits = found["sign"] + "0" * digits.startswith(".") + digits
        scale = utterance.language.numbers.get(utterance.key(start + 1, start + 2), 0)
        is_scaled = scale >= 100 and scale % 100 == 0 and len(digits) <= _LONGEST_AMOUNT
        yield (start + 2, _plain(float(digits) * scale)) if is_scaled else (start + 1, digits)
    else:
        yield from ((end, str(number)) for end, number in _spelt_numbers(utterance, start))


def _spelt_numbers(utterance: Utterance, start: int) -> Iterator[tuple[int, int]]:
    """Read as far as the words make one number. "twenty and five" may be one or two, so it yields both."""
    spelling, end = _Spelling(), start
    for position in range(start, min(start + _MOST_NUMBER_WORDS, len(utterance.tokens))):
        token = utterance.tokens[position]
        if end == position > start and utterance.direction(position) == "and":
            yield end, spelling.value
            continue
        is_attached = position > start and utterance.tokens[position - 1].end == token.start
        values = [utterance.language.numbers.get(part) for part in token.key.split("-")]
        before = spelling.value
        if token.quoted or not all(value is not None and spelling.take(value, is_attached) for value in values):
            if end == position > start:
                yield end, before
            return
        end = position + 1
    yield end, spelling.value


class _Spelling:
    def __init__(self) -> None:
        self._total = self._group = 0
        self._room = self._last_scale = math.inf

    @property
    def value(self) -> int:
        return self._total + self._group

    def take(self, word: int, is_attached: bool) -> bool:
        """Add the next word, unless it starts another number, as the "five" of "two five" does."""
        if word == 10 and is_attached and self._group % 10:  # 二十 is two tens
            self._group, self._room = self._group + self._group % 10 * 9, 10
        elif word == 100 and self._group < 100:
            self._group, self._room = (self._group or 1) * 100, 100
        elif 100 < word < self._last_scale and word % 1000 == 0:
            self._total += (self._group or 1) * word
            self._group, self._room, self._last_scale = 0, 1000, word
        elif word < min(self._room, 100):
            self._group, self._room = self._group + word, 10 if word >= 10 and word % 10 == 0 else 0
        else:
            return False
        return True


def amounts_at(utterance: Utterance, start: int, units: Mapping[str, float]) -> Iterator[tuple[int, str]]:
    """Yield the end and the total of "10MB", "half an hour" or "1 hour and 30 minutes", in the base unit."""
    total = 0.0
    for _ in range(_MOST_TERMS):
        if start >= len(utterance.tokens) or not (term := _term_at(utterance, start, units)):
            return
        start, amount, unit = term
        total += amount
        if _is_and_a_half(utterance, start):
            start, total = start + 3, total + unit / 2
        yield start, _plain(total)
        start += utterance.direction(start) == "and"


def _term_at(utterance: Utterance, start: int, units: Mapping[str, float]) -> tuple[int, float, float] | None:
    """Return the end, the amount and the unit."""
    key = utterance.tokens[start].key
    if key[:1].isdigit() and not _ATTACHED_UNIT.sub("", key):
        terms = [(float(count), units.get(unit, 0)) for count, unit in _ATTACHED_UNIT.findall(key)]
        return (start + 1, sum(count * unit for count, unit in terms), 0) if all(unit for _, unit in terms) else None
    for end, count in _counts(utterance, start):
        if _is_and_a_half(utterance, end) and count.isdigit():
            end, count = end + 3, f"{count}.5"
        for length in (2, 1):  # a Chinese unit is two tokens
            unit = units.get(utterance.key(end, end + length)) if end + length <= len(utterance.tokens) else None
            if unit and len(count) <= _LONGEST_AMOUNT and not count.startswith("-"):
                return end + length, float(count) * unit, unit
    return None


def _counts(utterance: Utterance, start: int) -> Iterator[tuple[int, str]]:
    """Before a unit, the "an" of "an hour" and the "half an" of "half an hour" are numbers too."""
    if utterance.direction(start) == "one":
        yield start + 1, "1"
    elif utterance.direction(start) == "half":
        yield start + (2 if utterance.direction(start + 1) == "one" else 1), "0.5"
    else:
        yield from _unsigned(utterance, start)


def _is_and_a_half(utterance: Utterance, start: int) -> bool:
    return [utterance.direction(start + step) for step in range(3)] == ["and", "one", "half"]


def _plain(number: float) -> str:
    return f"{number:.6f}".rstrip("0").rstrip(".")
