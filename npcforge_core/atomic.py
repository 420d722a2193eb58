"""Writing a file so that a reader, or a crash, sees all of it or none of it."""

import os
import stat
import time
from contextlib import suppress
from pathlib import Path

_DRAFT = ".npcforge.tmp"
_ABANDONED_SECONDS = 3600


def write_atomically(path: Path, content: bytes, *, mode: int = 0o666, replace: bool = True) -> None:
    """Write `path`, keeping its permissions if it exists. Without `replace`, an existing file is an error."""
    if replace:
        path = path.resolve()  # a link stays a link
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(path.parent)
    draft = path.with_name(f".{path.name[:50]}.{os.urandom(4).hex()}{_DRAFT}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if replace:
            with suppress(FileNotFoundError):
                draft.chmod(stat.S_IMODE(path.stat().st_mode))
            draft.replace(path)
        else:
            path.hardlink_to(draft)
    except OSError as error:
        error.filename = str(path)  # a failed write names no file, and the draft means nothing to the user
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def remove_drafts(path: Path) -> None:
    """Remove what killed writers of `path` left behind. The caller makes sure that none is still writing."""
    for draft in path.parent.glob(f".*{_DRAFT}"):
        if draft.name.rsplit(".", 3)[0] == f".{path.name[:50]}":
            draft.unlink(missing_ok=True)


def _remove_abandoned(folder: Path) -> None:
    """Without a lock, only its age tells a killed writer's draft from one that is being written."""
    with suppress(OSError):
        for name in os.listdir(folder):  # noqa: PTH208 (a folder may hold thousands of sessions)
            if name.endswith(_DRAFT) and time.time() - (folder / name).lstat().st_mtime > _ABANDONED_SECONDS:
                (folder / name).unlink()
