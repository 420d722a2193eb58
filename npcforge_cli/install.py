"""`npc-forge install`."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

import npcforge_core
from npcforge_cli.carrying import Carried, carry_over, is_spare
from npcforge_cli.copying import copy_npc
from npcforge_cli.filesystem import plain_os_errors
from npcforge_cli.manifest import read_manifest, restore_manifest, write_manifest
from npcforge_cli.output import count, shell_line, show
from npcforge_cli.pip_commands import pip_command
from npcforge_cli.setup_script import SETUP, has_consent, run_setup, setup_line
from npcforge_cli.staging import is_backup, npc_name, package_named, registry_folder, staged, tidy
from npcforge_core import DatasetError, NpcForgeError
from npcforge_core.ndf.folders import is_npc_folder
from npcforge_core.paths import npc_folders

_MOST_NAMED = 8


@click.command()
@click.argument("path", type=click.Path())
@click.option("--dev", is_flag=True, help="Link to the folder instead of copying it, so that edits are live.")
@click.option("--name", help="What to call the NPC, instead of naming it after its folder.")
@click.option("-y", "--yes", is_flag=True, help="Run its setup.sh without asking.")
@click.option("--no-setup", is_flag=True, help="Do not run its setup.sh.")
def install(path: str, dev: bool, name: str | None, yes: bool, no_setup: bool) -> None:
    """Install the NPC in a folder, or update it. What you added to the installed copy is kept."""
    source = Path(os.path.abspath(os.path.expanduser(path)))  # noqa: PTH100, PTH111 (a link keeps its own name)
    with plain_os_errors():
        _require_npc_folder(source, path, dev)
        name = _name_for(source, name)
        _validate(source)
        tidy()
        target = registry_folder(name)
        is_in_place = source == target or (not target.is_symlink() and target.exists() and source.samefile(target))
        if not is_in_place:
            _refuse_nesting(source.resolve(), target, dev)
    has_setup = (source / SETUP).is_file()
    # Asked before anything changes, so that Ctrl-C at the question installs nothing.
    runs_setup = has_setup and not no_setup and (yes or has_consent(source))

    if is_in_place:
        show(f"{name} is already installed: {target} is the registry's own folder.")
    else:
        _put(source, name, target, dev)
    if package := package_named(name):
        show(f"The package {package} shadows it: load it by its path, or run", err=True, fg="yellow")
        show(f"  {pip_command('uninstall', package.split()[0])}", err=True, fg="yellow")
    if runs_setup:
        run_setup(name, target, dev=dev)
    elif has_setup:
        by_hand = setup_line(target, dev=dev)
        show(f"Its setup.sh was not run. Read it, then install with --yes, or run\n  {by_hand}", err=True)


def _require_npc_folder(source: Path, given: str, dev: bool) -> None:
    if not given or not source.exists():
        raise NpcForgeError(f'There is no folder "{given}". Give the path of an NPC\'s folder.')
    if _is_python_project(source):
        show(f"Nothing was installed: {source} is a Python package, which pip installs. Run", err=True)
        show(pip_command("install", *["-e"] * (dev and source.is_dir()), source))
        raise SystemExit(1)
    if not is_npc_folder(source):
        raise NpcForgeError(f"{source} is not an NPC. Give the folder that holds config.json or dataset/.")


def _is_python_project(source: Path) -> bool:
    """An NPC's folder may have a pyproject.toml just for its author's tools."""
    files = [file for name in ("pyproject.toml", "setup.py", "setup.cfg") if (file := source / name).is_file()]
    if is_npc_folder(source):
        return any(b"npcforge.npcs" in file.read_bytes() for file in files)
    return bool(files) or source.suffix == ".whl"


def _name_for(source: Path, chosen: str | None) -> str:
    try:
        return npc_name(source.name if chosen is None else chosen)
    except NpcForgeError as error:
        raise NpcForgeError(f"{error}{' Give one with --name.' * (chosen is None)}") from error


def _validate(source: Path) -> None:
    diagnostics = npcforge_core.validate(source)
    if errors := [each for each in diagnostics if each.severity == "error"]:
        raise NpcForgeError(f"Nothing was installed.\n{DatasetError(errors)}")
    _point_to_warnings("It has", len(diagnostics), source)


def _point_to_warnings(lead: str, warnings: int, folder: Path) -> None:
    if warnings:
        command = shell_line("npc-forge", "validate", folder)
        show(f"{lead} {count(warnings, 'warning')}; see `{command}`.", err=True, fg="yellow")


def _refuse_nesting(source: Path, target: Path, dev: bool) -> None:
    registry = target.parent.resolve()
    if source.is_relative_to(registry / target.name):
        raise NpcForgeError(f"{source} is inside the folder that it would replace. Move it out of {target} first.")
    if dev and any(source.is_relative_to(root.resolve()) for root in npc_folders()):
        raise NpcForgeError(f"{source} is inside the registry, where a link to it may break. Leave out --dev.")
    if not dev and registry.is_relative_to(source):
        raise NpcForgeError(f"{source} holds the registry, so it cannot be copied into it. Link to it with --dev.")


def _put(source: Path, name: str, target: Path, dev: bool) -> None:
    is_update, carried = os.path.lexists(target), Carried([], [], [])
    replaces_a_copy = target.is_dir() and not target.is_symlink()
    manifest = read_manifest(target) if replaces_a_copy else None  # which refuses a newer format
    left: list[str] = []
    try:
        with staged(name, replace=True, is_spare=partial(is_spare, successor=None if dev else target)) as draft:
            if dev:
                if manifest:
                    left = [path for path in manifest.users_files(target) if not os.path.lexists(source / path)]
                draft.rmdir()
                draft.symlink_to(source.resolve(), target_is_directory=True)
            else:
                copy_npc(source, draft)
                write_manifest(draft)
                if replaces_a_copy:
                    carried = carry_over(target, draft)
                if is_backup(source):
                    restore_manifest(source, draft)
    except DatasetError as error:
        if not carried.kept:
            raise
        raise NpcForgeError(
            f"Nothing was installed: with the files kept from the old copy, it has errors.\n{error}\n"
            f"Mend those files, or first run `npc-forge uninstall {name}`, which keeps them in a backup."
        ) from error
    if dev:
        show(f"Linked {name} to {source.resolve()}, so edits there are live.")
    else:
        show(f"{'Updated' if is_update else 'Installed'} {name} in {target}")
    _show_names("Yours, and now only in the old folder", left)
    _show_names("Kept from the old copy", carried.kept)
    _show_names("Settings that keep your value, not the new one", carried.settings)
    _show_names("Replaced, with your version in the old folder", carried.replaced)
    if any(path.startswith("dataset/") for path in carried.kept):  # they may repeat or hide the new intents
        _point_to_warnings("With what was kept, it has", len(npcforge_core.validate(target)), target)


def _show_names(label: str, paths: Sequence[str]) -> None:
    # A repository or an environment is one thing to its owner.
    names = list(dict.fromkeys(path.partition("/")[0] if path.startswith(".") else path for path in paths))
    if names:
        more = f" and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
        show(f"{label}: {', '.join(names[:_MOST_NAMED])}{more}")
