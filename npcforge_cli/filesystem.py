"""What changing whole folders safely needs from the operating system."""

import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from npcforge_core import NpcForgeError

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2  # macOS calls the second RENAME_SWAP


@contextmanager
def plain_os_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # A copy that fails names both files, and it is the second that has no room.
        file = error.filename2 if error.filename2 and error.errno in (errno.ENOSPC, errno.EDQUOT) else error.filename
        where = f"{file}: " if file else ""
        raise NpcForgeError(f"{where}{error.strerror or error}. Nothing was changed.") from error


@contextmanager
def locked(folder: Path, *, wait: bool = True) -> Iterator[bool]:
    """Yield whether the lock was had. Some file systems have no locks; a process that dies lets go of its own."""
    if sys.platform == "win32":
        yield False
        return
    import fcntl

    descriptor, is_held = os.open(folder, os.O_RDONLY), False
    try:
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            is_held = True
        yield is_held
    finally:
        os.close(descriptor)


def exchange(one: Path, other: Path) -> bool:
    """Swap two paths in one step. False means that this system cannot, and that nothing has moved."""
    if sys.platform not in ("linux", "darwin"):
        return False
    import ctypes

    library, first, second = ctypes.CDLL(None, use_errno=True), os.fsencode(one), os.fsencode(other)
    if hasattr(library, "renameat2"):
        failed = library.renameat2(_AT_FDCWD, first, _AT_FDCWD, second, _RENAME_EXCHANGE)
    elif hasattr(library, "renamex_np"):
        failed = library.renamex_np(first, second, _RENAME_EXCHANGE)
    else:
        return False
    if failed and (code := ctypes.get_errno()) not in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP):
        raise OSError(code, os.strerror(code), str(other))
    return not failed


def remove_tree(folder: Path) -> None:
    """Delete as much as can be deleted, read-only folders too. Links are removed and never followed."""
    for parent, names, _ in os.walk(folder):
        for inner in (Path(parent, name) for name in names):
            with suppress(OSError):
                if not inner.is_symlink():
                    inner.chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)
