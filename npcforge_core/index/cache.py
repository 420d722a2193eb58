"""Keeping compiled datasets on disk. Whatever goes wrong with a cache, the answer is to build again."""

import mmap
import os
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

from npcforge_core.atomic import remove_drafts, write_atomically
from npcforge_core.index.store import CHECKED_FROM, DamagedStoreError, Store
from npcforge_core.index.tables import encode
from npcforge_core.paths import cache_folder
from npcforge_core.text import snowball
from npcforge_core.version import __version__

_ENGINE = Path(__file__).parent.parent
_ALWAYS_CHECKED_BYTES = 4 << 20
_SEALED_NS = 10**18
"""The modification time that a finished file is given. Any later write changes it."""


def cached_store(name: str, folder: Path, key: str, build: Callable[[], bytes]) -> Store:
    """Open the cache of `folder` if its header has this "fingerprint" `key`; otherwise build it."""
    path = _path(name, folder)
    if store := _open(path, key):
        return store
    with _lock(path) as locked:
        if store := _open(path, key):  # another process built it while this one waited
            return store
        content = build()
        with suppress(OSError):  # a read-only or full disk only costs time
            if locked:
                remove_drafts(path)
            write_atomically(path, content, mode=0o600)
            os.utime(path, ns=(_SEALED_NS, _SEALED_NS))
    return _open(path, key) or Store(content)


def last_store(name: str, folder: Path) -> Store | None:
    """The cache that this engine last built for `folder`, whatever has become of its files since."""
    return _open(_path(name, folder), _engine())


def fingerprint(files: Iterable[Path], *more: object) -> str:
    """A text that changes when one of `files`, the engine or anything in `more` does."""
    return _engine() + _digest([[_stamp(str(file)) for file in files], more])


def _path(name: str, folder: Path) -> Path:
    return cache_folder() / f"{name[:64]}-{zlib.crc32(encode(f'{folder}|{_ENGINE}')):08x}.npcx"


def _digest(value: object) -> str:
    description = encode(repr(value))
    return f"{zlib.crc32(description):08x}{zlib.adler32(description):08x}"


@cache
def _engine() -> str:
    # The files themselves count, not just the version, for the sake of editable installs.
    stamps = []
    for folder, subfolders, files in os.walk(_ENGINE):
        subfolders[:] = sorted(name for name in subfolders if name != "__pycache__")
        stamps += [_stamp(f"{folder}/{name}") for name in sorted(files)]
    return _digest([__version__, sys.version, sys.byteorder, _stamp(snowball.library().file), stamps])


def _stamp(file: str) -> object:
    try:
        status = os.stat(file)  # noqa: PTH116 (this runs a hundred times at each start)
    except OSError:
        return file
    return file, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _open(path: Path, key: str) -> Store | None:
    try:
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            store = Store(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
            if not str(store.header.get("fingerprint")).startswith(key):
                return None
            # Reading a large file whole would cost more than all the rest of starting up.
            if status.st_size > _ALWAYS_CHECKED_BYTES and status.st_mtime_ns == _SEALED_NS:
                return store
            file.seek(CHECKED_FROM)
            checksum = 0
            while block := file.read(1 << 20):
                checksum = zlib.crc32(block, checksum)
            return store if checksum == store.checksum else None
    except (OSError, ValueError, DamagedStoreError):
        return None


@contextmanager
def _lock(path: Path) -> Iterator[bool]:
    """Let one of several racing processes do the work. Renaming makes the race safe even without a lock."""
    with ExitStack() as stack:
        locked = False
        with suppress(OSError, ImportError):
            import fcntl

            path.parent.mkdir(parents=True, exist_ok=True)
            fcntl.flock(stack.enter_context(path.with_suffix(".lock").open("a")), fcntl.LOCK_EX)
            locked = True
        yield locked
