"""Reading commands: enough of bash's grammar to know where each hole lands and which programs run.

Malformed source is never an error here. It is read as well as it can be, and the script is marked as doubtful.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from .syntax import HOLE, Command, Fragment, Heredoc, Script, Value, Word
from .words import ARITHMETIC, NAME, VARIABLE_NAME, WordReader

_END = r"(?![^ \t\n;&|<>()])"
_KEYWORD = r"(?:[a-z]+|[{}!]|\[\[)" + _END
_REDIRECTION = r"&>>?|(?:[0-9]*|\{\w+\})(?:<<[-<]?|<[&>]|>[>&|]|[<>](?!\())"
_DELIMITER = r"""(?:'[^']*'|"[^"]*"|\\.|[^ \t\n;&|<>()'"\\])+"""
_COMPARISONS = ("-eq", "-ne", "-lt", "-le", "-gt", "-ge")
DECLARATIONS = ("declare", "export", "local", "readonly", "typeset")

_CLOSERS = {"{": "}", "if": "fi", "while": "done", "until": "done", "for": "done", "select": "done", "case": "esac"}
_LEADERS = ("!", "then", "elif", "else", "do", "time", "coproc")  # A command follows them.
KEYWORDS = frozenset((*_CLOSERS, *_CLOSERS.values(), *_LEADERS, "function", "in"))


def parse(parts: Sequence[str | Value]) -> Script:
    values = [(position, part) for position, part in enumerate(parts) if not isinstance(part, str)]
    # NUL in the author's own source is dropped, as bash drops it from a script.
    source = "".join(part.replace(HOLE, "") if isinstance(part, str) else HOLE for part in parts)
    script = Script(source, values)
    # A line continuation may split an operator in two.
    script.is_doubtful = "\\\n" in source and bool(re.search(r"[$<(]\\\n", source))
    Parser(script, script.root).substitution("")
    return script


