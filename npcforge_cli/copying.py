"""Copying an NPC's folder, without what belongs to its author's tools."""

import os
import shutil
from pathlib import Path

from npcforge_cli.manifest import MANIFEST

_LEFT_BEHIND = {MANIFEST, ".git", ".hg", ".svn", ".venv", ".mypy_cache", ".pytest_cache", ".ruff_cache", "__pycache__"}
_READ_BY_THE_ENGINE = ("config.json", "dataset", "scripts", "tests")


def copy_npc(source: Path, destination: Path) -> None:
    """Links are followed where the engine would follow them, so that the copy stands alone. Others stay links."""

    def copy_folder(relative: Path, above: list[Path]) -> None:
        (destination / relative).mkdir(parents=True, exist_ok=True)
        for entry in sorted((source / relative).iterdir()):
            path, real = relative / entry.name, Path(os.path.realpath(entry))
            if entry.name in _LEFT_BEHIND or os.path.exists(entry / "pyvenv.cfg"):  # noqa: PTH110 (never raises)
                continue
            if entry.is_symlink() and not (path.parts[0] in _READ_BY_THE_ENGINE and entry.exists()):
                is_inside = real.is_relative_to(above[0])
                (destination / path).symlink_to(os.path.relpath(real, above[0] / relative) if is_inside else real)
            elif entry.is_file():
                shutil.copyfile(entry, destination / path)
                (destination / path).chmod(entry.stat().st_mode & 0o777 | 0o600)
            elif entry.is_dir() and not any(each.is_relative_to(real) for each in (*above, destination.resolve())):
                copy_folder(path, [*above, real])

    copy_folder(Path(), [source.resolve()])
