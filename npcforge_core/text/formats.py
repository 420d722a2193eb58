"""The ways to write a value, as in `<||size:short||>`. An `if` can test one too: `<||if age:whole_days||>`."""

import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress

SEPARATOR = "\0"
"""Between the values of a slot that takes many. No value can hold it."""
FOR_SED = ("regex", "replacement")
"""These leave nothing in a value that sed would act on."""
WORDS = "words"

_JOIN = "join "
_DAY = 86400


def _short_size(text: str) -> str:
    size = float(text)
    for suffix, unit in (("G", 1024**3), ("M", 1024**2)):
        if size and size % unit == 0:
            return f"{size // unit:.0f}{suffix}"
    return f"{math.ceil(size / 1024)}k"


def _find_size(text: str) -> str:
    return f"{text}c" if float(text) % 1024 or not float(text) else _short_size(text)


def _whole(unit: float) -> Callable[[str], str]:
    return lambda seconds: str(math.ceil(round(float(seconds) / unit, 6)))


def _escaped(specials: str) -> Callable[[str], str]:
    return lambda text: re.sub(f"[{re.escape(specials)}]", r"\\\g<0>", text).replace("\n", "\\n")


def _name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def _words(command: str) -> str:
    """A program and its arguments, or nothing if it needs a shell, as a pipe or a wildcard does."""
    return SEPARATOR.join(command.split()) if re.fullmatch(r"[\w./][\w./+-]*( +[\w./:=@%+,-]+)*", command) else ""


FORMATS: Mapping[str, Callable[[str], str]] = {
    "short": _short_size,
    "find": _find_size,
    "milliseconds": _whole(0.001),
    "minutes": _whole(60),
    "hours": _whole(3600),
    "days": _whole(_DAY),
    "whole_days": lambda seconds: "" if float(seconds) % _DAY else _whole(_DAY)(seconds),
    "digits": lambda text: re.sub(r"(?<=\d)[^\d.].*", "", text),
    "name": _name,
    "stem": lambda path: re.sub(r"(?<=[^/.])(\.tar)?\.\w+$", "", path.rstrip("/")),
    "extension": lambda text: text if "*" in text else f"*.{text.lstrip('.')}",
    "lower": str.lower,
    "upper": str.upper,
    "regex": _escaped("\\/.*[]^$"),
    "replacement": _escaped("\\/&"),
    WORDS: _words,
    "several": lambda values: "yes" if SEPARATOR in values else "",
}


def is_a_format(names: str) -> bool:
    return all(name in FORMATS for name in _chain(names))


def formatted(value: str, names: str) -> str:
    """`names` may be several formats, as in "name:stem"."""
    with suppress(KeyError, ValueError, OverflowError):
        for name in _chain(names) if value else ():
            value = FORMATS[name](value)
    return value


def joint(names: str) -> str:
    """What `<||kinds:join -o -name||>` puts between the values."""
    return names.partition(_JOIN)[2]


def _chain(names: str) -> list[str]:
    return list(filter(None, names.partition(_JOIN)[0].split(":")))