class Parser(WordReader):
    def __init__(self, script: Script, fragment: Fragment, *, nested: bool = False) -> None:
        super().__init__(script, fragment, nested=nested)
        self.awaited: list[Heredoc] = []  # Their bodies begin at the next newline.

    def substitution(self, closer: str) -> Command:
        outer, self.awaited = self.awaited, []
        group = Command()
        self._commands(group, closer)
        self.script.is_doubtful |= bool(self.awaited)
        self.awaited = outer + self.awaited
        return group

    def _commands(self, group: Command, closer: str) -> None:
        piped_from: Command | None = None
        operator = ""
        while self._skip_lines():
            keyword = self.sees(_KEYWORD)
            if closer and closer == (self.peek() if closer == ")" else keyword):
                break
            if closer == "esac" and self.take(";;&?|;&"):
                self._case_pattern()
            elif self.peek() == ")" or keyword in _CLOSERS.values():
                self.script.is_doubtful = True
                self.at += len(keyword) or 1
            elif keyword in _LEADERS:
                self.take(r"time[ \t]+-p\b|[a-z!]+")
            else:
                command = self._command(Command(group, piped_from), keyword)
                group.members.append(command)
                operator = self._operator(closer)
                piped_from = command if operator in ("|", "|&") else None
        self.script.is_doubtful |= operator in ("|", "|&", "&&", "||")
        self.expect(closer)

    def _operator(self, closer: str) -> str:
        if closer == "esac" and self.sees(";[;&]"):
            return ""
        operator = self.take(r"&&|\|[|&]?|[;&]")
        self.script.is_list |= operator in (";", "&", "||")
        return operator

    def _skip_blanks(self) -> str:
        """Step over spaces and a comment, and return the next character."""
        self.take(r"(?:[ \t]|\\\n)*")
        if self.peek() == "#":
            self.script.is_list = True
            self.literal(Word(self.at), "comment", self.at + len(self.sees(".*")))
        return self.peek()

    def _skip_lines(self) -> str:
        """Step over newlines too, and the heredocs that follow them."""
        while (char := self._skip_blanks()) == "\n":
            self.script.is_list = True
            self.at += 1
            while self.awaited:
                self._heredoc_body(self.awaited.pop(0))
        return char

    def _command(self, command: Command, keyword: str) -> Command:
        self.script.commands.append(command)
        command.start = self.at
        if self.skip_arithmetic_opener():
            self.arithmetic("((", "))")
        elif self.skip("("):
            self._commands(command, ")")
        elif keyword in _CLOSERS or keyword in _HEADS:
            self.skip(keyword)
            if keyword in _HEADS:
                _HEADS[keyword](self)
            if keyword in _CLOSERS:
                self._commands(command, _CLOSERS[keyword])
            elif keyword == "function":
                return command
        self._simple_command(command)
        return command

    def _simple_command(self, command: Command) -> None:
        words = command.words
        while (char := self._skip_blanks()) not in ("", "\n", ";", "|", ")"):
            if char in "<>&{0123456789" and (operator := self.take(_REDIRECTION)):
                self._redirection(command, operator)
            elif char in "&(":
                if len(words) == 1 and self.take(r"\([ \t]*\)"):
                    self.script.functions.append(words.pop().text)
                else:
                    self.script.is_doubtful |= char == "("
                return
            elif self._sees_assignment(words):
                self._assignment()
            else:
                words.append(self.word("argument" if words else "program"))

    def _sees_assignment(self, words: list[Word]) -> bool:
        if not words:
            return bool(self.sees(NAME + r"(?:\[|\+?=)"))
        return words[0].text in DECLARATIONS and bool(self.sees(NAME + r"\+?=\("))

    def _assignment(self) -> None:
        name = self.take(NAME)
        self._subscript()
        self.script.is_doubtful |= not self.take(r"\+?=")
        if not self.skip("("):
            self.script.assignments.append((name, self.word("assignment")))
            return
        while self._skip_lines() not in ("", ")"):
            if self.sees(r"\[[^ \n]*\]\+?="):
                self._subscript()
            self.script.assignments.append((name, self._next_word()))
        self.expect(")")

    def _subscript(self) -> None:
        if self.skip("["):
            self.arithmetic("[", "]")

    def _next_word(self) -> Word:
        """Read a word where the grammar allows nothing else, and move on even if there is none."""
        self._skip_blanks()
        word = self.word()
        if word.end == word.start:
            self.script.is_doubtful = True
            self.take(".")
        return word

    def _loop_head(self) -> None:
        self._skip_blanks()
        if self.skip_arithmetic_opener():
            self.arithmetic("((", "))")
            return
        name = self._next_word()
        self.script.evaluated.append((name, VARIABLE_NAME))
        self._skip_lines()
        if self.take("in" + _END):
            while self._skip_blanks() not in ("", "\n", ";"):
                self.script.assignments.append((name.text, self._next_word()))

    def _case_head(self) -> None:
        self._next_word()
        self._skip_lines()
        self.expect("in")
        self._case_pattern()

    def _case_pattern(self) -> None:
        self.script.is_list = True
        self._skip_lines()
        if self.sees(_KEYWORD) == "esac":
            return
        self.skip("(")
        while self._skip_blanks() not in ("", "\n", ")"):
            if not self.skip("|"):
                self._next_word().role = "pattern"
        self.expect(")")

    def _function_head(self) -> None:
        self.script.functions.append(self._next_word().text)
        self.take(r"[ \t]*\([ \t]*\)")

    def _condition(self) -> None:
        previous = Word(self.at)
        while self._skip_lines() and not self.sees(r"\]\]" + _END):
            is_regex = previous.text == "=~"
            word = self.word("condition", is_regex=is_regex)
            if word.end == word.start:
                self.at += 1  # An operator, such as `(` or half of `&&`.
            elif word.text in _COMPARISONS:
                self.script.evaluated.append((previous, ARITHMETIC))
            elif previous.text in (*_COMPARISONS, "-v"):
                self.script.evaluated.append((word, VARIABLE_NAME if previous.text == "-v" else ARITHMETIC))
            previous = word
        self.expect("]]")

    def _redirection(self, command: Command, operator: str) -> None:
        start = self.at - len(operator)
        self._skip_blanks()
        if operator.count("<") == 2:
            command.redirections.append(("<<", self._heredoc_head(strips_tabs=operator.endswith("-"))))
            return
        target = self.word()
        self.script.is_doubtful |= target.end == target.start
        command.redirections.append((operator, target))
        if operator not in (">&", "1>&") or re.fullmatch("[0-9]+", target.spelled()):
            return
        # Bash expands a file name after `>&` twice. `&>` means the same, and expands it once.
        if target.holes:
            self.fragment.guards.append((start, start + len(operator), " &>"))
        else:
            self.script.evaluated.append((target, "the target of >&"))

    def _heredoc_head(self, *, strips_tabs: bool) -> Word:
        start = self.at
        written = self.take(_DELIMITER)
        delimiter = re.sub(r"""'([^']*)'|"([^"]*)"|\\(.)""", r"\1\2\3", written)
        self.script.is_doubtful |= not written or any(char in delimiter for char in "$`\\\n")
        heredoc = Heredoc(delimiter, (start, self.at), quoted=written != delimiter, strips_tabs=strips_tabs)
        heredoc.body_span = (len(self.source), len(self.source))
        self.fragment.heredocs.append(heredoc)
        self.awaited.append(heredoc)
        return heredoc.word

    def _heredoc_body(self, heredoc: Heredoc) -> None:
        start = self.at
        body_end = self._skip_to_delimiter(heredoc)
        heredoc.body = Fragment(self.source[start:body_end], self.holes_before(start))
        heredoc.body_span = (start, self.at)
        self.skip("\n")
        reader = Parser(self.script, heredoc.body, nested=self.nested)
        if heredoc.quoted:
            reader.literal(heredoc.word, "verbatim", len(reader.source))
        else:
            reader.expanded(heredoc.word, "heredoc")

    def _skip_to_delimiter(self, heredoc: Heredoc) -> int:
        """Step over the body and the closing delimiter, and return where the body ends."""
        while self.peek():
            line_start = self.at
            if heredoc.strips_tabs:
                self.take("\t*")
            if self.nested and self.sees(re.escape(heredoc.delimiter) + r"[ \t]*\)"):
                self.script.is_doubtful = True  # Bash accepts `EOF)`, with a warning.
                self.skip(heredoc.delimiter)
                return line_start
            line = self.take(".*" if heredoc.quoted else r"(?:\\[\s\S]|.)*")
            if line.replace("\\\n", "") == heredoc.delimiter:
                return line_start
            self.skip("\n")
        self.script.is_doubtful = True
        return self.at


_HEADS: dict[str, Callable[[Parser], None]] = {
    "for": Parser._loop_head,
    "select": Parser._loop_head,
    "case": Parser._case_head,
    "function": Parser._function_head,
    "[[": Parser._condition,
}
