"""Writing a file so that a reader, or a crash, sees all of it or none of it."""

import os
import stat
from contextlib import suppress
from pathlib import Path


def write_atomically(path: Path, content: bytes, *, mode: int = 0o666, replace: bool = True) -> None:
    """Write `path`, keeping its permissions if it exists. Without `replace`, an existing file is an error."""
    if replace:
        path = path.resolve()  # a link stays a link
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name[:100]}.{os.urandom(4).hex()}.tmp")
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
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(path: Path) -> None:
    """Remove what killed writers of `path` left behind. The caller makes sure that none is still writing."""
    for draft in path.parent.glob(".*.tmp"):
        if draft.name.startswith(f".{path.name[:100]}."):
            draft.unlink(missing_ok=True)
