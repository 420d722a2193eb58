"""Telling a value from a word by its looks alone."""

import re

from npcforge_core.text.tokens import Token

WORD = "word"

# The first that fits wins. Each is linear: no quantifier can take the same text as its neighbour.
_SHAPES = {
    "number": r"[-+#]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?",
    "quantity": r"\d+(?:\.\d+)?-?[a-z%°€]{1,12}(?:\d+[a-z]{1,3}){0,3}|[$€£¥]\d[\d.,]*",
    "url": r"[a-z][a-z0-9+.-]{0,15}://\S+|www\.[\w-]+\.\S+",
    "email": r"[\w.%+-]+@[\w-]+(?:\.[\w-]+)+",
    "ip": r"\d{1,3}(?:\.\d{1,3}){3}|(?:[0-9a-f]{1,4}:){7}[0-9a-f]{1,4}|[0-9a-f:]{0,35}::[0-9a-f:]{0,35}",
    "glob": r"[^*?\[]*[*?\[].*",
    "host": r"(?:[a-z0-9-]+\.)+(?:com|org|net|edu|gov|io|dev|app|info|local|lan|internal|example|uk|de|eu)|localhost",
    "option": r"--?\w.*",
    "path": r"[~.].*|[^/]*/.*|.*\.\w{1,10}",
}
_ANY_SHAPE = re.compile("|".join(f"(?P<{name}>{regex})" for name, regex in _SHAPES.items()))


def shape_of(token: Token) -> str:
    """Return "quoted", the name of a shape above, or `WORD`."""
    if token.quoted:
        return "quoted"
    if token.key.isalpha() and token.key != "localhost":
        return WORD
    found = _ANY_SHAPE.fullmatch(token.key)
    return (found and found.lastgroup) or WORD
