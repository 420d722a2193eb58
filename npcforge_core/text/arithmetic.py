"""Sums as people type or say them, rewritten for a calculator."""

import re
from collections.abc import Iterator

from npcforge_core.text.quantities import numbers_at
from npcforge_core.text.utterance import Utterance

_MOST_TOKENS = 48
_LONGEST_OPERATOR = 5  # words
_SYMBOLS = re.compile(r"[-+*/^().,\dx×÷]{1,80}", re.ASCII)
_TERM = r"[-(]*+(?:\d++(?:\.\d++)?|\.\d++)\)*+"
_SUM = re.compile(rf"{_TERM}(?:[-+*/^]{_TERM})+", re.ASCII)
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4}")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_PLAIN = str.maketrans("x×÷", "**/")


def sums_at(utterance: Utterance, start: int) -> Iterator[tuple[int, str]]:
    """Yield the end and the text of each sum that begins at token `start`. It holds only digits and operators."""
    position, parts = start, ["(" * utterance.gap_before(start).count("(")]
    while position < min(len(utterance.tokens), start + _MOST_TOKENS) and (step := _step(utterance, position)):
        position, part = step
        between = utterance.gap_before(position)  # tokens lose the brackets around them
        parts += [part, ")" * between.count(")")]
        if _is_a_sum(written := " ".join(filter(None, parts))):
            yield position, written.replace("( ", "(").replace(" )", ")")
        parts.append("(" * between.count("("))


def _step(utterance: Utterance, position: int) -> tuple[int, str] | None:
    key = utterance.tokens[position].key
    longest = _LONGEST_OPERATOR if key.partition(" ")[0] in utterance.language.operator_openings else 0
    for end in range(min(position + longest, len(utterance.tokens)), position, -1):
        if operator := utterance.language.operators.get(utterance.key(position, end)):
            return end, operator
    if numbers := list(numbers_at(utterance, position)):
        return None if key.endswith("%") else numbers[-1]
    if _SYMBOLS.fullmatch(squeezed := key.replace(" ", "")) and not _DATE.search(squeezed):
        return position + 1, _THOUSANDS.sub("", key).replace("**", "^").translate(_PLAIN)
    return None


def _is_a_sum(written: str) -> bool:
    has_two_numbers_in_a_row = re.search(r"[\d.] +[\d.]", written)
    is_balanced = written.count("(") == written.count(")")
    return is_balanced and not has_two_numbers_in_a_row and bool(_SUM.fullmatch(written.replace(" ", "")))
