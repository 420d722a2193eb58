"""A bash command as a line for the user's own prompt, which may be zsh's or fish's."""

import os
import re
from collections.abc import Collection

from npc_termy.shell.programs import BUILTINS
from npcforge_core import read_command

_LASTING = ("cd", "pushd", "export", "unset", "source", ".", "deactivate", "history", "alias", "jobs")
_ALIKE = ("cd", "echo", "export", "false", "kill", "printf", "pwd", "test", "true", "history", "jobs", "fg", "bg")
_ALSO_IN_ZSH = ("unset", "source", "alias", "unalias", "pushd", "popd", "umask", "exit")
_KEYWORDS = r"if|for|while|until|case|select|function|time|coproc|repeat|foreach|and|or|not|begin|end|switch|\w+\+?=.*"
_OPERATOR = re.compile(r"&&|\|\||\|(?!&)|;(?![;&])|2>&1|>&2|2?>>?(?![(&|])|<(?![<(&>])")
_PART = re.compile(
    r"""(?P<plain>[\w@%+=:,./-]+)|'(?P<single>[^']*)'|\\(?P<escaped>.)|(?P<braces>\{\})"""
    r"""|"(?P<double>(?:[^"\\`$]|\\.|\$[A-Za-z_]\w*|\$\{[A-Za-z_]\w*\})*+)"|(?P<glob>\*(?!\*))"""
    r"""|(?P<home>(?<![^ ])~(?=/| |$))"""
)


def for_shell(command: str, shell: str, functions: Collection[str]) -> str | None:
    """The same words where they mean the same, or else a call of bash. None if neither would do what termy does."""
    names = [call[0] for call in read_command(command).calls]
    if any(name in functions for name in names if name not in ("termy", "deactivate")):
        return None
    if (line := same_words(command, shell)) and not _would_end_the_shell(command, names):
        return line
    return None if any(name in _LASTING for name in names) else f"bash -c {quote(command, shell)}"


def same_words(command: str, shell: str) -> str | None:
    if shell == "bash":  # only its prompt reads "!" as a reference to the history
        outside_single_quotes = re.sub(r"""(\\.|'[^']*')|"(?:[^"\\]|\\.)*\"""", lambda x: "" if x[1] else x[0], command)
        return None if re.search(r"(?<![\[{$\\])![^\s=(\"]", outside_single_quotes) else command
    if shell == "fish":
        command = re.sub(r"^(?:source|\.) (?:-- )?([^;&|]*bin/activate)('?)$", r"source \1.fish\2", command)
    if not command.isprintable() or not all(_is_alike(call, shell) for call in read_command(command).calls):
        return None
    line, position, starts_a_command = "", 0, True
    while position < len(command):
        if command[position] == " ":
            word, end = " ", position + 1
        elif operator := _OPERATOR.match(command, position):
            word, end = operator[0], operator.end()
            starts_a_command = word in ("&&", "||", "|", ";")
        else:
            word, end = _word(command, position, shell)
            is_descriptor = word.isdigit() and command.startswith(("<", ">"), end)
            if not word or is_descriptor or (starts_a_command and re.fullmatch(_KEYWORDS, word)):
                return None
            starts_a_command = False
        line, position = line + word, end
    return line


def quote(text: str, shell: str) -> str:
    if shell == "fish":
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
    return "'" + re.sub("'+", lambda run: "'" + "\\'" * len(run[0]) + "'", text) + "'"


def _would_end_the_shell(command: str, names: list[str]) -> bool:
    is_subshell = command.startswith("(for ") and command.endswith("done)")
    return not is_subshell and len(names) > 1 and any(name in ("exit", "exec", "set", "trap") for name in names)


def _is_alike(call: Collection[str], shell: str) -> bool:
    name, *arguments = call
    if name == "echo":  # zsh's reads escapes
        return not any("\\" in each for each in arguments)
    if name == "printf":
        return not any(re.search(r"^-|%[q(]", each) for each in arguments[:1])
    if name == "source" and shell == "fish":
        return "".join(arguments).endswith(".fish")
    return name not in BUILTINS or name in _ALIKE or (shell == "zsh" and name in _ALSO_IN_ZSH)


def _word(command: str, position: int, shell: str) -> tuple[str, int]:
    """The word at `position` and its end, or an empty word if it has anything that the shells read differently."""
    word, literal, start = "", None, position
    while found := _PART.match(command, position):
        kind, position = found.lastgroup or "", found.end()
        if kind in ("single", "escaped", "braces") or (found.start() == start and found[0][0] in "=%"):
            literal = (literal or "") + found[kind]
            continue
        text = _double_quoted(found[kind], shell) if kind == "double" else found[0]
        if text is None:
            return "", position
        word, literal = word + ("" if literal is None else quote(literal, shell)) + text, None
    is_whole = position == len(command) or command[position] in " ;&|<>"
    return word + ("" if literal is None else quote(literal, shell)) if is_whole else "", position


def _double_quoted(text: str, shell: str) -> str | None:
    parts = [""]  # text, and between texts the names of variables
    for found in re.finditer(r'\\([\\$`"])|\$\{(\w+)\}|\$(\w+)|(.)', text):
        if name := found[2] or found[3]:
            parts += [name, ""]
        else:
            parts[-1] += found[1] or found[4]
    if any(name not in os.environ for name in parts[1::2]):  # it may be one of bash's own, such as RANDOM
        return None
    spelt = (f'"${part}"' if at % 2 else quote(part, shell) for at, part in enumerate(parts) if part)
    return "".join(spelt) or "''"
