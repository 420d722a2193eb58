"""`npc-forge list` and `npc-forge plugins`."""

from pathlib import Path
from typing import Any

import click

from npcforge_cli.output import json_option, show, show_json, show_progress, show_table
from npcforge_core import DatasetError, NpcForgeError
from npcforge_core.loading import open_layers
from npcforge_core.plugins import KINDS, Plugins
from npcforge_core.registry import Listing, listings


@click.command("list")
@json_option
def list_npcs(as_json: bool) -> None:
    """List the installed NPCs."""
    rows = [_describe(listing) for listing in listings()]
    if as_json:
        show_json(rows)
    elif not rows:
        show("No NPC is installed. Install one with pip, or give any command the path of an NPC folder.")
    else:
        header = ["name", "intents", "templates", "creator", "origin"]
        show_table(header, [[_cell(row.get(column, "-")) for column in header] for row in rows])
        for row in rows:
            if row["shadowed"]:
                show(f'{row["origin"]} is shadowed by the "{row["name"]}" listed above it. Load it by its path.')
            if row["error"]:
                show(f"{row['name']}: {row['error']}", fg="red")


def _cell(value: object) -> str:
    return f"{value:,}" if isinstance(value, int) else str(value)


def _describe(listing: Listing) -> dict[str, Any]:
    origin = str(listing.source) if isinstance(listing.source, Path) else listing.source.distribution
    row = {"name": listing.name, "kind": listing.kind, "origin": origin, "shadowed": listing.is_shadowed, "error": None}
    try:
        location = listing.locate()
        dataset = open_layers(location, show_progress)[0]
    except DatasetError:
        target = origin if listing.kind == "folder" else listing.name
        return row | {"error": f"Its files have errors; `npc-forge validate {target}` shows them."}
    except NpcForgeError as error:
        return row | {"error": str(error)}
    counts = {"intents": len(dataset), "templates": len(dataset.patterns)}
    return row | counts | {"creator": dataset.config.creator, "folder": str(location.folder)}


@click.command("plugins")
@json_option
def list_plugins(as_json: bool) -> None:
    """List the installed plugins, and the names that a config can use."""
    plugins = Plugins().all()
    if as_json:
        show_json(
            [
                {"name": plugin.name, "origin": plugin.origin, "error": plugin.error or None}
                | {key: list(plugin.parts.get(key, ())) for key in KINDS}
                for plugin in plugins
            ]
        )
        return
    for plugin in plugins:
        show(f"{plugin.name} ({plugin.origin})", bold=True)
        if plugin.error:
            show(f"  failed to load: {plugin.error}", fg="red")
        for key, parts in plugin.parts.items():
            show(f"  {key}: {', '.join(parts)}")
