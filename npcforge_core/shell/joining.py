"""Several commands as one script."""

import re
from collections.abc import Sequence

from .parser import parse
from .quoting import quote
from .syntax import Script


def join_commands(commands: Sequence[str]) -> str:
    """A script that runs the commands in order, in one shell, and stops at the first that fails."""
    if len(commands) == 1:
        return commands[0]
    scripts = [parse([command]) for command in commands if command.strip()]
    # Bash ignores `set -e` on the left of `&&`.
    separator = "\n(exit $?) || exit\n" if any(map(_sets_errexit, scripts)) else " && "
    return separator.join(map(_as_one_command, scripts))


def _as_one_command(script: Script) -> str:
    source = script.root.source
    if script.is_doubtful or not script.commands:
        # Left open, a quote would swallow the next command and turn its quoted values into code.
        return "eval " + quote(source)
    if not script.is_list:
        return source
    if "\n" in source or "#" in source or source.rstrip().endswith((";", "&")):
        return "{ " + source + "\n}"
    return "{ " + source + "; }"


def _sets_errexit(script: Script) -> bool:
    lines = (" ".join(word.text for word in command.words) for command in script.commands)
    return any(line.startswith("set ") and re.search(r" -[a-zA-Z]*e|o errexit", line) for line in lines)
