"""Finding NPCs: installed packages, folders in the user's data folder, and paths."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

from npcforge_core.entry_points import NPCS, EntryPoint, entry_points
from npcforge_core.errors import NpcNotFoundError, did_you_mean
from npcforge_core.ndf.folders import Folder, is_npc_folder, scan_folder, scan_packs
from npcforge_core.paths import npc_folders, overlay_folder

OUTGOING = ".outgoing-"
"""Where two folders cannot be swapped in one step, the old one has this before its name until the new one is there."""


class Location(NamedTuple):
    name: str
    folder: Path

    @property
    def overlay(self) -> Path:
        return overlay_folder(self.name)

    def sources(self) -> list[Folder]:
        return [scan_folder(self.folder), scan_folder(self.overlay, is_overlay=True)]

    def packs(self) -> Folder:
        return scan_packs(self.overlay / "packs")


class Listing(NamedTuple):
    name: str
    source: EntryPoint | Path
    is_shadowed: bool = False
    """Whether an earlier listing has the same name, so that this one loads only by its path."""

    @property
    def kind(self) -> Literal["package", "folder"]:
        return "folder" if isinstance(self.source, Path) else "package"

    def locate(self) -> Location:
        return Location(self.name, self.source if isinstance(self.source, Path) else _package_folder(self.source))


def listings() -> list[Listing]:
    """Every NPC that has a name, sorted by it. A package comes before a folder of the same name."""
    found = [Listing(point.name.lower(), point) for point in entry_points(NPCS)]
    for root in npc_folders():
        entries = sorted(os.listdir(root)) if os.access(root, os.R_OK) and root.is_dir() else []  # noqa: PTH208
        for entry in entries:
            name = entry.removeprefix(OUTGOING) or entry
            if name[0] != "." and (name == entry or name not in entries) and is_npc_folder(root / entry):
                found.append(Listing(name.lower(), root / entry))
    found.sort(key=lambda listing: listing.name)
    return [each._replace(is_shadowed=n > 0 and found[n - 1].name == each.name) for n, each in enumerate(found)]


def locate(npc: str | os.PathLike[str], *, by_name_only: bool = False) -> Location:
    """`npc` is a name or a folder's path. A word that is both is taken as the name."""
    known = listings() if isinstance(npc, str) and os.sep not in npc else []
    for listing in known:
        if listing.name == str(npc).strip().lower():
            return listing.locate()
    folder = Path(os.path.abspath(os.path.expanduser(npc)))  # noqa: PTH100, PTH111 (a link keeps its own name)
    if str(npc) and not by_name_only and os.path.exists(folder):  # noqa: PTH110
        if is_npc_folder(folder):
            return Location(folder.name.lower(), folder)
        raise NpcNotFoundError(f"{folder} is not an NPC. Give the folder that holds config.json or dataset/.")
    hint = did_you_mean(str(npc), (listing.name for listing in known))
    raise NpcNotFoundError(f'There is no NPC or folder "{npc}". {hint}`npc-forge list` shows the installed ones.')


def _package_folder(point: EntryPoint) -> Path:
    """An entry point names the package that is the NPC's folder, or an attribute that holds the folder's path."""
    try:
        if ":" in point.target:
            folder = Path(point.load())
        else:
            spec = find_spec(point.target)
            if spec is None or not spec.submodule_search_locations:
                raise ImportError(f"{point.target} is not a package")
            folder = Path(next(iter(spec.submodule_search_locations)))
        if not is_npc_folder(folder):
            raise FileNotFoundError(f"{folder} has no config.json or dataset/")
    except Exception as error:
        raise NpcNotFoundError(f'The NPC "{point.name}" is broken: {error}. Reinstall {point.distribution}.') from error
    return folder
