"""The few values that hold in every terminal, for every NPC, and outlast any conversation."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from npc_termy.exits import TermyError
from npcforge_core import Npc, write_atomically

LASTING = ("tts", "city", "latitude", "longitude")
_VERSION = 1
_OF_THE_ORIGINAL = "~/.local/share/termy/config.json"


def termy_overlay(npc: Npc) -> Path:
    return npc.folders[1].with_name("termy")


class Settings:
    def __init__(self, npc: Npc) -> None:
        self._file = termy_overlay(npc) / "settings.json"
        # The original's file is only ever read.
        files = Path(os.path.expanduser(_OF_THE_ORIGINAL)), self._file  # noqa: PTH111 (never raises)
        stored = {name: value for file in files for name, value in (_read(file) or {}).items()}
        self.values = {name: str(stored[name]) for name in LASTING if name in stored}

    def store(self, values: Mapping[str, str]) -> None:
        self.values |= values
        if (stored := _read(self._file)) is None:
            raise TermyError(f"{self._file} is not a plain JSON object, so it is left as it is. Mend it, or delete it.")
        stored = {"version": _VERSION} | stored
        if stored["version"] != _VERSION:
            raise TermyError(f"{self._file} has format version {stored['version']}, not {_VERSION}. Upgrade termy.")
        try:
            write_atomically(self._file, f"{json.dumps({**stored, **values}, indent=2)}\n".encode())
        except OSError as error:
            raise TermyError(f"{self._file} cannot be written: {error.strerror}.") from error


def _read(file: Path) -> dict[str, Any] | None:
    """None if the file holds something else."""
    try:
        stored = json.loads(file.read_bytes().strip() or b"{}")
    except OSError:
        return {}
    except ValueError:
        return None
    return stored if isinstance(stored, dict) else None
