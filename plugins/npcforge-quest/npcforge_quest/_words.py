"""Finding phrases in text. play.js does the same, so both keep to what the two languages agree on."""

import json
import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

ENGLISH: dict[str, Any] = json.loads(files(__package__).joinpath("english.json").read_bytes())

_GAP = "(?: [^ ]+){0,4} "
_UNSPACED_FROM = "\u2e80"  # Chinese and Japanese have no spaces to find a word by


def plain(text: str) -> str:
    """Lower-case words with one space between them, without accents or apostrophes."""
    letters = (each for each in unicodedata.normalize("NFKD", text) if unicodedata.category(each) not in ("Mn", "Cf"))
    return " ".join(re.findall(r"[^\W_]+", re.sub("['’]", "", "".join(letters).lower())))


def mentions(text: str, phrases: Iterable[str]) -> bool:
    """A plural or a possessive counts too."""
    padded = f" {plain(text)} "
    wanted = filter(None, map(plain, phrases))
    return any(f" {it} " in padded or f" {it}s " in padded or (it >= _UNSPACED_FROM and it in padded) for it in wanted)


@cache
def expression(kind: str) -> str:
    return f"(?:^| )(?:{'|'.join(ENGLISH[kind]).replace('_', _GAP)})(?: |$)"


def is_of_kind(text: str, kind: str) -> bool:
    return re.search(expression(kind), plain(text)) is not None
