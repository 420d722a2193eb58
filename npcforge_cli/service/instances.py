"""Which gateways are running.

A gateway's master process locks one byte of a shared file: the one at its port's number, and byte 0 too if it is the
background gateway. The kernel names a lock's holder and frees the lock when that process ends, and workers do not
inherit it. So no process id is ever read from a file, where it might have come to mean another process.
"""

import fcntl
import os
import shutil
import signal
import struct
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from npcforge_cli.service import files
from npcforge_core import NpcForgeError

_BACKGROUND = 0
_PATIENCE_SECONDS, _KILL_SECONDS = 10.0, 30.0
# The C struct flock, whose order differs between Linux and the BSDs, macOS among them.
_LAYOUT, _FIELDS = (
    ("hhqqi4x", ("type", "whence", "start", "length", "pid"))
    if sys.platform == "linux"
    else ("qqihh8x", ("start", "length", "pid", "type", "whence"))
)


class Instance(NamedTuple):
    port: int
    pid: int
    """It is not above 0 for a process in another container or on another machine."""
    is_background: bool
    record: Mapping[str, Any]
    """What it wrote about itself: `host`, `started`, `ready`, and `settings` without secrets."""

    @property
    def host(self) -> str:
        return str(self.record.get("host", "127.0.0.1"))

    @property
    def url(self) -> str:
        return url_of(self.host, self.port)


class Claim:
    """A port's lock and files. Its process must not ask what is running: closing the file again would unlock it."""

    def __init__(self, port: int, *, is_background: bool) -> None:
        self._port, self._owner = port, os.getpid()
        self.metrics_folder = _metrics_folder(port)
        self._locks = _open_locks()
        for byte in [_BACKGROUND, port] if is_background else [port]:
            while not _lock(self._locks, byte, fcntl.LOCK_EX):
                if (pid := _holder(self._locks, byte)) is not None:
                    raise NpcForgeError(f"A gateway is already running, as process {pid}. See `npc-forge status`.")
                time.sleep(0.01)  # a command is clearing old files away
        files.read(_record_file(port))  # which refuses a newer version
        _clear(port)
        with files.errors_named(self.metrics_folder):
            self.metrics_folder.mkdir()

    def publish(self, record: Mapping[str, Any]) -> None:
        files.write(_record_file(self._port), record)

    def release(self) -> None:
        """The lock stays until the process ends, which is what `stop` waits for."""
        if os.getpid() == self._owner:  # a worker leaves through its master's stack
            _clear(self._port)


def url_of(host: str, port: int) -> str:
    """Where this machine reaches a server that is bound to `host`."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def running() -> list[Instance]:
    """The background gateway comes first."""
    if not (ports := _recorded_ports()):
        return []
    with _open_locks() as locks:
        background = _holder(locks, _BACKGROUND)
        found = [
            Instance(port, pid, pid == background, files.read(_record_file(port)) or {})
            for port in ports
            if (pid := _holder(locks, port)) is not None
        ]
    return sorted(found, key=lambda each: not each.is_background)


def background() -> Instance | None:
    return next((each for each in running() if each.is_background), None)


def clear_stale() -> list[int]:
    """Remove what killed gateways left behind, and return their ports."""
    cleared = []
    for port in _recorded_ports():
        with _open_locks() as locks:
            # A shared lock keeps a new gateway out meanwhile, and `_holder` does not take it for one.
            if _lock(locks, port, fcntl.LOCK_SH) and files.read(_record_file(port)) is not None:
                _clear(port)
                cleared.append(port)
    return cleared


def stop(instance: Instance) -> None:
    if instance.pid <= 0:
        raise NpcForgeError(f"The gateway on port {instance.port} is in another container or machine. Stop it there.")
    with _open_locks() as locks:
        for number, seconds in ((signal.SIGTERM, _PATIENCE_SECONDS), (signal.SIGKILL, _KILL_SECONDS)):
            if _holder(locks, instance.port) == instance.pid:
                _send(instance.pid, number)
            deadline = time.monotonic() + seconds
            while _holder(locks, instance.port) == instance.pid and time.monotonic() < deadline:
                time.sleep(0.02)
        if _holder(locks, instance.port) == instance.pid:
            raise NpcForgeError(f"The gateway, process {instance.pid}, does not end even when killed.")
    clear_stale()


@contextmanager
def one_start_at_a_time() -> Iterator[None]:
    with _open_locks("starting.lock") as file:
        fcntl.lockf(file, fcntl.LOCK_EX)
        yield


def _send(pid: int, number: int) -> None:
    try:
        with suppress(ProcessLookupError):
            os.kill(pid, number)
    except PermissionError:
        raise NpcForgeError(f"The gateway, process {pid}, belongs to another user. Stop it as that user.") from None


def _open_locks(name: str = "running.lock") -> BinaryIO:
    path = files.folder() / name
    with files.errors_named(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        return open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600))


def _lock(locks: BinaryIO, byte: int, kind: int) -> bool:
    with files.errors_named(Path(locks.name)):
        try:
            fcntl.lockf(locks, kind | fcntl.LOCK_NB, 1, byte)
        except (BlockingIOError, PermissionError):
            return False
    return True


def _holder(locks: BinaryIO, byte: int) -> int | None:
    asked = {"type": fcntl.F_RDLCK, "whence": os.SEEK_SET, "start": byte, "length": 1, "pid": 0}
    with files.errors_named(Path(locks.name)):
        packed = fcntl.fcntl(locks, fcntl.F_GETLK, struct.pack(_LAYOUT, *(asked[field] for field in _FIELDS)))
    answer = dict(zip(_FIELDS, struct.unpack(_LAYOUT, packed), strict=True))
    return None if answer["type"] == fcntl.F_UNLCK else int(answer["pid"])


def _recorded_ports() -> list[int]:
    names = (path.stem for path in files.folder().glob("*.json"))
    return sorted(int(name) for name in names if name.isdecimal() and 0 < int(name) < 1 << 16)


def _record_file(port: int) -> Path:
    return files.folder() / f"{port}.json"


def _metrics_folder(port: int) -> Path:
    return files.folder() / f"{port}.metrics"


def _clear(port: int) -> None:
    shutil.rmtree(_metrics_folder(port), ignore_errors=True)
    with files.errors_named(_record_file(port)):
        _record_file(port).unlink(missing_ok=True)
