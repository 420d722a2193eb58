"""Making an NPC's bash command work in a client's terminal."""

import re
import shlex
from functools import lru_cache
from pathlib import Path

from npcforge_core import Npc, Reply, read_command
from npcforge_core.shell.libraries import Statement, needed_by, read_library
from npcforge_core.shell.quoting import quote, without_literals

# An interactive shell would expand "!" from its history, and close on `exit`.
_UPSETS_A_TERMINAL = re.compile(r"![^\s=(\]]|[^\w./-]exit\b|\bset -\w*[eu]")
_ONLY_IN_BASH = re.compile(
    r"\$\{\w*[^\w}]|\$(BASH|PIPESTATUS)|\[\[|\w\[|[<>]\(|<<<|\(\(|\{[^\s}]*(,|\.\.)|&>|\|&|=\(| == |[^$]\?| #"
    r"|\b(compgen|declare|echo -e|mapfile|printf -v|read|shopt)\b"
)
_ECHO_WITH_A_BACKSLASH = re.compile(r"\becho [^|\n]*\\\w")  # other shells act on it
_CHANGES_THE_SHELL = {".", "alias", "cd", "deactivate", "export", "popd", "pushd", "source", "umask", "unset"}


def for_terminal(npc: Npc, command: str, shell: str) -> str | None:
    """`shell` is the client's, if it is known. None if the command could not have its effect there."""
    code, definitions = without_literals(command), _definitions(npc, command)
    is_foreign = shell not in ("", "bash") and (_ONLY_IN_BASH.search(code) or _ECHO_WITH_A_BACKSLASH.search(command))
    would_complete = "\t" in definitions + command and shell in ("bash", "zsh")
    if not (definitions or is_foreign or would_complete or _UPSETS_A_TERMINAL.search(code)):
        return command
    # In a bash of its own, `cd` would come to nothing.
    if not definitions and any(program in _CHANGES_THE_SHELL for program, *_ in read_command(command).calls):
        return None
    script = f"{definitions}\n{command}" if definitions else command
    return f"bash -c {quote(script) if would_complete else shlex.quote(script)}"


def with_helpers(npc: Npc, command: str) -> str:
    """The client does not have the NPC's scripts. A bash of their own keeps the definitions out of its shell."""
    definitions = _definitions(npc, command)
    return "bash -c " + shlex.quote(f"{definitions}\n{command}") if definitions else command


def with_helpers_risk(npc: Npc, reply: Reply) -> Reply:
    """The engine judges a command without seeing the helpers that it calls."""
    definitions = filter(None, (_definitions(npc, call.command) for call in reply.calls if call.command))
    return reply._replace(risk="destroy") if any(map(_destroys, definitions)) else reply


@lru_cache(256)
def _destroys(definitions: str) -> bool:
    return read_command(definitions).risk == "destroy"


def _definitions(npc: Npc, command: str) -> str:
    scripts = [script for folder in npc.folders for script in _scripts(folder)]
    return needed_by(command, [_library(*script) for script in scripts]) if scripts else ""


def _scripts(folder: Path) -> list[tuple[Path, int]]:
    if not (scripts := folder / "scripts").is_dir():
        return []
    return [(script, script.stat().st_ctime_ns) for script in sorted(scripts.glob("*.sh")) if script.is_file()]


@lru_cache(256)
def _library(script: Path, changed: int) -> list[Statement]:
    return read_library(script.read_text(encoding="utf-8-sig", errors="replace"))
