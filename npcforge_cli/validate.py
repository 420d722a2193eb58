"""`npc-forge validate`."""

from collections import Counter
from typing import Any

import click

import npcforge_core
from npcforge_cli.checks.results import place_to_json
from npcforge_cli.completion import npc_names
from npcforge_cli.output import count, json_option, show, show_json
from npcforge_cli.packs.store import installed
from npcforge_core import Diagnostic, NpcNotFoundError
from npcforge_core.registry import listings, locate


@click.command(short_help="Report every problem in an NPC's files.")
@click.argument("npcs", metavar="[NPC]...", nargs=-1, shell_complete=npc_names)
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@json_option
def validate(npcs: tuple[str, ...], strict: bool, as_json: bool) -> None:
    """Report every problem in an NPC's files, or in those of all installed NPCs."""
    rows, failed = [], False
    for npc in npcs or dict.fromkeys(listing.name for listing in listings()):
        try:
            diagnostics = _worth_showing(npc, npcforge_core.validate(npc))
        except NpcNotFoundError as error:
            show(f"Error: {error}", err=True)
            failed = True
            continue
        tally = Counter(diagnostic.severity for diagnostic in diagnostics)
        failed |= bool(diagnostics if strict else tally["error"])
        rows += [_row(npc, diagnostic) for diagnostic in diagnostics]
        if not as_json:
            for diagnostic in diagnostics:
                show(str(diagnostic), fg="red" if diagnostic.severity == "error" else "yellow")
            show(f"{npc}: {count(tally['error'], 'error')}, {count(tally['warning'], 'warning')}", bold=True)
    if as_json:
        show_json(rows)
    raise SystemExit(int(failed))


def _worth_showing(npc: str, diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    """Nobody can act on a warning about a generated pack, and its matches are never sure anyway."""
    generated = {pack.file for pack in installed(locate(npc)) if pack.is_generated}
    return [each for each in diagnostics if each.severity == "error" or each.place.file not in generated]


def _row(npc: str, diagnostic: Diagnostic) -> dict[str, Any]:
    return {
        "npc": npc,
        "severity": diagnostic.severity,
        **place_to_json(diagnostic.place),
        "problem": diagnostic.problem,
        "mend": diagnostic.mend,
    }
