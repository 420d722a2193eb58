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
        stored = _read(Path(os.path.expanduser(_OF_THE_ORIGINAL))) | _read(self._file)  # noqa: PTH111 (never raises)
        self.values = {name: str(stored[name]) for name in LASTING if name in stored}

    def store(self, values: Mapping[str, str]) -> None:
        self.values |= values
        stored = {"version": _VERSION} | _read(self._file)
        if stored["version"] != _VERSION:
            raise TermyError(f"{self._file} has format version {stored['version']}, not {_VERSION}. Upgrade termy.")
        try:
            write_atomically(self._file, f"{json.dumps({**stored, **values}, indent=2)}\n".encode())
        except OSError as error:
            raise TermyError(f"{self._file} cannot be written: {error.strerror}.") from error


def _read(file: Path) -> dict[str, Any]:
    try:
        stored = json.loads(file.read_bytes())
    except (OSError, ValueError):
        return {}
    return stored if isinstance(stored, dict) else {}
