"""Making up texts that an author's regex may accept. The caller checks them, so look-arounds are passed over."""

import re
import string
import warnings
from collections.abc import Iterator
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any
from zlib import crc32

_ALPHABET = "qzxk" + string.ascii_lowercase + "4213" + string.digits + "_-./:@=+" + string.punctuation
_ATTEMPTS = 12
_LONGEST = 500


def regex_examples(source: str) -> Iterator[str]:
    with warnings.catch_warnings(action="ignore"):  # `re` warns of syntax that it may one day read differently
        parsed = _parser.parse(source, re.IGNORECASE)
    for attempt in range(_ATTEMPTS):
        text = _Writer(attempt).write(parsed)
        # A regex is searched for, so `\.zip$` leaves the start of the word open.
        yield from (f"qzx{text}", text) if text.startswith(".") else (text, f"qzx{text}", f"{text}qzx")


class _Writer:
    def __init__(self, attempt: int) -> None:
        self._attempt = attempt
        self._steps = 0
        self._groups: dict[int, str] = {}

    def write(self, items: Any) -> str:
        return "".join(self._part(operation, operand) for operation, operand in items if self._steps < _LONGEST)

    def _part(self, operation: Any, operand: Any) -> str:
        self._steps += 1
        match str(operation):
            case "LITERAL":
                return chr(operand)
            case "IN" | "ANY" | "NOT_LITERAL":
                return self._character(operation, operand)
            case "BRANCH":
                return self.write(operand[1][self._draw(len(operand[1]))])
            case "SUBPATTERN":
                self._groups[operand[0]] = self.write(operand[3])
                return self._groups[operand[0]]
            case "ATOMIC_GROUP":
                return self.write(operand)
            case "GROUPREF":
                return self._groups.get(operand, "")
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                least, most, body = operand
                times = min(least + (2 * bool(least) + self._draw(3)), most, _LONGEST)
                return "".join(self.write(body) for _ in range(times))
        return ""

    def _character(self, operation: Any, operand: Any) -> str:
        test = _compiler.compile(_parser.SubPattern(_parser.State(), [(operation, operand)]), re.IGNORECASE)
        named = [part for kind, part in operand if str(kind) in ("LITERAL", "RANGE")] if type(operand) is list else []
        fitting = test.findall(_ALPHABET + "".join(chr(part if type(part) is int else part[0]) for part in named))
        return fitting[self._draw(min(len(fitting), 4))] if fitting else ""

    def _draw(self, options: int) -> int:
        """The first attempt takes each first option."""
        return self._attempt and (crc32(f"{self._attempt} {self._steps}".encode()) >> 8) % options
