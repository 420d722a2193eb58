"""`npc-forge create`: a new NPC, a package of one, or a plugin, from the files in scaffolds/."""

import getpass
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import click

from npcforge_cli.completion import npc_names
from npcforge_cli.copying import copy_npc
from npcforge_cli.filesystem import plain_os_errors, remove_tree
from npcforge_cli.manifest import write_manifest
from npcforge_cli.output import shell_line, show, show_next
from npcforge_cli.pip_commands import pip_command
from npcforge_cli.staging import errors_in, npc_name, package_named, registry_folder, schema_line, staged
from npcforge_core import DatasetError, NpcForgeError
from npcforge_core.ndf.folders import is_npc_folder
from npcforge_core.paths import overlay_folder

_SCAFFOLDS = Path(__file__).with_name("scaffolds")
_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("name", required=False, shell_complete=npc_names)
@click.option("--package", metavar="DIR", type=_FOLDER, help="Make a pip distribution of the NPC, in this folder.")
@click.option("--plugin", metavar="DIR", type=_FOLDER, help="Make a plugin instead, in this folder.")
def create(name: str | None, package: Path | None, plugin: Path | None) -> None:
    """Make a small working NPC in the registry.

    --package takes the registry's folder of that NAME if there is one, and otherwise starts afresh. DIR must be new or
    empty, and gives the NAME if that is left out.
    """
    if package and plugin:
        raise click.UsageError("Give --package or --plugin, not both.")
    if (folder := package or plugin) is None:
        if name is None:
            raise click.UsageError("Give the NPC a NAME, as in `npc-forge create gitbot`.")
        _create_npc(npc_name(name))
        return
    folder = Path(os.path.abspath(os.path.expanduser(folder)))  # noqa: PTH100, PTH111 (a link keeps its own name)
    name = npc_name(re.sub(r"(?i)^npc(-?forge)?[-_]", "", folder.name) if name is None else name)
    if not name.isascii():
        raise NpcForgeError(f'"{name}" cannot be in the name of a Python package. Choose a name in ASCII.')
    if package:
        _create_package(name, folder)
    else:
        _create_plugin(name, folder)


def _create_npc(name: str) -> None:
    with staged(name) as draft:
        _write_npc(name, draft)
        write_manifest(draft)
    show(f"Created {name} in {registry_folder(name)}")
    show_next(
        f"npc-forge chat {name} hello",
        "edit dataset/dataset_main.json in that folder",
        f"npc-forge test {name}",
        "npc-forge serve",
    )


def _create_package(name: str, folder: Path) -> None:
    values, source = _project_names("npc", name), registry_folder(name)
    has_source = is_npc_folder(source)
    with _project(folder) as draft:
        _render("package", draft, values)
        if not has_source:
            _write_npc(name, draft / values["module"])
        elif errors := errors_in(source):
            raise DatasetError(errors)
        else:
            copy_npc(source, draft / values["module"])
        if not (marker := draft / values["module"] / "__init__.py").exists():
            marker.write_text(f'"""The files of the NPC {name}."""\n')
    show(f"Created the package {values['distribution']} in {folder}")
    if has_source:
        show(f"It holds a copy of {source}")
        show(f"Once installed, the package shadows that folder, so make further edits in {values['module']}/.")
        if overlay_folder(name).exists():
            show(f"Your overlay is not in the package: {overlay_folder(name)}")
    if rival := package_named(name):
        show(f'The installed package {rival} has an NPC called "{name}" too.', err=True, fg="yellow")
    show_next(shell_line("npc-forge", "test", folder / values["module"]), pip_command("install", folder))


def _create_plugin(name: str, folder: Path) -> None:
    values = _project_names("npcforge", name)
    if values["module"] in ("npcforge_core", "npcforge_cli", "npcforge_gateway"):
        raise NpcForgeError(f"{values['module']} is a part of NPC-Forge itself. Choose another name.")
    with _project(folder) as draft:
        _render("plugin", draft, values)
    show(f"Created the plugin {values['distribution']} in {folder}")
    show_next(
        shell_line("pytest", folder),
        pip_command("install", "-e", folder),
        f"npc-forge config NPC fallbacks --add {name}",
    )


def _project_names(prefix: str, name: str) -> dict[str, str]:
    words = [prefix, *re.findall(r"[a-z0-9]+", name)]
    if words == ["npc", "forge"]:
        raise NpcForgeError("npc-forge is the name of NPC-Forge itself. Choose another name.")
    return {"name": name, "distribution": "-".join(words), "module": "_".join(words)}


def _write_npc(name: str, folder: Path) -> None:
    try:
        creator = getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        creator = "Unknown"
    values = {
        "name": name,
        "creator": json.dumps(creator),
        "today": date.today().isoformat(),
        "config_schema": schema_line("config", folder),
        "dataset_schema": schema_line("dataset", folder),
        "tests_schema": schema_line("tests", folder),
    }
    _render("npc", folder, values)


def _render(scaffold: str, folder: Path, values: Mapping[str, str]) -> None:
    """Fill in each `{{name}}`, in paths too. The suffix `.in` keeps linters and pytest off the unfilled files."""

    def fill(text: str) -> str:
        return re.sub(r"\{\{(\w+)\}\}", lambda found: values[found[1]], text)

    for template in (_SCAFFOLDS / scaffold).rglob("*.in"):
        file = folder / fill(str(template.relative_to(_SCAFFOLDS / scaffold).with_suffix("")))
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(fill(template.read_text(encoding="utf-8")), encoding="utf-8")


@contextmanager
def _project(folder: Path) -> Iterator[Path]:
    """Yield a folder whose contents end up in `folder`: all of them, or none."""
    with plain_os_errors(), tempfile.TemporaryDirectory() as draft:
        if (existed := folder.exists()) and any(folder.iterdir()):
            raise NpcForgeError(f"{folder} is not empty, so it is left as it is. Give a new folder.")
        yield Path(draft)
        # Filled, not replaced, because it may be a shell's working folder.
        folder.mkdir(parents=True, exist_ok=existed)
        names = os.listdir(draft)  # noqa: PTH208
        try:
            for name in names:
                shutil.move(Path(draft, name), folder / name)
        except BaseException:
            for path in (folder / name for name in names):
                if path.is_dir():
                    remove_tree(path)
                else:
                    path.unlink(missing_ok=True)
            raise
