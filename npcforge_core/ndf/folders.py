"""Which files of a folder are data, and in what order they load."""

import os
from pathlib import Path
from typing import NamedTuple

_SUFFIXES = (".json", ".jsonl")
_NOT_DATA = ("eval.json", "algorithm_templates/", "web_templates/", "dist/")
_DEFINITIONS = {
    "vocabulary": "vocabulary/vocabulary.json",
    "synonyms": "vocabulary/templates.json",
    "types": "types.json",
    "rules": "rules.json",
    "slots": "slots.json",
}


class Folder(NamedTuple):
    """An NPC's own folder, the user's overlay on it, or a knowledge pack. Every file is optional."""

    config: Path | None
    definitions: dict[str, Path]
    intents: list[Path]
    strays: list[Path]
    """JSON files that look like data but have a name that does not load."""
    is_overlay: bool = False

    def files(self) -> list[Path]:
        return [*filter(None, [self.config]), *self.definitions.values(), *self.intents]


def is_npc_folder(path: Path) -> bool:
    return os.path.isfile(path / "config.json") or os.path.isdir(path / "dataset")  # noqa: PTH112, PTH113 (never raises)


def scan_folder(root: Path, *, is_overlay: bool = False) -> Folder:
    dataset = root / "dataset"
    names = _json_files(dataset)

    def family(prefix: str) -> list[str]:
        numbered = [name for name in names if name.rpartition("/")[2].startswith(f"{prefix}_")]
        return numbered or [name for name in names if name in (f"{prefix}.json", f"{prefix}.jsonl")]

    intents = family("dataset") + [name for name in names if name == "personality.json"] + family("templates")
    used = {*intents, *_DEFINITIONS.values()}
    return Folder(
        config=root / "config.json" if os.path.lexists(root / "config.json") else None,
        definitions={kind: dataset / name for kind, name in _DEFINITIONS.items() if name in names},
        intents=[dataset / name for name in intents],
        strays=[dataset / name for name in names if name not in used and not name.startswith(_NOT_DATA)],
        is_overlay=is_overlay,
    )


def scan_packs(root: Path) -> Folder:
    """Every JSON or JSONL file under `root` is a list of intents, whatever its name."""
    return Folder(None, {}, [root / name for name in _json_files(root)], [])


def _json_files(root: Path) -> list[str]:
    """Sorted, so that no answer depends on the order in which files were made."""
    names: list[str] = []
    visited = set()

    def note_unreadable(error: OSError) -> None:
        # Listed as a file, so that reading it reports the error and its intents do not vanish in silence.
        if isinstance(error, PermissionError):
            names.append(os.path.relpath(f"{error.filename}/dataset_*.json", root).replace(os.sep, "/"))

    for folder, subfolders, files in os.walk(root, onerror=note_unreadable, followlinks=True):
        if (real := os.path.realpath(folder)) in visited:  # a link back to a folder above
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        prefix = f"{folder}/"[len(str(root)) + 1 :].replace(os.sep, "/")
        names += [prefix + name for name in files if name.lower().endswith(_SUFFIXES) and not name.startswith(".")]
    return sorted(names)
