"""Cutting a message into tokens that remember where they came from."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from npcforge_core.text.quotes import quoted_spans

_CLOSING = ",.?!;:…，。？！；：、"
_OPENING = ",;¿¡…"
_CHUNK = re.compile(r"[^\s，。？！；：、]+")
_WORD = re.compile(r"[^\x00-/:-@\[-`{-\xa9\xab-\xb4\xb6-\xb9\xbb-\xbf\u2000-\u206f\u3000-\u3004]+[+#]{0,2}")
_SIGNIFICANT = re.compile(r"(?<!\S)(?:-[a-z]*[A-Z]|[$#@%&*][?!]|[?!;.:](?=\s+\S))")
_INNER_APOSTROPHE = re.compile(r"(?<=\w)'(?=\w)")
_PLAIN_MARKS = {**dict.fromkeys(range(0x300, 0x370)), **str.maketrans("’‘ʼ“”‐‑–—", "'''\"\"----")}


class Token(NamedTuple):
    """A word or a value. `message[start:end]` is its source, with quotes and without closing punctuation."""

    text: str
    """As it was typed, without its quotes."""
    key: str
    """`text` with case, accents and apostrophes folded away, for comparing."""
    start: int
    end: int
    quoted: bool = False


def fold(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", unicodedata.normalize("NFKD", text).translate(_PLAIN_MARKS))
    return (_INNER_APOSTROPHE.sub("", text) if "'" in text else text).casefold()


def tokenize(message: str) -> list[Token]:
    tokens: list[Token] = []
    position = 0
    for quoted in quoted_spans(message):
        tokens += _plain_tokens(message, position, quoted.start)
        tokens.append(Token(quoted.text, fold(quoted.text), quoted.start, quoted.end, quoted=True))
        position = quoted.end
    tokens += _plain_tokens(message, position, len(message))
    return tokens


def phrase_key(text: str) -> str:
    """What is left of a phrase without its case, accents, spacing and sentence punctuation."""
    if text.isascii() and text.replace(" ", "").isalnum():
        return " ".join(text.lower().split())
    return " ".join(token.key for token in tokenize(text)) or text.strip()


def input_key(text: str, key: str | None = None) -> str:
    """Two inputs are the same if these are. "ls -R" is not "ls -r", and "what is $? for" is not "what is $! for"."""
    return " ".join([phrase_key(text) if key is None else key or text.strip(), *_SIGNIFICANT.findall(text)])


def words_of(key: str) -> list[str]:
    """The runs of letters and digits in a token: "e-mail" has two, "c++" has one."""
    return [key] if key.isalnum() else _WORD.findall(key)


def _plain_tokens(message: str, start: int, end: int) -> Iterator[Token]:
    for chunk in _CHUNK.finditer(message, start, end):
        if (text := chunk.group()).isascii() and text.isalnum():
            yield Token(text, text.lower(), *chunk.span())
            continue
        after_quote = chunk.start() == start > 0
        for offset, part in _separate_scripts(text):
            lead, text = _trim(part)
            if text and not (after_quote and not text.strip(".)")):
                first = chunk.start() + offset + lead
                yield Token(text, fold(text), first, first + len(text))


def _trim(chunk: str) -> tuple[int, str]:
    """Return the chunk without sentence punctuation, and how much was taken off its front."""
    text = chunk.lstrip(_OPENING)
    if text.startswith("(") and (")" not in text or text.rstrip(_CLOSING).find(")") == len(text.rstrip(_CLOSING)) - 1):
        text = text[1:]
    lead = len(chunk) - len(text)
    last_step = text.rstrip(_CLOSING.replace(".", ""))
    if last_step.rpartition("/")[2] in (".", ".."):
        return lead, last_step
    if "/" in text and len(last_name := text.rpartition("/")[2]) > 1 and not last_name.strip("?."):
        return lead, text  # without its "??", "logs/??" would be the whole folder
    text = text.rstrip(_CLOSING)
    if text.endswith(")") and "(" not in text and len(text) > 2:
        text = text[:-1].rstrip(_CLOSING)
    return lead, text


def _separate_scripts(chunk: str) -> Iterator[tuple[int, str]]:
    """Chinese and Japanese have no spaces, so each of their characters is a token."""
    start = 0
    if not chunk.isascii():
        for position, character in enumerate(chunk):
            if _is_unspaced(character):
                yield start, chunk[start:position]
                yield position, character
                start = position + 1
    yield start, chunk[start:]


def _is_unspaced(character: str) -> bool:
    return (
        "\u3040" <= character <= "\u30ff"
        or "\u3400" <= character <= "\u9fff"
        or "\uf900" <= character <= "\ufaff"
        or "\U00020000" <= character <= "\U0003ffff"
    )
