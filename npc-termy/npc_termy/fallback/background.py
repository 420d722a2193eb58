"""What the model is told besides the conversation. It never has a file's content or a variable of the environment."""

import json
import os
import platform
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import accumulate, islice, takewhile
from pathlib import Path
from typing import Any

from npc_termy.options import Options
from npc_termy.reading import referents, states
from npc_termy.reading.reader import Reading
from npcforge_core import Environment, Npc

_CHARACTERS_PER_TOKEN, _TOKENS = 3, 4096  # names and paths take more tokens than prose
_MOST_NAMES, _NAMES_LOOKED_AT = 200, 10_000
_STATE_CHARACTERS, _VALUE_CHARACTERS = 3000, 200
_MANAGERS = ("apt", "dnf", "pacman", "zypper", "apk", "brew")
_PROGRAMS = ("git", "docker", "systemctl", "python3", "node", "curl", "wget", "jq", "rg", "ffmpeg", "rsync")


def background(npc: Npc, environment: Environment, options: Options, before: Reading) -> str:
    lines = [f"Platform: {environment.platform}"]
    if "--agent" in options:
        lines += _within(_STATE_CHARACTERS, _session(before.reply.state))
    if "--context" in options:
        configured = npc.config.options.get("llm", {}).get("num_ctx")
        tokens = int(options.value("--context") or (configured if isinstance(configured, int | float) else _TOKENS))
        lines += _within(tokens * _CHARACTERS_PER_TOKEN - len(lines[0]), _system(environment, before.folder))
    return "\n".join(lines)


def _within(characters: int, lines: Iterable[str]) -> list[str]:
    """Whole lines only, since half a name would be another name."""
    lines = list(lines)
    totals = accumulate(len(line) + 1 for line in lines)
    return lines[: len(list(takewhile(lambda total: total <= characters, totals)))]


def _session(state: Mapping[str, Any]) -> Iterator[str]:
    own = states.of_the_speaker(state)
    for number, each in enumerate(own.get("referents", ())):
        yield ("Named earlier: " if number else 'What "it" means: ') + _quoted(each["value"])
    for name, value in {**state.get("variables", {}), **own.get("variables", {})}.items():
        is_long = len(str(value)) > _VALUE_CHARACTERS and name != referents.ACTIVE_FILE
        yield f"Variable {name}: {_quoted(f'{str(value)[:_VALUE_CHARACTERS]}...' if is_long else value)}"


def _system(environment: Environment, folder: str) -> Iterator[str]:
    """The most important first."""
    yield f"System: {_distribution()}, {platform.machine()}"
    shell = Path(os.environ.get("SHELL") or "bash").name
    yield "Shell: bash" if shell == "bash" else f"Shell: {shell}, but commands run in bash"
    if folder:
        yield f"Working folder: {_quoted(folder)}"
    yield f"The user is {'root' if os.geteuid() == 0 else 'not root'}."
    for title, names in (("Package manager", _MANAGERS), ("Among the programs installed", _PROGRAMS)):
        if installed := [name for name in names if name in (environment.programs or ())]:
            yield f"{title}: {', '.join(installed)}"
    if environment.clock:
        yield f"Date: {environment.clock:%Y-%m-%d %H:%M %Z}"
    if folder:
        if any(os.path.lexists(each / ".git") for each in (Path(folder), *Path(folder).parents)):
            yield "The working folder is in a git repository."
        yield from _listing(folder)


def _distribution() -> str:
    with suppress(OSError):
        return platform.freedesktop_os_release()["PRETTY_NAME"]
    return f"macOS {version}" if (version := platform.mac_ver()[0]) else f"{platform.system()} {platform.release()}"


def _listing(folder: str) -> Iterator[str]:
    try:
        with os.scandir(folder) as entries:
            names = [each.name + "/" * each.is_dir(follow_symlinks=False) for each in islice(entries, _NAMES_LOOKED_AT)]
    except OSError:
        return
    count = f"{len(names):,}{' or more' * (len(names) == _NAMES_LOOKED_AT)}"
    yield f"Names in the working folder, which has {count}:" if names else "The working folder is empty."
    yield from map(_quoted, sorted(names, key=lambda name: (name.startswith("."), name))[:_MOST_NAMES])


def _quoted(value: object) -> str:
    """So that a line break in a name cannot pass for another fact."""
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
