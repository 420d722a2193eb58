"""The temporary folder through which termy and one command talk."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from npc_termy.exits import TermyError

_PREFIX = "termy.run."
_LOCKED = "locked"


@contextmanager
def new_workspace() -> Iterator[Path]:
    """A termy whose terminal is closed cannot remove its folder, which holds the environment, so the next one does."""
    with ExitStack() as stack:
        try:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True)))
        except OSError as error:
            raise TermyError(f"No temporary folder can be made ({error}). Set TMPDIR to one with room.") from error
        with suppress(OSError, ImportError):  # not every system has locks
            stack.enter_context(_lock(folder))
            (folder / _LOCKED).touch()
            _remove_abandoned(folder)
        yield folder


def _remove_abandoned(own: Path) -> None:
    for folder in own.parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            # One without the mark may be so new that its termy has yet to lock it.
            if folder != own and folder.lstat().st_uid == os.getuid() and (folder / _LOCKED).exists():
                with _lock(folder):
                    shutil.rmtree(folder)


@contextmanager
def _lock(folder: Path) -> Iterator[None]:
    """Raises OSError if a living process has it."""
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
