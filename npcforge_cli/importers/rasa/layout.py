"""Which files of a project folder are read."""

import os
from collections.abc import Iterator
from pathlib import Path

from npcforge_cli.importers.files import YAML_SUFFIXES
from npcforge_cli.importers.model import Remarks, SourceError, Spot

_NEVER_READ = {
    "actions": "Custom actions are Python code. Write each as a tool.",
    "tests": "Rasa's test stories.",
    "credentials": "Settings for channels.",
    "endpoints": "Settings for servers.",
}
_UNCONVERTED = (".md", ".json", ".txt")


def project_files(folder: Path, remarks: Remarks) -> list[Path]:
    """The YAML at the top and in data/ and domain/; or, in a folder that has neither, all of it."""
    entries = _entries(folder)
    is_a_project = any(entry.name in ("data", "domain") and entry.is_dir() for entry in entries)
    files: list[Path] = []
    for entry in entries:
        if entry.stem in _NEVER_READ:
            remarks.leave_out(Spot(entry), _NEVER_READ[entry.stem])
        elif entry.is_dir() and (entry.name in ("data", "domain") or not is_a_project):
            files += _files_under(entry, remarks)
        elif entry.is_dir() and any(each.suffix.lower() in YAML_SUFFIXES for each in _entries(entry)):
            remarks.leave_out(Spot(entry), "Only data/ and domain/ are searched. To import this folder, name it too.")
        elif entry.suffix.lower() in YAML_SUFFIXES:
            files.append(entry)
    if not files:
        mend = "Name a Rasa project with domain.yml and data/, or name the sheets themselves."
        raise SourceError(Spot(folder), f"The folder has no YAML file. {mend}")
    return files


def _files_under(folder: Path, remarks: Remarks) -> Iterator[Path]:
    for entry in _entries(folder):
        if entry.is_symlink() and entry.is_dir():
            remarks.leave_out(Spot(entry), "A link to a folder is not followed. To import it, name it too.")
        elif entry.is_dir():
            yield from _files_under(entry, remarks)
        elif entry.suffix.lower() in YAML_SUFFIXES:
            yield entry
        elif entry.suffix.lower() in _UNCONVERTED:
            remarks.leave_out(Spot(entry), "Only YAML is read. If this is training data, see `rasa data convert`.")


def _entries(folder: Path) -> list[Path]:
    try:
        entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    except OSError as error:
        raise SourceError(Spot(folder), f"The folder cannot be read: {error.strerror}.") from error
    return [entry for entry in entries if not os.path.lexists(entry / "pyvenv.cfg")]
