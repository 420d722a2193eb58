"""`npc-forge uninstall`."""

import os

import click

from npcforge_cli.carrying import is_spare
from npcforge_cli.completion import npc_names
from npcforge_cli.filesystem import plain_os_errors
from npcforge_cli.manifest import read_manifest
from npcforge_cli.output import show
from npcforge_cli.pip_commands import pip_command
from npcforge_cli.setup_script import SETUP
from npcforge_cli.staging import package_named, registry_folder, tidy, withdraw
from npcforge_core import NpcForgeError
from npcforge_core.errors import did_you_mean
from npcforge_core.misses import MissLog
from npcforge_core.paths import overlay_folder
from npcforge_core.registry import listings


@click.command()
@click.argument("npc", shell_complete=npc_names)
def uninstall(npc: str) -> None:
    """Take an NPC's folder or link out of the registry. What you added to it, and your overlay, are kept."""
    with plain_os_errors():
        tidy()
        name = _installed_name(npc)
        target, package = registry_folder(name), package_named(name)
        if package and not os.path.lexists(target):
            show(f"{name} is in the Python package {package}. To remove it, run", err=True)
            show(pip_command("uninstall", package.split()[0]))
            raise SystemExit(1)
        link = target.readlink() if target.is_symlink() else None
        had_setup = os.path.isfile(target / SETUP)  # noqa: PTH113 (never raises)
        if not link:
            read_manifest(target)  # which refuses a newer format
        withdraw(target, is_spare)
    show(f"Uninstalled {name}." + (f" {link} is untouched." if link else ""))
    if had_setup:
        show("Whatever its setup.sh did elsewhere is not undone.")
    if overlay_folder(name).exists():
        show(f"Your overlay stays in {overlay_folder(name)}")
    if (misses := MissLog(name).path.parent).is_dir() and any(misses.iterdir()):
        show(f"The messages that it missed stay in {misses}")
    if package:
        show(f"The package {package} has that name too. To remove it, run")
        show(f"  {pip_command('uninstall', package.split()[0])}")
    elif os.path.lexists(other := registry_folder(name)):
        show(f"The name now leads to {other}")


def _installed_name(given: str) -> str:
    """Only what is directly in the registry is ever removed, whatever path is given."""
    name = given.strip().lower().rstrip(os.sep)
    if os.sep in name or name in (".", ".."):
        folder = os.path.realpath(os.path.expanduser(given))  # noqa: PTH111
        for listing in listings():
            if listing.source == (entry := registry_folder(listing.name)) and folder == os.path.realpath(entry):
                return listing.name
    elif name and name[0] != "." and (package_named(name) or os.path.lexists(registry_folder(name))):
        return name
    hint = did_you_mean(name, (listing.name for listing in listings()))
    raise NpcForgeError(f'"{given}" is not an installed NPC. {hint}`npc-forge list` shows those that are.')
