"""Putting values into a command so that each arrives unchanged and runs nothing.

A value is written in place wherever that is certain to be right. Elsewhere it goes into a variable assigned before
the command: bash does not parse what a variable expands to, so that holds even if we misread the source.
"""

import re
from collections.abc import Callable, Sequence

from .parser import KEYWORDS, parse
from .quoting import escape, is_plain, quote, quote_glob, quote_if_needed
from .syntax import HOLE, Edit, Fragment, Heredoc, Hole, Quoting, Script, Value

_QUOTES: dict[Quoting, tuple[str, str]] = {"single": ("'", "'"), "double": ('"', '"'), "ansi": ("$'", "'")}


def fill(parts: Sequence[str | Value]) -> str:
    """The command as bash source. Raises ValueError if a value holds NUL, which no program can be given."""
    if all(isinstance(part, str) for part in parts):
        return "".join(map(str, parts))
    if any(not isinstance(part, str) and HOLE in part.text for part in parts):
        raise ValueError("a value in a shell command cannot contain the NUL character")
    script = parse(parts)
    filler = _Filler(script)
    command = filler.render(script.root)
    return "".join(f"{name}={word}; " for word, name in filler.variables.items()) + command


class _Filler:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.variables: dict[str, str] = {}  # The name given to each quoted word.

    def render(self, fragment: Fragment, respell: Callable[[str], str] = str) -> str:
        """The filled fragment, with the author's own source passed through `respell`."""
        edits = [self._hole(hole, fragment.source) for hole in fragment.holes] + fragment.guards
        for start, end, inside, quoting in fragment.backticks:
            # Between double quotes, bash can misread a bare `$(` or `"` before it has taken the backslashes off.
            edits.append((start, end, escape(self.render(inside), '`$"' if quoting == "double" else "`")))
        for heredoc in fragment.heredocs:
            edits += self._heredoc(heredoc)
        pieces, done = [], 0
        for start, end, text in sorted(edits):
            pieces += [respell(fragment.source[done:start]), text]
            done = end
        return "".join(pieces) + respell(fragment.source[done:])

    def _variable(self, word: str) -> str:
        """A reference to a variable that holds the quoted word."""
        name = f"_value{len(self.variables) + 1}"
        while name in self.script.root.source:
            name = "_" + name
        return "${" + self.variables.setdefault(word, name) + "}"

    def _hole(self, hole: Hole, source: str) -> Edit:
        if hole.quoting in _QUOTES:
            return self._between_quotes(hole, source)
        if hole.quoting == "bare":
            text = self._bare(hole, source)
        elif hole.quoting in ("heredoc", "verbatim"):
            text = self._in_heredoc(hole)
        elif hole.quoting == "arithmetic":
            text = self._in_arithmetic(hole.text)
        elif hole.quoting == "name":
            text = hole.text if _is_name(hole.text) else "?not a name?"  # Bash stops with "bad substitution".
        else:
            text = self._in_comment(hole)
        return hole.at, hole.at + 1, text

    def _is_unsafe(self, hole: Hole) -> bool:
        """Whether quoting in place cannot be trusted: inside `${...}` its rules vary with operator and version."""
        if hole.nested and "=(" in self.script.root.source and "\\" in quote(hole.text, nested=True):
            return True  # Bash reads an array within a substitution twice, and loses escapes on the way.
        return self.script.is_doubtful or hole.in_parameter

    def _bare(self, hole: Hole, source: str) -> str:
        text = hole.text
        if hole.in_parameter and _is_name(text) and not self.script.is_doubtful:
            return text
        if _home_prefix(hole) or self._is_unsafe(hole):
            return self._own_word(hole, hole.at + 1)
        if hole.value.kind == "glob" and re.search(r"[*?]|\[.+\]", text):
            return quote_glob(text, nested=hole.nested)
        return text if _may_stay_bare(hole, source) else quote(text, nested=hole.nested)

    def _between_quotes(self, hole: Hole, source: str) -> Edit:
        text, end = hole.text, hole.at + 1
        if not _home_prefix(hole) and not self._is_unsafe(hole) and _fits_between_quotes(hole):
            return hole.at, end, escape(text, '"$`') if hole.quoting == "double" else text.replace("'", "'\\''")
        # Step out of the author's quotes and back in, leaving no empty pair on either side.
        opener, closer = _QUOTES[hole.quoting]
        leave = closer if hole.start == hole.at else ""
        if source.startswith(closer, end):
            end, opener = end + 1, ""
        return hole.start, end, leave + self._own_word(hole, end) + opener

    def _own_word(self, hole: Hole, end: int) -> str:
        """The value in quotes of its own, for a place outside the author's quotes that reaches up to `end`."""
        home = _home_prefix(hole)
        rest = hole.text[len(home) :]
        if self._is_unsafe(hole):
            return '"' + self._variable(home if home and not rest else home + quote(rest)) + '"'
        if not home:
            return quote(rest, nested=hole.nested)
        # Bash expands a tilde only at the very start of a word, and only up to a bare slash or the end.
        if hole.start != hole.word.start or (home == "~" and end != hole.word.end):
            home = '"$HOME"' + home[1:] if home in ("~", "~/") else f'"{self._variable(home)}"'
        if hole.quoting != "bare":
            return home + (rest and quote(rest, nested=hole.nested))
        return home + (quote_glob if hole.value.kind == "glob" else quote_if_needed)(rest, nested=hole.nested)

    def _in_comment(self, hole: Hole) -> str:
        # Whatever looks for the end of a substitution may not know about comments.
        if hole.nested or self._is_unsafe(hole):
            return self._variable(quote(hole.text))
        return quote_if_needed(hole.text)

    def _in_arithmetic(self, text: str) -> str:
        # No quoting helps here: bash would evaluate `a[$(command)]` even out of a variable.
        if re.fullmatch(r"-?[A-Za-z0-9_.]+", text):
            return text
        if re.fullmatch(r"[-+*/%() 0-9]+", text):
            return self._variable(quote(text))
        return "${_value?is not a number}"

    def _in_heredoc(self, hole: Hole) -> str:
        if hole.quoting == "verbatim":
            return hole.text
        return escape(hole.text, "$`") if self._fits_in_heredoc(hole) else self._variable(quote(hole.text))

    def _fits_in_heredoc(self, hole: Hole) -> bool:
        text = hole.text
        if self.script.is_doubtful or (hole.quoting == "heredoc" and "!" in text):
            return False
        if hole.nested or hole.word.role == "tab-stripped":
            # Bash 3 finds the end of `$(` by counting parentheses, even in a heredoc; and `<<-` strips tabs.
            return is_plain(text.replace(" ", "_"))
        return text.replace("\n", "").replace("\t", "").isprintable()

    def _heredoc(self, heredoc: Heredoc) -> list[Edit]:
        if HOLE not in heredoc.body.source + heredoc.delimiter:
            return []
        quoted = heredoc.quoted and all(map(self._fits_in_heredoc, heredoc.body.holes))
        if quoted == heredoc.quoted:
            body = self.render(heredoc.body)
        else:
            # A variable is needed, so the heredoc must expand, and the author's text must not.
            for hole in heredoc.body.holes:
                hole.quoting = "heredoc"
            body = self.render(heredoc.body, lambda text: escape(text, "$`"))
        if heredoc.body.source[-1:] not in ("", "\n"):
            body += "\n"
        delimiter = _free_delimiter(heredoc.delimiter if _is_name(heredoc.delimiter) else "EOF", body)
        return [
            (*heredoc.delimiter_span, quote(delimiter) if quoted else delimiter),
            (*heredoc.body_span, body + delimiter),
        ]


