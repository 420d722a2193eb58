"""What the parser finds in a command.

The records are plain classes because they are built at start-up, and dataclasses are slow to import.
"""

from __future__ import annotations

from typing import Literal, NamedTuple

HOLE = "\0"  # Stands for a value. No command can hold NUL, so nothing else looks like it.
UNKNOWN = "\ufffd"  # Stands for the result of an expansion.

Quoting = Literal["bare", "single", "double", "ansi", "heredoc", "verbatim", "comment", "arithmetic", "name"]
Role = Literal["program", "argument", "assignment", "pattern", "condition", "tab-stripped"]
Edit = tuple[int, int, str]  # Start, end, and the text to put there.


class Value(NamedTuple):
    """Data that fills a hole. A path may begin with `~`; a glob may also hold wildcards."""

    text: str
    kind: Literal["text", "path", "glob"] = "text"


class Word:
    """A shell word, or another run of text that is expanded as one, such as the body of a heredoc."""

    def __init__(self, start: int, role: Role = "argument") -> None:
        self.start = start  # Where a tilde would expand: in an assignment, that is after the `=`.
        self.end = start
        self.role = role
        self.text = ""  # Without its quotes, and with HOLE and UNKNOWN.
        self.holes: list[Hole] = []
        self.variables: list[str] = []
        self.substitutions: list[Command] = []

    def spelled(self) -> str:
        """The text with the values in it."""
        first, *rest = self.text.split(HOLE)
        return first + "".join(hole.text + after for hole, after in zip(self.holes, rest, strict=True))


class Hole:
    """A value, and the place where it lands."""

    def __init__(self, position: int, value: Value, at: int, quoting: Quoting, word: Word) -> None:
        self.position = position  # Among the parts.
        self.value = value
        self.at = at  # In the source of its fragment.
        self.quoting = quoting
        self.word = word
        self.before = word.text
        self.start = at  # Of the opening quote, when the hole is the first thing after it.
        self.nested = False  # In a substitution or a heredoc.
        self.in_parameter = False  # In `${...}`.

    @property
    def is_file_name(self) -> bool:
        return self.value.kind != "text" and self.quoting in ("bare", "single", "double", "ansi")

    @property
    def text(self) -> str:
        """The value, with `./` before a file name that would pass for an option."""
        text, kind = self.value
        is_pattern = kind == "glob" and self.quoting != "bare"
        if text.startswith("-") and self.is_file_name and not self.before and not is_pattern:
            return "./" + text
        return text


class Command:
    """A simple command, or a group of commands: `{ }`, `( )`, a loop, a conditional or a substitution."""

    def __init__(self, group: Command | None = None, piped_from: Command | None = None) -> None:
        self.group = group
        self.piped_from = piped_from
        self.start = 0  # In the source of its fragment.
        self.members: list[Command] = []
        self.words: list[Word] = []
        self.redirections: list[tuple[str, Word]] = []  # The operator, and its target or the heredoc's body.


class Heredoc:
    def __init__(self, delimiter: str, span: tuple[int, int], *, quoted: bool, strips_tabs: bool) -> None:
        self.delimiter = delimiter
        self.delimiter_span = span
        self.quoted = quoted
        self.strips_tabs = strips_tabs
        self.word = Word(0, "tab-stripped" if strips_tabs else "argument")
        self.body = Fragment("")
        self.body_span = span  # With the closing delimiter.


class Fragment:
    """Source that bash reads in one pass: a whole command, the inside of backticks, or the body of a heredoc."""

    def __init__(self, source: str, first_hole: int = 0) -> None:
        self.source = source
        self.first_hole = first_hole  # How many holes come before it.
        self.holes: list[Hole] = []
        self.guards: list[Edit] = []  # They keep the author's source from swallowing the start of a value.
        self.backticks: list[tuple[int, int, Fragment, Quoting]] = []
        self.heredocs: list[Heredoc] = []


class Script:
    """A parsed template."""

    def __init__(self, source: str, values: list[tuple[int, Value]]) -> None:
        self.root = Fragment(source)
        self.values = values  # Each with its position among the parts.
        self.commands: list[Command] = []  # At every depth.
        self.assignments: list[tuple[str, Word]] = []
        self.functions: list[str] = []
        self.evaluated: list[tuple[Word, str]] = []  # Words that bash itself reads as code, and as what.
        self.is_list = False  # It has `;`, `&`, `||`, a newline or a comment, so it does not chain with `&&`.
        self.is_doubtful = False  # It is malformed, or uses syntax that bash may read otherwise than we do.
