"""How people word repeats, conditions and delays. Nothing inside quotes counts."""

import re
from typing import NamedTuple

_NUMBERS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_COUNTS = {"twice": 2, "thrice": 3, "twenty": 20, "fifty": 50} | {word: at for at, word in enumerate(_NUMBERS)}
_QUOTED = r"""(?<![^\s(:,;])(?:"(?:[^"]|"")*"|'(?:[^'\n]|'(?=\w))*'(?!\w)|`[^`]*`)|“[^”]*”"""
_MASK = "\ue000"

_COUNT = rf"(?:(?P<count>\d{{1,18}}|{'|'.join([*_NUMBERS, 'twenty', 'fifty'])}) times|(?P<adverb>twice|thrice))"
_VERB = r"(?:run|execute|repeat|do|loop)"
_REPEATS = (
    rf"(?:please )?(?:{_VERB} (?:this |the following )?)?{_COUNT}(?: in a row)?[:,]? (?P<body>.+)",
    rf"(?:please )?(?P<verb>{_VERB} )?(?P<body>.+?),? {_COUNT}(?: in a row| over)?(?:,? please)?[.!]?",
)
_OTHERWISE = r"(?:[,;]? (?:or else|else|otherwise|if not,)[,:]? (?P<otherwise>.+))?"
_CHOICES = (
    rf"(?P<word>if|unless) (?P<condition>.+?)[,;]? then[,:]? (?P<then>.+?){_OTHERWISE}",
    rf"(?P<word>if|unless) (?P<condition>[^,]+), (?P<then>.+?){_OTHERWISE}",
    rf"(?P<then>.+?),? (?:only )?(?P<word>if|unless) (?P<condition>.+?){_OTHERWISE}",
)
_DURATION = r"(?:\d[\d.]* ?|[a-z]+ )(?:ms|s|(?:millisecond|second|sec|minute|min|hour)s?)"
_DELAYS = (
    rf"(?:wait|sleep|pause)(?: for)? (?P<duration>{_DURATION})(?:,? (?:and then|then|and)|,) (?P<body>.+)",
    rf"after (?P<duration>{_DURATION}),? (?P<body>.+)",
    rf"(?P<body>.+?),? after (?P<duration>{_DURATION})",
)


class Repeat(NamedTuple):
    times: int
    body: str
    verb: str
    """The "run " before the body, which may belong to it, as in "run the tests 3 times"."""
    count_is_last: bool


class Choice(NamedTuple):
    condition: str
    then: str
    otherwise: str
    is_negated: bool
    condition_is_last: bool


def find_repeat(text: str) -> Repeat | None:
    form, parts = _find(_REPEATS, text)
    if not parts:
        return None
    count = (parts["count"] or parts["adverb"]).lower()
    times = int(count) if count.isdigit() else _COUNTS.get(count)
    return None if times is None else Repeat(times, parts["body"], parts.get("verb", ""), form == 1)


def find_choice(text: str) -> Choice | None:
    form, parts = _find(_CHOICES, text)
    if not parts:
        return None
    return Choice(parts["condition"], parts["then"], parts["otherwise"], parts["word"].lower() == "unless", form == 2)


def find_delay(text: str) -> tuple[str, str] | None:
    """How long to wait, and the request that follows."""
    parts = _find(_DELAYS, text)[1]
    return (parts["duration"], parts["body"]) if parts else None


def has_flow(text: str) -> bool:
    return bool(find_choice(text) or find_repeat(text) or find_delay(text))


def split_requests(text: str) -> list[str]:
    return _split(text, r"[\r\n]+|(?:;(?=\s|$)|(?<=\s);)(?!\s*(?:then|else|otherwise)\b)")


def split_orders(text: str) -> list[str]:
    return _split(text, r"(?<!\s)(?:,?\s++(?:and\s++then|and|then)|[,!?])\s+")


def split_steps(text: str) -> list[str]:
    return _split(text, r"(?<!\s),?\s++(?:and\s++)?then\s+|(?<=[!?])\s+|(?<!\S)\d{1,3}\)\s+")


def split_list(text: str) -> list[str]:
    return _split(text, r",\s+(?:and\s+)?(?:then\s+)?|(?<!\s)\s++(?:and\s+)?then\s+")


def unquoted(text: str) -> str:
    """The request inside the quotes, if they surround all of `text`."""
    if not re.fullmatch(f"{_MASK}{{2,}}", _masked(text)):
        return text
    return text[1:-1].replace('""', '"') if text[0] == '"' else text[1:-1]


def _find(forms: tuple[str, ...], text: str) -> tuple[int, dict[str, str]]:
    masked = _masked(text := text.strip())
    for number, form in enumerate(forms):
        # Each space stands for a whole run of them, and never gives any back, which keeps the search linear.
        pattern = form.replace(" ?", r"\s*+").replace(" ", r"(?<!\s)\s++")
        if found := re.fullmatch(pattern, masked, re.IGNORECASE):
            return number, {name: text[slice(*found.span(name))] for name in found.groupdict()}
    return 0, {}


def _split(text: str, separator: str) -> list[str]:
    cuts = [found.span() for found in re.finditer(separator, _masked(text), re.IGNORECASE)]
    starts, ends = [0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(text)]
    return [piece for start, end in zip(starts, ends, strict=True) if (piece := text[start:end].strip())]


def _masked(text: str) -> str:
    return re.sub(_QUOTED, lambda found: _MASK * len(found[0]), text.replace(_MASK, "x"))