def _is_name(text: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z0-9_]+", text))


def _free_delimiter(delimiter: str, body: str) -> str:
    """A delimiter that occurs nowhere in the body: inside `$(...)`, even part of a line can end a heredoc."""
    body = body + body.replace("\\\n", "")
    candidate, number = delimiter, 0
    while candidate in body:
        number += 1
        candidate = f"{delimiter}_{number}"
    return candidate


def _home_prefix(hole: Hole) -> str:
    """The `~`, `~/` or `~user/` that should expand, if there is one."""
    if not (hole.is_file_name and hole.text.startswith("~") and hole.before[-1:] in ("", "=")):
        return ""
    match = re.match(r"~(?:\Z|(?:[A-Za-z_][A-Za-z0-9_.-]*)?/)", hole.text)
    return match[0] if match else ""


def _fits_between_quotes(hole: Hole) -> bool:
    text = hole.text
    if hole.quoting == "ansi" or not text.isprintable():
        return False  # In $'...' the value could complete an escape such as `\x4`.
    if hole.nested:
        return "!" not in text and '"' not in text
    return hole.quoting == "single" or "!" not in text


def _may_stay_bare(hole: Hole, source: str) -> bool:
    text, word = hole.text, hole.word
    if not is_plain(text) or source.startswith(("<", ">"), word.end):  # `2>` would name a descriptor.
        return False
    if "{" in hole.before and ("," in text or "." in text):  # It would make a list or a range.
        return False
    if word.role == "condition":  # `-f` and `==` are operators there, and `.` may be part of a regex.
        return text.isalnum()
    if word.role in ("program", "pattern"):
        spelled = word.spelled()
        return spelled not in KEYWORDS and "=" not in spelled and not spelled.startswith("-")
    return True
