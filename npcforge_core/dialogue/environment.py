"""Everything about the outside world that a turn may depend on."""

import os
import sys
from collections.abc import Container
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple


class _OnPath:
    """Looks for each program when it is first asked for, since listing them all would cost more than a turn."""

    def __init__(self) -> None:
        self._folders = [*os.get_exec_path(), "/usr/sbin", "/sbin"]  # sudo looks there too
        self._found: dict[object, bool] = {}

    def __contains__(self, name: object) -> bool:
        if name not in self._found:
            self._found[name] = any(os.access(f"{folder}/{name}", os.X_OK) for folder in self._folders if folder)
        return self._found[name]


class Environment(NamedTuple):
    """The defaults are fixed, so that a turn that is given none is the same on every machine."""

    seed: int = 0
    """Picks among an intent's replies."""
    user: str = "user"
    host: str = "localhost"
    clock: datetime | None = None
    platform: str = "linux"
    """One of "linux", "macos" and "windows"."""
    working_folder: str = ""
    programs: Container[str] | None = None
    """The programs that are installed, as `"git" in programs`. With None, all are taken to be."""

    @classmethod
    def current(cls, seed: int = 0) -> "Environment":
        """Describe this process."""
        folder = ""
        with suppress(OSError):  # the shell may be in a folder that was deleted
            folder = os.getcwd()  # noqa: PTH109
        return cls(
            seed=seed,
            user=os.environ.get("USER") or os.environ.get("USERNAME") or "user",
            host=os.uname().nodename if hasattr(os, "uname") else os.environ.get("COMPUTERNAME", "localhost"),
            clock=datetime.now().astimezone(),
            platform={"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform),
            working_folder=folder,
            programs=_OnPath(),
        )
