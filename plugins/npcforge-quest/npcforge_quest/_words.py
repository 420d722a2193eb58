"""Finding phrases in text. play.js does the same, so both keep to what the two languages agree on."""

import json
import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

ENGLISH: dict[str, Any] = json.loads(files(__package__).joinpath("english.json").read_bytes())

_COMMON = frozenset(ENGLISH["common"].split())
_ENDINGS = ("", "s", "ed", "ing")
_GAP = "(?: [^ ]+){0,4} "
_UNSPACED_FROM = "\u2e80"  # Chinese and Japanese have no spaces to find a word by


def plain(text: str) -> str:
    """Lower-case words with one space between them, without accents or apostrophes."""
    letters = (each for each in unicodedata.normalize("NFKD", text) if unicodedata.category(each) not in ("Mn", "Cf"))
    return " ".join(re.findall(r"[^\W_]+", re.sub("['’]", "", "".join(letters).lower())))


def mentions(text: str, phrases: Iterable[str]) -> bool:
    """A plural, a possessive and the like count too."""
    padded, wanted = f" {plain(text)} ", list(filter(None, map(plain, phrases)))
    is_unspaced = any(it >= _UNSPACED_FROM and it in padded for it in wanted)
    return is_unspaced or any(f" {it}{ending} " in padded for it in wanted for ending in _ENDINGS)


def words_of_substance(text: str) -> list[str]:
    return [word for word in plain(text).split() if word not in _COMMON]


@cache
def expression(kind: str) -> str:
    return f"(?:^| )(?:{'|'.join(ENGLISH[kind]).replace('_', _GAP)})(?: |$)"


def is_of_kind(text: str, kind: str) -> bool:
    return re.search(expression(kind), plain(text)) is not None
