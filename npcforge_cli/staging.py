"""Changing the registry all at once: an error, Ctrl-C or a kill leaves the old NPC or the new one."""

import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Literal

import npcforge_core
from npcforge_cli.filesystem import exchange, locked, plain_os_errors, remove_tree
from npcforge_cli.output import show
from npcforge_core import DatasetError, Diagnostic, NpcForgeError, ndf
from npcforge_core.paths import npc_folders
from npcforge_core.registry import OUTGOING, listings

_LONGEST_NAME = 64
_WORK, _BACKUPS = ".staging-", ".backups"


def npc_name(text: str) -> str:
    """`text` as a name that can be a folder, a part of a URL and a model id."""
    name = text.strip().lower()
    if len(name) > _LONGEST_NAME:
        raise NpcForgeError(f"An NPC's name has at most {_LONGEST_NAME} characters, and this one has {len(name)}.")
    if not re.fullmatch(r"[^\W_]([\w.-]*[^\W_])?", name):
        near = "-".join(re.findall(r"[^\W_]+", name)) or "gitbot"
        raise NpcForgeError(
            f'"{text}" cannot be an NPC\'s name. Use letters and digits, with "-", "_" or "." between, as in "{near}".'
        )
    return name


def schema_line(kind: Literal["config", "dataset", "tests"], folder: Path) -> str:
    """The `$schema` value for config.json, or for a file directly in dataset/ or tests/, of the NPC in `folder`.

    The schema is copied into the NPC, so that an editor finds it offline and wherever the folder goes.
    """
    name = f"{kind}.schema.json"
    (folder / ".schemas").mkdir(parents=True, exist_ok=True)
    shutil.copyfile(Path(ndf.__file__).with_name("schemas") / name, folder / ".schemas" / name)
    return f"{'.' if kind == 'config' else '..'}/.schemas/{name}"


def registry_folder(name: str) -> Path:
    """Where the folder or link of this name is, even if it is broken; or else where it would go."""
    for root in npc_folders():
        for entry in sorted(root.iterdir()) if root.is_dir() else ():
            if entry.name.lower() == name:
                return entry
    return npc_folders()[0] / name


def errors_in(folder: Path) -> list[Diagnostic]:
    return [each for each in npcforge_core.validate(folder) if each.severity == "error"]


def package_named(name: str) -> str | None:
    """The name and version of the installed distribution that has an NPC of this name."""
    sources = (listing.source for listing in listings() if listing.name == name)
    return next((source.distribution for source in sources if not isinstance(source, Path)), None)


@contextmanager
def staged(name: str, *, replace: bool = False, is_spare: Callable[[Path], bool] = lambda old: False) -> Iterator[Path]:
    """Yield an empty folder. On a clean exit it is validated and becomes the NPC `name`.

    A folder that is replaced is kept as a backup, and the user is told, unless `is_spare` says that it holds nothing
    of theirs.
    """
    name = npc_name(name)
    with plain_os_errors():
        tidy()
        if not replace:
            _refuse_taken(name)
        target = registry_folder(name)
        with _work_folder(target.parent) as work:
            (draft := work / name).mkdir()
            yield draft
            _check(draft, target)
            with locked(target.parent):
                if not replace:
                    _refuse_taken(name)
                if os.path.lexists(target):
                    _replace(draft, target, work, is_spare)
                else:
                    draft.rename(target)


def withdraw(target: Path, is_spare: Callable[[Path], bool]) -> None:
    """Take a folder or a link out of the registry. A folder is kept as a backup unless `is_spare`."""
    with plain_os_errors(), _work_folder(target.parent) as work, locked(target.parent):
        _settle(target.rename(_backup_path(target)), work, is_spare)


def is_backup(folder: Path) -> bool:
    return folder.parent.name == _BACKUPS


def tidy() -> None:
    """Clear up after processes that were killed."""
    for root in filter(Path.is_dir, npc_folders()):
        with suppress(OSError), locked(root):
            for outgoing in root.glob(f"{OUTGOING}*"):
                home = root / outgoing.name.removeprefix(OUTGOING)
                outgoing.rename(_backup_path(home) if os.path.lexists(home) else home)
            for work in root.glob(f"{_WORK}*"):
                with suppress(OSError), locked(work, wait=False) as is_abandoned:
                    if is_abandoned:
                        remove_tree(work)


def _refuse_taken(name: str) -> None:
    if os.path.lexists(folder := registry_folder(name)):
        raise NpcForgeError(f'"{name}" already exists, in {folder}. Choose another name, or uninstall it first.')
    if package := package_named(name):
        raise NpcForgeError(f'"{name}" already exists, in the package {package}. Choose another name.')


@contextmanager
def _work_folder(root: Path) -> Iterator[Path]:
    """It is inside the registry, so that a rename reaches it, and locked for as long as its process lives."""
    root.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        with locked(root):
            work = Path(tempfile.mkdtemp(prefix=_WORK, dir=root))
            stack.enter_context(locked(work))
        stack.callback(remove_tree, work)
        yield work


def _check(draft: Path, target: Path) -> None:
    errors = errors_in(draft)
    for number, error in enumerate(errors):
        if error.place.file.is_relative_to(draft):  # which is about to be deleted
            file = target / error.place.file.relative_to(draft)
            errors[number] = error._replace(place=error.place._replace(file=file))
    if errors:
        raise DatasetError(errors)


def _replace(draft: Path, target: Path, work: Path, is_spare: Callable[[Path], bool]) -> None:
    # The swap happens among the backups, so that the old folder is never where `tidy` would delete it.
    backup, outgoing = _backup_path(target), target.with_name(OUTGOING + target.name)
    new = draft.lstat()
    try:
        draft.rename(backup)
        if not exchange(backup, target):
            target.rename(outgoing)  # the registry lists it under its old name until the new folder is there
            backup.rename(target)
    finally:
        if os.path.lexists(backup) and os.path.samestat(backup.lstat(), new):
            backup.rename(draft)
        if os.path.lexists(outgoing):
            outgoing.rename(backup if os.path.lexists(target) else target)
        with suppress(OSError):
            backup.parent.rmdir()
    _settle(backup, work, is_spare)


def _backup_path(target: Path) -> Path:
    (backups := target.with_name(_BACKUPS)).mkdir(exist_ok=True)
    stem = f"{target.name}-{time.strftime('%Y%m%d-%H%M%S')}"
    paths = (backups / (f"{stem}-{number}" if number else stem) for number in count())
    return next(path for path in paths if not os.path.lexists(path))


def _settle(backup: Path, work: Path, is_spare: Callable[[Path], bool]) -> None:
    with suppress(OSError):  # what cannot be read cannot be called spare
        if backup.is_symlink() or is_spare(backup):
            backup.rename(work / ".old")
            backup.parent.rmdir()
    if os.path.lexists(backup):
        show(f"The old folder is kept, with everything in it, as {backup}", err=True)
