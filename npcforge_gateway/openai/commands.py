"""Making an NPC's bash command work in a client's terminal."""

import re
import shlex
from functools import lru_cache
from pathlib import Path

from npcforge_core import Npc, read_command
from npcforge_core.shell.libraries import Statement, needed_by, read_library

_QUOTED = re.compile(r""""(?:\\.|[^"\\])*"|\\.|'[^']*'""", re.DOTALL)
# An interactive shell would complete a tab, expand "!" from its history, and close on `exit`.
_UPSETS_A_TERMINAL = re.compile(r"![^\s=(\]]|[^\w./-]exit\b|\bset -\w*[eu]")
_ONLY_IN_BASH = re.compile(
    r"\$[{'\w]|\[\[|[<>]\(|<<<|\(\(|\{[^\s}]*(,|\.\.)|&>|\|&|=\("
    r"|\b(compgen|declare|echo -e|mapfile|printf -v|read|shopt)\b"
)
_CHANGES_THE_SHELL = {".", "alias", "cd", "deactivate", "export", "popd", "pushd", "source", "umask", "unset"}


def for_terminal(npc: Npc, command: str, shell: str = "") -> str:
    """`shell` is the client's POSIX shell, if it is known."""
    unquoted = _QUOTED.sub(lambda found: found[0] if found[0][0] == '"' else "_", command)
    is_foreign = shell not in ("", "bash") and _ONLY_IN_BASH.search(unquoted)
    if (complete := with_helpers(npc, command)) != command:
        return complete
    if not (is_foreign or "\t" in command or _UPSETS_A_TERMINAL.search(unquoted)):
        return command
    # In a bash of its own, `cd` would come to nothing.
    if any(program in _CHANGES_THE_SHELL for program, *_ in read_command(command).calls[-1:]):
        return command
    return _in_bash(command)


def with_helpers(npc: Npc, command: str) -> str:
    """The client does not have the NPC's scripts. A bash of their own keeps the definitions out of its shell."""
    scripts = [script for folder in npc.folders for script in _scripts(folder)]
    definitions = needed_by(command, [_library(*script) for script in scripts]) if scripts else ""
    return _in_bash(f"{definitions}\n{command}") if definitions else command


def _in_bash(script: str) -> str:
    return f"bash -c {shlex.quote(script)}"


def _scripts(folder: Path) -> list[tuple[Path, int]]:
    if not (scripts := folder / "scripts").is_dir():
        return []
    return [(script, script.stat().st_ctime_ns) for script in sorted(scripts.glob("*.sh")) if script.is_file()]


@lru_cache(256)
def _library(script: Path, changed: int) -> list[Statement]:
    return read_library(script.read_text(encoding="utf-8-sig", errors="replace"))
