"""Carrying what a user added to an installed NPC, or edited in it, over to its next version."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from npcforge_cli.editing import EditedFile
from npcforge_cli.manifest import digest, read_manifest, read_settings
from npcforge_core import write_atomically

_LEARNED = "dataset/dataset_generated_by_user.json"
_ABSENT = object()


class Carried(NamedTuple):
    kept: list[str]
    replaced: list[str]
    """The user's files that the new version has in another form. They survive only in the backup."""
    settings: list[str]
    """Where the user's value prevailed over another in the new config.json."""


def carry_over(old: Path, new: Path) -> Carried:
    """`new` has its own manifest already, so that what is carried still counts as the user's next time."""
    before, after, carried = read_manifest(old), read_manifest(new), Carried([], [], [])
    names = before.users_files(old)
    # It is the user's even if it came in with an install, as it does from the original's folder.
    if _LEARNED not in (*names, *after.files) and (old / _LEARNED).is_file():
        names.append(_LEARNED)
    for name in names:
        if name in after.files and after.files[name] == digest(old / name):
            continue
        is_contested = name in after.files and after.files[name] != before.files.get(name) and name != _LEARNED
        if is_contested and name == "config.json" and (mine := read_settings(old)) is not None:
            settings = _merge(before.config, mine, after.config, carried.settings)
            write_atomically(new / name, EditedFile(old / name).holding(settings))
            carried.kept.append(name)
        elif is_contested or not copy_entry(old, new, name):
            carried.replaced.append(name)
        else:
            carried.kept.append(name)
    return carried


def is_spare(old: Path, successor: Path | None = None) -> bool:
    """Whether deleting `old` loses nothing of the user's."""
    names = read_manifest(old).users_files(old) if old.is_dir() else [""]
    return all(successor and digest(old / name) == digest(successor / name) for name in names)


def copy_entry(old: Path, new: Path, name: str) -> bool:
    """Return whether the new folder had a place for it."""
    source, copy = old / name, new / name
    parents = [new / parent for parent in Path(name).parents]
    if any(each.is_symlink() or each.is_file() for each in parents):
        return False
    if source.is_dir() and not source.is_symlink():
        if not os.path.lexists(copy):
            copy.mkdir(parents=True)
        return copy.is_dir()
    if digest(copy) == "folder" or not (source.is_file() or source.is_symlink()):
        return False
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.unlink(missing_ok=True)
    shutil.copy2(source, copy, follow_symlinks=False)
    return True


def _merge(
    base: Mapping[str, Any], mine: Mapping[str, Any], theirs: Mapping[str, Any], prevailed: list[str], prefix: str = ""
) -> dict[str, Any]:
    """The new settings, except where the user's differ from those that were installed."""
    merged = {}
    for key in {**theirs, **mine}:
        was, own, offered = (each.get(key, _ABSENT) for each in (base, mine, theirs))
        if isinstance(own, dict) and isinstance(offered, dict):
            merged[key] = _merge(was if isinstance(was, dict) else {}, own, offered, prevailed, f"{prefix}{key}.")
            continue
        merged[key] = offered if own == was else own
        if offered not in (merged[key], was, _ABSENT):
            prevailed.append(prefix + key)
    return {key: value for key, value in merged.items() if value is not _ABSENT}
