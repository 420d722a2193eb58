"""The kinds of value that a slot can take, built in or defined by an author."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from npcforge_core.limits import Budget
from npcforge_core.text.arithmetic import sums_at
from npcforge_core.text.language import Language
from npcforge_core.text.quantities import amounts_at, numbers_at
from npcforge_core.text.shapes import WORD, shape_of
from npcforge_core.text.tokens import Token, phrase_key
from npcforge_core.text.utterance import NEVER_A_VALUE, Utterance

_LONGEST_UNSPACED_NAME = 20
_NONSENSE = ("qzxjwvk", "qzx", "q")
_listed_key = lru_cache(4096)(phrase_key)  # many slots share one list of values


class Found(NamedTuple):
    """A value that begins at some token."""

    end: int
    value: str
    evident: bool
    """Whether its looks show that it is a value of this type, as "a.txt" does and "docker" does not."""


_Finder = Callable[[Utterance, int], Iterable[Found]]


class SlotType(NamedTuple):
    find: _Finder
    family: str
    """Types of one family can stand in for each other, in an example or behind a pronoun."""
    shell: Literal["text", "path", "glob"] = "text"
    inert: bool = False
    """Whether no value of this type can be code."""
    free: bool = False
    """Whether it also takes any run of words."""
    short: bool = False
    """Whether that run is a few words within one clause."""


def _one_token(evident: str, possible: str = "", valid: Callable[[str], object] = bool) -> _Finder:
    """Take a token by its shape. A quoted token is `valid` or not like any other."""
    evident_shapes = evident.split()
    shapes = evident_shapes + possible.split()

    def find(utterance: Utterance, start: int) -> Iterable[Found]:
        token, shape = utterance.tokens[start], utterance.shapes[start]
        if token.quoted and "quoted" not in shapes:
            shape = shape_of(Token(token.text, token.key, token.start, token.end))
        if shape in shapes and valid(token.text) and (shape != WORD or _could_be_value(utterance, start)):
            return [Found(start + 1, token.text, token.quoted or shape in evident_shapes)]
        return ()

    return find


def _could_be_value(utterance: Utterance, position: int) -> bool:
    """A word such as "the" or "please" is a value only when it is announced: "a file called please"."""
    if not utterance.roles[position] & NEVER_A_VALUE:
        return True
    return utterance.direction(position - 1) == "name" and position == len(utterance.tokens) - 1


def _path(utterance: Utterance, start: int) -> Iterator[Found]:
    yield from _PATH_TOKEN(utterance, start)
    # In Chinese and Japanese a name is several tokens with no space between them, up to its extension.
    tokens, after = utterance.tokens, utterance.tokens[start].end
    if tokens[start].key.isascii() or "." not in utterance.text[after : after + _LONGEST_UNSPACED_NAME]:
        return
    for end in range(start + 1, min(start + _LONGEST_UNSPACED_NAME, len(tokens))):
        if tokens[end].start != tokens[end - 1].end or tokens[start].quoted or utterance.roles[start]:
            return
        if tokens[end].key.startswith("."):
            yield Found(end + 1, utterance.source(start, end + 1), True)
            return


def _word(utterance: Utterance, start: int) -> Iterator[Found]:
    for found in _WORD_TOKEN(utterance, start):
        yield found if found.evident else found._replace(value=utterance.language.possessor(found.value) or found.value)


def _number(valid: Callable[[str], object] = bool) -> _Finder:
    return lambda utterance, start: (Found(*found, True) for found in numbers_at(utterance, start) if valid(found[1]))


def _size(utterance: Utterance, start: int) -> Iterator[Found]:
    for end, size in amounts_at(utterance, start, utterance.language.size_units):
        yield Found(end, size.partition(".")[0], True)


def _duration(utterance: Utterance, start: int) -> Iterator[Found]:
    return (Found(*found, True) for found in amounts_at(utterance, start, utterance.language.time_units))


def _sum(utterance: Utterance, start: int) -> Iterator[Found]:
    return (Found(*found, True) for found in sums_at(utterance, start))


def _letter(utterance: Utterance, start: int) -> Iterator[Found]:
    if len(text := utterance.tokens[start].text) == 1 and text.isalpha():
        yield Found(start + 1, text, utterance.tokens[start].quoted)


def _is_ip(text: str) -> bool:
    import ipaddress

    try:
        return ipaddress.ip_address(text) is not None
    except ValueError:
        return False


def _is_host(text: str) -> bool:
    return _is_ip(text) if ":" in text else re.fullmatch(r"\w[\w.-]{0,252}", text) is not None


def _is_address(text: str) -> bool:
    return re.match(r"\w[\w+.-]*://|\w[\w-]*\.\w", text) is not None


def _is_port(digits: str) -> bool:
    return digits.isdigit() and len(digits) <= 5 and int(digits) <= 65535


_ANY_SHAPE = f"{WORD} number quantity email ip host option glob path"
_PATH_TOKEN = _one_token("path quoted", _ANY_SHAPE)
_WORD_TOKEN = _one_token("quoted", f"{WORD} number quantity email ip host path url")
_PATH = SlotType(_path, "path", "path")
_QUOTED = SlotType(_one_token("quoted", valid=lambda text: True), "text")
_IP = SlotType(_one_token("ip", valid=_is_ip), "host", inert=True)

BUILT_IN: Mapping[str, SlotType] = {
    "text": _QUOTED._replace(free=True),
    "term": _QUOTED._replace(free=True, short=True),
    "command": _QUOTED._replace(free=True),
    "quoted": _QUOTED,
    "word": SlotType(_word, "word"),
    "letter": SlotType(_letter, "word"),
    "path": _PATH,
    "file": _PATH,
    "directory": _PATH,
    "glob": SlotType(_one_token("glob path quoted", _ANY_SHAPE), "path", "glob"),
    "pattern": SlotType(_one_token("glob path quoted", _ANY_SHAPE), "path"),
    "sum": SlotType(_sum, "sum", inert=True),
    "number": SlotType(_number(), "number", inert=True),
    "integer": SlotType(_number(str.isdigit), "number", inert=True),
    "port": SlotType(_number(_is_port), "number", inert=True),
    "size": SlotType(_size, "size", inert=True),
    "duration": SlotType(_duration, "duration", inert=True),
    "url": SlotType(_one_token("url host", "path ip", _is_address), "url"),
    "host": SlotType(_one_token("host ip", f"{WORD} path", _is_host), "host"),
    "ip": _IP,
    "email": SlotType(_one_token("email"), "email"),
    # The names that NDF 0.0 datasets use.
    "string": _QUOTED._replace(free=True),
    "filename": _PATH,
    "filesize": SlotType(_one_token("quantity number"), "size"),
    "ip_address": _IP,
}


def _regex_type(name: str, source: str) -> SlotType:
    """As in NDF 0.0: a case-insensitive search in one token, which is then taken whole."""
    from npcforge_core.text.bounded_regex import BoundedRegex

    regex = BoundedRegex(source)
    namesake = BUILT_IN.get(name, SlotType(lambda *_: (), name))
    # "sword|axe" knows its values when it sees them; "^\\w+$" takes any word.
    is_selective = not any(regex.search(word, Budget()) for word in _NONSENSE)

    def find(utterance: Utterance, start: int) -> Iterable[Found]:
        token = utterance.tokens[start]
        # Quotes say "this is the name", whatever the regex thinks of spaces.
        is_quoted_path = token.quoted and token.text and namesake.shell != "text"
        could_fit = is_selective or name == "letter" or _could_be_value(utterance, start)
        if is_quoted_path or (could_fit and regex.search(token.text, utterance.budget)):
            return [Found(start + 1, token.text, is_selective or utterance.shapes[start] != WORD)]
        return ()

    return SlotType(find, namesake.family, namesake.shell, inert=regex.admits_only_numbers())


def listed_type(
    name: str, values: Mapping[str, str], language: Language, otherwise: SlotType | None = None
) -> SlotType:
    """Take the listed phrases, each standing for its value, and whatever `otherwise` takes."""
    by_key = {_listed_key(phrase): value for phrase, value in values.items()}
    by_stems = {} if otherwise else {tuple(language.stems(key.split(" "))): value for key, value in by_key.items()}
    longest = max((key.count(" ") + 1 for key in by_key), default=0)
    openings = {key.partition(" ")[0] for key in by_key}.union(stems[0] for stems in by_stems)

    def find(utterance: Utterance, start: int) -> Iterable[Found]:
        token = utterance.tokens[start]
        if token.key in openings or utterance.stems[start] in openings or token.quoted:
            return look_up(utterance, start)
        return otherwise.find(utterance, start) if otherwise else ()

    def look_up(utterance: Utterance, start: int) -> Iterator[Found]:
        ends = range(start + 1, min(start + longest, len(utterance.tokens)) + 1)
        listed = {end: by_key[key] for end in ends if (key := utterance.key(start, end)) in by_key}
        if not listed and not utterance.roles[start]:  # "potions" for "potion"
            listed = {end: by_stems[stems] for end in ends if (stems := tuple(utterance.stems[start:end])) in by_stems}
        others = list(otherwise.find(utterance, start)) if otherwise else []
        if others and utterance.tokens[start].quoted:
            listed = {}  # quotes ask for the text itself, if the slot can take that
        yield from (Found(end, value, True) for end, value in listed.items())
        yield from (found for found in others if found.end not in listed)

    return otherwise._replace(find=find) if otherwise else SlotType(find, name, inert=True)


def named_type(name: str, authored: Mapping[str, Any], language: Language) -> SlotType:
    """The author's definition wins over a built-in one, but free text is the same for everyone."""
    definition = authored.get(name)
    if definition is None or name == "string":
        return BUILT_IN[name]
    return _regex_type(name, definition) if isinstance(definition, str) else listed_type(name, definition, language)
