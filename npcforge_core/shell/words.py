"""Reading one word: its quotes, its expansions and its holes."""

from __future__ import annotations

import re

from .syntax import HOLE, UNKNOWN, Command, Fragment, Hole, Quoting, Role, Script, Word

NAME = r"[A-Za-z_][A-Za-z0-9_]*"
ARITHMETIC = "arithmetic"
VARIABLE_NAME = "a variable name"

_WORD_ENDS = " \t\n;&|<>()"
_EXTGLOBS = ("?", "*", "+", "@", "!")
_ORDINARY = r"""[^\0\\$`'" \t\n;&|<>()\[\]}]+|[\s\S]"""


class WordReader:
    """A cursor over one fragment. Words hold commands and commands hold words, so `Parser` completes this class."""

    def __init__(self, script: Script, fragment: Fragment, *, nested: bool = False) -> None:
        self.script = script
        self.fragment = fragment
        self.source = fragment.source
        self.at = 0
        self.nested = nested
        self.in_parameter = False

    def substitution(self, closer: str) -> Command:
        """Read commands up to `closer`, as a group."""
        raise NotImplementedError

    def peek(self) -> str:
        return self.source[self.at : self.at + 1]

    def skip(self, text: str) -> bool:
        found = self.source.startswith(text, self.at)
        if found:
            self.at += len(text)
        return found

    def expect(self, text: str) -> None:
        if not self.skip(text):
            self.script.is_doubtful = True

    def sees(self, pattern: str) -> str:
        # `re` compiles a pattern on first use and keeps it, so rare syntax costs nothing at start-up.
        match = re.compile(pattern).match(self.source, self.at)
        return match[0] if match else ""

    def take(self, pattern: str) -> str:
        text = self.sees(pattern)
        self.at += len(text)
        return text

    def holes_before(self, at: int) -> int:
        return self.fragment.first_hole + self.source.count(HOLE, 0, at)

    def word(self, role: Role = "argument", *, is_regex: bool = False) -> Word:
        word = Word(self.at, role)
        depth = 0  # Parentheses belong to the word in `@(a|b)`, and after `=~`.
        while char := self.peek():
            if char not in _WORD_ENDS:
                self._piece(word, "bare")
            elif char in "<>" and self.skip(char + "("):
                self._substitute(word)
            elif depth or (is_regex and char in "(|") or (char == "(" and word.text.endswith(_EXTGLOBS)):
                depth += (char == "(") - (char == ")")
                self._piece(word, "bare")
            else:
                break
        self.script.is_doubtful |= depth > 0
        word.end = self.at
        return word

    def literal(self, word: Word, quoting: Quoting, end: int) -> None:
        """Read up to `end`, taking nothing but holes as special."""
        while (hole := self.source.find(HOLE, self.at, end)) >= 0:
            word.text += self.source[self.at : hole]
            self.at = hole
            self._hole(word, quoting)
        word.text += self.source[self.at : end]
        self.at = end

    def expanded(self, word: Word, quoting: Quoting, closer: str = "") -> None:
        """Read up to and over `closer`, or to the end."""
        while self.peek() not in ("", closer):
            self._piece(word, quoting)
        self.expect(closer)

    def arithmetic(self, opener: str, closer: str) -> None:
        """Read an expression whose `opener` is behind the cursor."""
        word = Word(self.at)
        depth = 0
        while (char := self.peek()) and (depth or char != closer[0]):
            depth += (char == opener[0]) - (char == closer[0])
            self._piece(word, "arithmetic")
        self.expect(closer)
        self.script.evaluated.append((word, ARITHMETIC))

    def skip_arithmetic_opener(self) -> bool:
        """Step over `((`, unless it opens two subshells, as in `((a); b)`."""
        if not self.source.startswith("((", self.at):
            return False
        depth = 0
        for at in range(self.at + 1, len(self.source)):
            depth += (self.source[at] == "(") - (self.source[at] == ")")
            if not depth:
                return self.source.startswith("))", at) and self.skip("((")
        return False

    def _piece(self, word: Word, quoting: Quoting) -> None:
        char = self.peek()
        if char == HOLE:
            self._hole(word, quoting)
        elif char == "\\":
            self._backslash(word, quoting)
        elif char == "`":
            self._backticks(word, quoting)
        elif quoting == "bare" and char in "'\"$" and (opener := self.take(r"""\$?['"]""")):
            self._quoted(word, opener)
        elif char == "$":
            self._dollar(word, quoting)
        else:
            word.text += self.take(_ORDINARY)

    def _hole(self, word: Word, quoting: Quoting) -> None:
        position, value = self.script.values[self.holes_before(self.at)]
        hole = Hole(position, value, self.at, quoting, word)
        hole.nested, hole.in_parameter = self.nested, self.in_parameter
        self.fragment.holes.append(hole)
        word.holes.append(hole)
        word.text += HOLE
        self.at += 1

    def _guard(self, start: int, replacement: str) -> None:
        """If a hole comes next, respell what was just read so that it ends here."""
        if self.peek() == HOLE:
            self.fragment.guards.append((start, self.at, replacement))

    def _quoted(self, word: Word, opener: str) -> None:
        start, earlier_holes, opens_with_hole = self.at - len(opener), len(word.holes), self.peek() == HOLE
        if opener == "'":
            self.literal(word, "single", self.at + len(self.sees("[^']*")))
            self.expect("'")
        elif opener == "$'":
            self._ansi(word)
        else:
            self.expanded(word, "double", '"')
        if opens_with_hole:
            word.holes[earlier_holes].start = start

    def _ansi(self, word: Word) -> None:
        while (char := self.peek()) not in ("", "'"):
            if char == HOLE:
                self._hole(word, "ansi")
            elif char == "\\":
                self._backslash(word, "ansi")
            else:
                word.text += self.take(r"[^\0\\']+")
        self.expect("'")

    def _backslash(self, word: Word, quoting: Quoting) -> None:
        self.at += 1
        self._guard(self.at - 1, "\\\\")
        char = self.peek()
        if char in ("", HOLE):
            self.script.is_doubtful |= not char
            word.text += "\\"
            return
        self.at += 1
        if char != "\n":
            word.text += char if quoting == "bare" or char in '$`"\\' else "\\" + char

    def _dollar(self, word: Word, quoting: Quoting) -> None:
        start = self.at
        self.at += 1
        if self.skip_arithmetic_opener():
            self.arithmetic("((", "))")
            word.text += UNKNOWN
        elif self.skip("["):
            self.arithmetic("[", "]")
            word.text += UNKNOWN
        elif self.skip("("):
            self._substitute(word)
        elif self.skip("{"):
            self._parameter(word, quoting)
        elif name := self.take(NAME + r"|[-0-9@*#?$!]"):
            self._guard(start, "${" + name + "}")
            word.variables.append(name)
            word.text += UNKNOWN
        else:
            self._guard(start, "\\$")
            word.text += "$"
            if self.peek() == HOLE:
                self._hole(word, quoting)
                name_word = Word(start)
                name_word.holes.append(word.holes[-1])
                self.script.evaluated.append((name_word, VARIABLE_NAME))

    def _substitute(self, word: Word) -> None:
        was_nested, self.nested = self.nested, True
        word.substitutions.append(self.substitution(")"))
        word.text += UNKNOWN
        self.nested = was_nested

    def _backticks(self, word: Word, quoting: Quoting) -> None:
        start = self.at = self.at + 1
        escaped = self.take(r"(?:[^\\`]|\\[\s\S])*")
        # Bash takes one layer of backslashes off, and only then reads the commands.
        source = re.sub(r'\\([\\`$"])' if quoting == "double" else r"\\([\\`$])", r"\1", escaped)
        inside = Fragment(source, self.holes_before(start))
        if HOLE in source:
            self.fragment.backticks.append((start, self.at, inside, quoting))
        self.expect("`")
        word.substitutions.append(type(self)(self.script, inside, nested=True).substitution(""))
        word.text += UNKNOWN

    def _parameter(self, word: Word, quoting: Quoting) -> None:
        was_in_parameter, self.in_parameter = self.in_parameter, True
        name = self._parameter_name(word)
        if operator := self.take(r":?[-=+?]"):
            self._parameter_default(word, quoting)
            if operator.endswith("="):
                self.script.assignments.append((name, word))
        elif self.skip(":"):
            self.arithmetic("{", "}")
        else:
            word.text += UNKNOWN
            self.expanded(word, "bare", "}")
        word.text += UNKNOWN
        self.in_parameter = was_in_parameter

    def _parameter_name(self, word: Word) -> str:
        prefix = self.take(r"[#!](?=[\w\0@*])")
        name = Word(self.at)
        self.literal(name, "name", self.at + len(self.sees(r"[A-Za-z0-9_\0]+|[-@*#?$!]")))
        self.script.is_doubtful |= not name.text
        if self.skip("["):
            self.arithmetic("[", "]")
        if prefix != "#":
            word.variables.append(name.text)
        if prefix == "!" or self.source.startswith("@P", self.at):
            name.variables.append(name.text)
        self.script.evaluated.append((name, VARIABLE_NAME))
        return name.text

    def _parameter_default(self, word: Word, quoting: Quoting) -> None:
        # In "${x:-'a'}" the single quotes are text, yet they still hide a brace.
        while (char := self.peek()) not in ("", "}"):
            if quoting != "bare" and char == "'":
                self.script.is_doubtful = True
                word.text += self.take("'")
            else:
                self._piece(word, "bare")
        self.expect("}")
