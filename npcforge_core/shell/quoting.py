"""Spelling a piece of text in bash."""

import re

_ANSI_ESCAPES = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\t": "\\t", "\r": "\\r", "!": "\\x21", '"': "\\x22"}


def is_plain(text: str) -> bool:
    """Whether bash gives no character of the text a meaning in an ordinary argument."""
    return bool(re.fullmatch(r"[\w@%+=:,./-]+", text))


def without_literals(source: str) -> str:
    """`source` with a `_` for each escaped character and each run in single quotes, where nothing is syntax."""
    runs = r""""(?:\\.|[^"\\])*"|\\.|\$'(?:\\.|[^'\\])*'|'[^']*'"""
    return re.sub(runs, lambda run: re.sub(r"\\.", "_", run[0]) if run[0][0] == '"' else "_", source, flags=re.DOTALL)


def escape(text: str, specials: str) -> str:
    """Put a backslash before each backslash and each of `specials`."""
    for char in "\\" + specials:
        text = text.replace(char, "\\" + char)
    return text


def quote(text: str, *, nested: bool = False) -> str:
    """One quoted word, on one line, with no character that a terminal would act on or hide."""
    # History expansion loses track of single quotes inside "$(...)".
    upsets_history = nested and ("!" in text or '"' in text)
    if text.isprintable() and not upsets_history:
        return "'" + text.replace("'", "'\\''") + "'"
    # In backticks within an array, bash can take an escaped quote for the closing one.
    return "$'" + "".join("\\x27" if nested and char == "'" else _ansi_character(char) for char in text) + "'"


def quote_if_needed(text: str, *, nested: bool = False) -> str:
    return text if not text or is_plain(text) else quote(text, nested=nested)


def quote_glob(pattern: str, *, nested: bool = False) -> str:
    """Quote everything but `*`, `?` and `[...]`."""
    pieces = re.split(r"([*?]|\[(?:\[:[a-z]+:\]|[^][])+\])", pattern)
    literals, wildcards = pieces[::2], [*pieces[1::2], ""]
    return "".join(
        _quote_literal(literal, nested) + _quote_wildcard(wildcard, nested)
        for literal, wildcard in zip(literals, wildcards, strict=True)
    )


def _quote_literal(text: str, nested: bool) -> str:
    # Between the author's braces, these would make a list or a range.
    return quote(text, nested=nested) if "," in text or ".." in text else quote_if_needed(text, nested=nested)


def _quote_wildcard(wildcard: str, nested: bool) -> str:
    if not wildcard.startswith("["):
        return wildcard
    opener = wildcard[:2] if wildcard[1] in "!^" else "["
    return opener + re.sub(r"[^][\w:-]+", lambda run: quote(run[0], nested=nested), wildcard[len(opener) :])


def _ansi_character(char: str) -> str:
    if char in _ANSI_ESCAPES:
        return _ANSI_ESCAPES[char]
    if char.isprintable():
        return char
    # Python holds a file name's undecodable bytes as these surrogates.
    errors = "surrogateescape" if "\udc80" <= char <= "\udcff" else "surrogatepass"
    return "".join(f"\\x{byte:02x}" for byte in char.encode("utf-8", errors))
