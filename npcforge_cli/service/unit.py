"""The systemd user unit: its text, and driving it."""

import os
import re
import subprocess
import sys
from pathlib import Path

from npcforge_cli.service import files
from npcforge_core import NpcForgeError, write_atomically
from npcforge_core.paths import state_folder

NAME = "npc-forge.service"
COMMAND = (sys.executable, "-P", "-m", "npcforge_cli.service")
_LOCATIONS = ("NPCFORGE_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME")
_TEXT = """\
# Written by `npc-forge systemd`. Add settings of your own with `systemctl --user edit npc-forge`.
[Unit]
Description=NPC-Forge gateway
{mark}

[Service]
Type=exec
ExecStart={command}
{variables}Restart=on-failure
RestartSec=2
# A mistake in the settings, or a busy port, is not mended by trying again.
RestartPreventExitStatus=78
KillMode=mixed
TimeoutStopSec=15

[Install]
WantedBy=default.target
"""


def path() -> Path:
    config = os.environ.get("XDG_CONFIG_HOME", "")
    return (Path(config) if config.startswith("/") else Path.home() / ".config") / "systemd" / "user" / NAME


def locations() -> dict[str, str]:
    """The variables that say where the user's files are, in a form that holds in any folder."""
    found = {name: value for name in _LOCATIONS if (value := os.environ.get(name))}
    if home := found.get("NPCFORGE_HOME"):
        return {"NPCFORGE_HOME": str(Path(home).expanduser().absolute())}
    return found


def text() -> str:
    command = [_quote(word).replace("$", "$$") for word in COMMAND]
    if re.search(r"""["'\\$]""", COMMAND[0]):  # systemd takes these in an argument, but not in a program's path
        command.insert(0, "/usr/bin/env")
    variables = "".join(f"Environment={_quote(f'{name}={value}')}\n" for name, value in locations().items())
    return _TEXT.format(mark=_mark(), command=" ".join(command), variables=variables)


def install(*, force: bool) -> Path | None:
    """Returns where a different unit was kept, if there was one."""
    old, backup = _installed(), None
    with files.errors_named(path()):
        if old == text():
            return None
        if old is not None:
            if not force:
                raise NpcForgeError(
                    f"{path()} exists, and differs from what `npc-forge systemd --print` shows. "
                    "With --force it is replaced, and a copy is kept."
                )
            names = (path().with_name(f"{NAME}.{number}.bak") for number in range(1, sys.maxsize))
            backup = path().rename(next(name for name in names if not os.path.lexists(name)))
        write_atomically(path(), os.fsencode(text()))
    return backup


def is_ours() -> bool:
    """Neither the original NPC-Forge's unit of the same name is, nor one for another NPCFORGE_HOME."""
    return _mark() in (_installed() or "").splitlines()


def is_usable() -> bool:
    """Whether this user has a systemd, and it knows the unit."""
    return _show("LoadState") == "loaded"


def is_in_charge() -> bool:
    return is_ours() and is_usable()


def is_started() -> bool:
    """It may be between two tries, or still be running the command of a unit that was replaced."""
    return is_in_charge() and state() in ("active", "activating")


def state() -> str:
    return _show("ActiveState")


def control(*arguments: str) -> None:
    done = _systemctl(*arguments)
    if done.returncode:
        raise NpcForgeError(f"`systemctl --user {' '.join(arguments)}` failed: {done.stderr.strip()}")


def _show(name: str) -> str:
    done = _systemctl("show", "--value", f"--property={name}", NAME)
    return "" if done.returncode else done.stdout.strip()


def _systemctl(*arguments: str) -> "subprocess.CompletedProcess[str]":
    command = ["systemctl", "--user", *arguments]
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=30)
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(command, 1, "", str(error))


def _installed() -> str | None:
    try:
        return os.fsdecode(path().read_bytes())
    except OSError:
        return "" if os.path.lexists(path()) else None


def _mark() -> str:
    return f"X-NpcForgeState={_quote(str(state_folder()))}"


def _quote(word: str) -> str:
    if re.fullmatch(r"[\w/.=-]+", word, re.ASCII):
        return word
    escaped = re.sub(r'["\\]', r"\\\g<0>", word).replace("%", "%%")
    return '"' + re.sub(r"[\x00-\x1f\x7f]", lambda found: f"\\x{ord(found[0]):02x}", escaped) + '"'
