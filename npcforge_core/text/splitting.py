"""Splitting a message that asks for several things."""

import re

from npcforge_core.text.quotes import quoted_spans

_PUNCTUATION = re.compile(r"\.\s|[\r\n;；)!?！？]")
_URL = re.compile(r"://\S*[^\s;!?]")
_BRACKETED = re.compile(r"\([^()\n]*\)")
_REQUEST_END = re.compile(r"[\r\n]+|;(?=\s|$)|(?<=\s);|；|(?<!\S)\d{1,3}\)(?=\s|[^\W\d])")
_SENTENCE_END = re.compile(r"(?<![!?])[!?]+(?=\s)|(?<=[^\W\d]{2})[!?]+(?=[^\W\d]+\s)|[！？]+|;")
_STATEMENT_END = re.compile(r"(?<![.!?])[.!?]+\s|[\r\n]")


def split_requests(message: str) -> list[str]:
    """Split where the writer plainly starts another request: a new line, a semicolon, or "2)"."""
    return _split(message, _REQUEST_END)


def split_sentences(request: str) -> list[str]:
    """Split after "!" and "?", which may start another request or go on with the same one."""
    return _split(request, _SENTENCE_END)


def split_statements(message: str) -> list[str]:
    """Split after full stops too. That is too eager for commands, so it only helps to find the question in a letter."""
    return _split(message, _STATEMENT_END)


def _split(text: str, separator: re.Pattern[str]) -> list[str]:
    if not _PUNCTUATION.search(text):
        return [text.strip()] if text.strip() else []
    cuts = [found.span() for found in separator.finditer(_mask_values(text))]
    starts, ends = [0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(text)]
    return [piece for start, end in zip(starts, ends, strict=True) if (piece := text[start:end].strip())]


def _mask_values(text: str) -> str:
    """Blank out quotes, URLs and brackets, whose punctuation separates nothing."""
    masked = list(text)
    for quoted in quoted_spans(text):
        masked[quoted.start : quoted.end] = "x" * (quoted.end - quoted.start)
    text = _URL.sub(_blank, "".join(masked))
    for _ in range(4):  # brackets within brackets
        text = _BRACKETED.sub(_blank, text)
    return text


def _blank(found: re.Match[str]) -> str:
    return "x" * len(found.group())
