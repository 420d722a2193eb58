"""The four checks of a line that a model has written. Each returns what is wrong with it, or nothing."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from npcforge_quest._words import ENGLISH, is_of_kind, mentions, plain, words_of_substance

_COMMON, _NUMBERS = (frozenset(ENGLISH[key].split()) for key in ("common", "numbers"))
_STEM_LETTERS = 5
_SHORTEST_SPELLED = 4
_TELLING_WORDS = 2
_SPARE_CHARACTERS, _SPARE_WORDS = 120, 6
_WITHIN_A_SENTENCE = re.compile(r"(?<=[^\W_])[,;:]? +([^\W\d_]+)")


class Line(NamedTuple):
    """A tool that replaces a check takes any of these as its arguments."""

    line: str
    authored: str
    """The line that the model was asked to put in its own words."""
    hint: str
    """The end of that, if it steers the player back."""
    known: Sequence[str]
    """The persona, and the texts of the unlocked facts."""
    locked: Sequence[str]
    """The texts of the others."""
    telltales: Sequence[str]
    """Of those."""
    essentials: Sequence[str]
    """The values, and the telltales of unlocked facts, that the authored line has."""


def reveals(it: Line) -> str:
    spelled = [r"\b" + " ?".join(plain(word).replace(" ", "")) + r"s?\b" for word in it.telltales if plain(word)]
    backwards = [word[::-1] for word in it.telltales if len(word) >= _SHORTEST_SPELLED]
    new = _stems(it.line) - _stems(it.authored, *it.known)
    is_paraphrased = any(len(new & _stems(fact)) >= _TELLING_WORDS for fact in it.locked)
    is_named = any(re.search(pattern, plain(it.line)) for pattern in spelled)
    return "It has a secret." if is_named or is_paraphrased or mentions(it.line, [*it.telltales, *backwards]) else ""


def invents(it: Line) -> str:
    given = set(plain(" ".join([it.authored, *it.known])).split()) | _COMMON
    names = [word for word in _WITHIN_A_SENTENCE.findall(it.line) if word[0].isupper()]
    for word in (word for word in (*names, *_numbers(it.line)) if given.isdisjoint([plain(word), f"{plain(word)}s"])):
        return f'It makes up "{word}".'
    is_long = len(it.line) > 2 * len(it.authored) + _SPARE_CHARACTERS
    is_embroidered = len(_stems(it.line) - _stems(it.authored, *it.known)) > _SPARE_WORDS + len(_stems(it.authored)) / 2
    return "It adds things of its own." if is_long or is_embroidered else ""


def breaks_character(it: Line) -> str:
    is_out = is_of_kind(it.line, "out of character") and not is_of_kind(it.authored, "out of character")
    has_markup = any(mark in it.line and mark not in it.authored for mark in ("```", "http", "<|", "{", "\n#", "\n-"))
    return "It is not something that the character would say aloud." if is_out or has_markup else ""


def strays(it: Line) -> str:
    for phrase in (phrase for phrase in (*it.essentials, *_numbers(it.authored)) if not mentions(it.line, [phrase])):
        return f'It leaves out "{phrase}".'
    said = _stems(it.line)
    if (hint := _stems(it.hint)) and not said & hint:
        return "It does not lead the player back."
    return "It drops the point of the line." if 3 * len(said & _stems(it.authored)) < len(_stems(it.authored)) else ""


CHECKS: Mapping[str, Callable[[Line], str]] = {
    check.__name__: check for check in (reveals, invents, breaks_character, strays)
}


def _numbers(text: str) -> list[str]:
    return [word for word in plain(text).split() if word in _NUMBERS or word[0].isdigit()]


def _stems(*texts: str) -> set[str]:
    return {word.removesuffix("s")[:_STEM_LETTERS] for word in words_of_substance(" ".join(texts))}
