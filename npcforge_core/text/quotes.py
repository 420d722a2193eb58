"""Finding quoted values in a message, and writing them."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

_CLOSERS = {'"': '"', "'": "'", "`": "`", "“": "”", "„": "“", "‘": "’", "«": "»", "「": "」", "『": "』"}
# An opening quote starts a word, so the apostrophe in "Tom's" and the inch mark in 3.5" open nothing.
_OPENER = re.compile(r"""(?:^|(?<=[\s(:,;]))["'`‘]|[“„«「『]|(?<=[^\x00-\u2fff])["`]|(?<!\S)\{(?=\s*")""")
_LONGEST_JSON = 2000


class Quoted(NamedTuple):
    start: int
    end: int
    text: str


def quoted_spans(message: str) -> Iterator[Quoted]:
    """Yield each quoted run. A quote that is never closed is an ordinary character."""
    position = 0
    unclosed_before: dict[str, int] = {}  # keeps a message full of stray quotes linear
    while opener := _OPENER.search(message, position):
        mark, position = opener.group(), opener.end()
        if mark == "{":
            if end := _json_end(message, opener.start()):
                yield Quoted(opener.start(), end, message[opener.start() : end])
                position = end
            continue
        if position < unclosed_before.get(mark, 0):
            continue
        limit = _furthest_close(message, mark, position)
        close = _find_closer(message, _CLOSERS[mark], position, limit)
        if close < 0:
            unclosed_before[mark] = limit
            continue
        text = message[position:close]
        yield Quoted(opener.start(), close + 1, text.replace('""', '"') if mark == '"' else text)
        position = close + 1


def quote_value(value: str) -> str:
    """Quote `value` so that, inside a message, it is read as one value and nothing else."""
    return '"' + value.replace('"', '""') + '"'


def _json_end(message: str, start: int) -> int:
    """A JSON object is one value, whatever quotes and spaces it holds."""
    try:
        return start + json.JSONDecoder().raw_decode(message[start : start + _LONGEST_JSON])[1]
    except (ValueError, RecursionError):
        return 0


def _furthest_close(message: str, mark: str, position: int) -> int:
    # Apostrophes on different lines ("'tis", "the dogs'") are seldom a pair.
    line_end = message.find("\n", position) if mark in "'‘" else -1
    return len(message) if line_end < 0 else line_end


def _find_closer(message: str, closer: str, position: int, limit: int) -> int:
    while (found := message.find(closer, position, limit)) >= 0:
        following = message[found + 1 : found + 2]
        if closer == following == '"':
            position = found + 2
        elif closer in "\"'’" and following.isalnum() and following < "\u3000":
            position = found + 1
        else:
            break
    return found
