"""The record of what was put in a registry folder, which tells those files from the ones that are the user's."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from npcforge_core import NpcForgeError, write_atomically
from npcforge_core.ndf.diagnostics import Report
from npcforge_core.ndf.documents import read_document

MANIFEST = ".installed.json"
_VERSION = 1


class Manifest(NamedTuple):
    files: Mapping[str, str]
    """The digest of each, by its path in the folder."""
    config: Mapping[str, Any]

    def users_files(self, folder: Path) -> list[str]:
        """What has been added to `folder` or edited in it."""
        return [
            name for name in contents(folder) if name not in self.files or self.files[name] != digest(folder / name)
        ]


def write_manifest(folder: Path) -> None:
    files = {name: digest(folder / name) for name in contents(folder)}
    _write(folder, Manifest(files, read_settings(folder) or {}))


def restore_manifest(backup: Path, folder: Path) -> None:
    """What was the user's in a backup is theirs again in `folder`, its copy."""
    _write(folder, read_manifest(backup))


def _write(folder: Path, manifest: Manifest) -> None:
    write_atomically(folder / MANIFEST, json.dumps({"version": _VERSION, **manifest._asdict()}, indent=1).encode())


def read_manifest(folder: Path) -> Manifest:
    """Without a sound one, every file counts as the user's."""
    try:
        record = json.loads((folder / MANIFEST).read_bytes())
        if record["version"] > _VERSION:
            raise NpcForgeError(
                f"{folder / MANIFEST} has version {record['version']}, from a newer NPC-Forge. Upgrade to change it."
            )
        return Manifest(dict(record["files"]), dict(record["config"]))
    except (OSError, ValueError, KeyError, TypeError):
        return Manifest({}, {})


def read_settings(folder: Path) -> dict[str, Any] | None:
    document = read_document(folder / "config.json", Report())
    return document.value if document and isinstance(document.value, dict) else None


def contents(folder: Path, prefix: str = "") -> Iterator[str]:
    """The files, links and empty folders. No link is followed."""
    entries = sorted(folder.iterdir())
    if prefix and not entries:
        yield prefix.rstrip("/")
    for entry in entries:
        if entry.is_dir() and not entry.is_symlink():
            yield from contents(entry, f"{prefix}{entry.name}/") if entry.name != "__pycache__" else ()
        elif prefix or entry.name != MANIFEST:
            yield prefix + entry.name


def digest(path: Path) -> str:
    if path.is_symlink():
        return f"link to {path.readlink()}"
    if not path.is_file():
        return "folder" if path.is_dir() else "special" if os.path.lexists(path) else "absent"
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
