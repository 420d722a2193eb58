"""The log of the messages that an NPC rejected, which is kept only if its config asks for it."""

import json
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from npcforge_core.dialogue.state import State
from npcforge_core.errors import StateError
from npcforge_core.paths import state_folder

VERSION = 1
_FILE_BYTES = 256 * 1024
_LONGEST_VARIABLE = 100
_MOST_VARIABLES = 50
# A link is not followed, and a pipe in the file's place is not waited for.
_FLAGS = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)


class Miss(NamedTuple):
    text: str
    time: int
    context: str
    variables: Mapping[str, Any]
    """With `context`, enough of the state to try the message again."""


class MissLog:
    """Two files of JSON lines: when the current one is full, it takes the place of the older."""

    def __init__(self, npc: str) -> None:
        self.path = state_folder() / "misses" / npc / "current.jsonl"
        self._older = self.path.with_name("older.jsonl")

    def note(self, text: str, reason: str, state: State) -> None:
        """Never fails and never waits. One write in append mode keeps each line whole between processes."""
        if reason == "limit" or not text.strip() or (state.question and text.strip().isdigit()):
            return
        with suppress(OSError, ValueError):
            short = [pair for pair in state.variables.items() if _is_short(pair[1])]
            miss = Miss(text.strip(), int(time.time()), state.context, dict(short[:_MOST_VARIABLES]))
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with os.fdopen(os.open(self.path, _FLAGS, 0o600), "ab", buffering=0) as file:
                line = json.dumps({"version": VERSION, **miss._asdict()}).encode() + b"\n"
                written = file.write(line)
                if written < len(line):  # the disk is full, and the stub would spoil the next line
                    file.truncate(file.tell() - written)
                elif file.tell() > _FILE_BYTES:
                    self._retire(file.fileno())

    def read(self) -> Iterator[Miss]:
        """The oldest first. A damaged line is passed over."""
        for path in (self._older, self.path):
            try:
                lines = path.read_bytes().splitlines() if path.is_file() else []
            except OSError as error:
                raise StateError(f"{path} cannot be read: {error.strerror}.") from error
            for line in lines:
                with suppress(ValueError, TypeError, KeyError, RecursionError):
                    fields = json.loads(line)
                    if fields["version"] > VERSION:
                        problem = f"{path} has format version {fields['version']}, not {VERSION}."
                        raise StateError(f"{problem} Upgrade NPC-Forge.")
                    miss = Miss(*(fields[name] for name in Miss._fields))
                    if list(map(type, miss)) == [str, int, str, dict]:
                        yield miss

    def clear(self) -> None:
        try:
            self._older.unlink(missing_ok=True)
            self.path.unlink(missing_ok=True)
        except OSError as error:
            raise StateError(f"{error.filename} cannot be deleted: {error.strerror}.") from error

    def _retire(self, descriptor: int) -> None:
        """Of several processes that find the file full, only one may move it, or the older would be lost."""
        try:
            import fcntl
        except ImportError:  # Windows, which cannot move a file that is open
            self._older.write_bytes(self.path.read_bytes())
            os.ftruncate(descriptor, 0)
            return
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if os.path.samestat(os.fstat(descriptor), self.path.stat()):
            self.path.replace(self._older)


def _is_short(value: Any) -> bool:
    return isinstance(value, int | float) or (isinstance(value, str) and len(value) <= _LONGEST_VARIABLE)
