"""`npc-forge list` and `npc-forge plugins`."""

import textwrap
from pathlib import Path
from typing import Any

import click

from npcforge_cli.added_commands import AddedCommands
from npcforge_cli.main import BUILT_IN_NAMES
from npcforge_cli.output import json_option, shell_line, show, show_json, table_lines
from npcforge_cli.summary import summarise
from npcforge_core import DatasetError, NpcForgeError, printable
from npcforge_core.paths import npc_folders
from npcforge_core.plugins import KINDS, Plugins
from npcforge_core.registry import Listing, listings

_WIDTH, _NAME_WIDTH = 80, 26
_COUNTS = ("intents", "templates", "vocabulary")
_UNKNOWN = dict.fromkeys(("creator", *_COUNTS, "size", "modified", "folder", "error"))


@click.command("list")
@json_option
def list_npcs(as_json: bool) -> None:
    """List the installed NPCs."""
    rows = sorted([*map(_describe, listings()), *_dead_links()], key=lambda row: row["name"])
    if as_json:
        show_json(rows)
    elif not rows:
        show("No NPC is installed. `npc-forge create NAME` makes one.")
    else:
        header, *lines = table_lines(["name", *_COUNTS, "size", "modified"], [_cells(row) for row in rows])
        show(header, bold=True)
        for line, row in zip(lines, rows, strict=True):
            show(line)
            _show_notes(row)


def _describe(listing: Listing) -> dict[str, Any]:
    source = listing.source
    origin = str(source) if isinstance(source, Path) else source.distribution
    link = str(source.resolve()) if isinstance(source, Path) and source.is_symlink() else None
    row = {"name": listing.name, "kind": listing.kind, "origin": origin, "link": link, "shadowed": listing.is_shadowed}
    try:
        location = listing.locate()
        return row | _UNKNOWN | summarise(location) | {"folder": str(location.folder)}
    except DatasetError:
        command = shell_line("npc-forge", "validate", origin if listing.is_shadowed else listing.name)
        return row | _UNKNOWN | {"error": f"Its files have errors; `{command}` shows them."}
    except (NpcForgeError, OSError) as error:
        return row | _UNKNOWN | {"error": str(error)}


def _dead_links() -> list[dict[str, Any]]:
    """What `install --dev` linked, and has since been moved or deleted."""
    links = [link for root in npc_folders() for link in root.glob("[!.]*") if link.is_symlink() and not link.exists()]
    return [
        {"name": link.name.lower(), "kind": "folder", "origin": str(link), "link": str(link.readlink())}
        | _UNKNOWN
        | {"shadowed": False, "error": "The folder that it links to is gone. Install it again, or uninstall it."}
        for link in sorted(links)
    ]


def _cells(row: dict[str, Any]) -> list[str]:
    name = _fit(row["name"], _NAME_WIDTH)
    if row["error"]:
        return [name, *"-----"]
    return [name, *(f"{row[key]:,}" for key in _COUNTS), _size(row["size"]), row["modified"][:10]]


def _show_notes(row: dict[str, Any]) -> None:
    origin = f"link to {_short(row['link'])}" if row["link"] else f"{row['kind']} {_short(row['origin'])}"
    notes = [f"creator: {row['creator']}"] * bool(row["creator"]) + [f"origin: {origin}"]
    for note in [together] if len(together := ", ".join(notes)) <= _WIDTH - 2 else notes:
        show(f"  {_fit(note, _WIDTH - 2)}", dim=True)
    shadowed = f'It is shadowed by the "{row["name"]}" above. Load it by its path.' * row["shadowed"]
    for note, colour in ((shadowed, "yellow"), (row["error"] or "", "red")):
        for line in textwrap.wrap(printable(note), _WIDTH - 2, break_on_hyphens=False):
            show(f"  {line}", fg=colour)


def _short(path: str) -> str:
    return f"~/{Path(path).relative_to(Path.home())}" if Path(path).is_relative_to(Path.home()) else path


def _fit(text: str, width: int) -> str:
    text, half = printable(" ".join(text.split())), width // 2
    return text if len(text) <= width else f"{text[: half - 1]}…{text[half - width :]}"


def _size(size: int) -> str:
    if size < 1000:
        return f"{size} B"
    return f"{size / 1e3:.0f} kB" if size < 999_500 else f"{size / 1e6:.1f} MB"


@click.command("plugins", short_help="List the installed plugins.")
@json_option
def list_plugins(as_json: bool) -> None:
    """List the installed plugins, and the names that a config can use."""
    plugins, added = Plugins().all(), AddedCommands(BUILT_IN_NAMES)
    if as_json:
        show_json(
            [
                {"name": plugin.name, "origin": plugin.origin, "error": plugin.error or added.errors.get(plugin.name)}
                | {key: list(plugin.parts.get(key, ())) for key in KINDS}
                | {"commands": added.names.get(plugin.name, [])}
                for plugin in plugins
            ]
        )
        return
    for plugin in plugins:
        show(f"{plugin.name} ({plugin.origin})", bold=True)
        if plugin.error:
            show(f"  failed to load: {plugin.error}", fg="red")
        elif plugin.name in added.errors:
            show(f"  failed to add a command: {added.errors[plugin.name]}", fg="red")
        for key, parts in plugin.parts.items():
            show(f"  {key}: {', '.join(parts)}")
        if plugin.name in added.names:
            show(f"  commands: {', '.join(added.names[plugin.name])}")
