"""Conversations that are kept on disk from one run of a program to the next."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from npcforge_core.atomic import write_atomically
from npcforge_core.dialogue.state import State
from npcforge_core.errors import StateError
from npcforge_core.paths import sessions_folder


class Session:
    """A file that holds one state, which carries its own format version. A front end may add keys to the state."""

    def __init__(self, npc: str, name: str) -> None:
        if not re.fullmatch(r"\w[\w.@-]{0,99}", name, re.ASCII):
            raise StateError(f'"{name}" cannot name a session. Use up to 100 letters, digits, dots and dashes.')
        self._path = sessions_folder(npc) / f"{name}.json"

    def read(self) -> Mapping[str, Any] | None:
        try:
            stored = json.loads(self._path.read_bytes())
            state = State.from_json(stored).to_json()
            return {**(stored or {}), **state}
        except FileNotFoundError:
            return None
        except (OSError, ValueError, RecursionError, StateError) as error:
            raise StateError(f"{self._path} cannot be read: {error} Delete it to start afresh.") from error

    def write(self, state: Mapping[str, Any]) -> None:
        try:
            write_atomically(self._path, json.dumps(state).encode(), mode=0o600)
        except OSError as error:
            raise StateError(f"{self._path} cannot be written: {error.strerror}.") from error

    def forget(self) -> None:
        try:
            self._path.unlink(missing_ok=True)
        except OSError as error:
            raise StateError(f"{self._path} cannot be deleted: {error.strerror}.") from error

    @staticmethod
    def forget_idle(*, prefix: str, seconds: float) -> None:
        """Delete every NPC's sessions whose names begin with `prefix` and that were last written `seconds` ago."""
        for file in sessions_folder("").glob("*/*.json"):
            with suppress(OSError):  # another process may be doing the same
                if file.name.startswith(prefix) and time.time() - file.stat().st_mtime > seconds:
                    file.unlink()
