"""`npc-forge test`."""

from collections.abc import Sequence

import click

from npcforge_cli.checks.results import Finding, Result
from npcforge_cli.checks.suite import run_suite
from npcforge_cli.completion import npc_names
from npcforge_cli.output import count, json_option, show, show_json
from npcforge_cli.status_line import StatusLine
from npcforge_core.registry import listings

_MOST_FAILURES = 20
_MOST_NOTES = 5


@click.command(short_help="Test an NPC's examples, patterns and conversations.")
@click.argument("npcs", metavar="[NPC]...", nargs=-1, shell_complete=npc_names)
@click.option("--quick", is_flag=True, help="Leave out the held-out report, which compiles the NPC again.")
@click.option("-v", "--verbose", is_flag=True, help="Show every finding, however many there are.")
@json_option
def test(npcs: tuple[str, ...], quick: bool, verbose: bool, as_json: bool) -> None:
    """Test an NPC's examples, patterns and conversations, or those of all installed NPCs. Nothing is run.

    Conversations are the files tests/test_*.json in the NPC's folder and in your overlay.
    """
    rows = []
    for npc in npcs or dict.fromkeys(listing.name for listing in listings()):
        results = []
        with StatusLine(npc) as status:
            for result in run_suite(npc, status.show, held_out=not quick):
                results.append(result)
                if not as_json:
                    status.clear()
                    _show_result(result, verbose)
        failed = sum(bool(result.failures) for result in results)
        rows.append({"npc": npc, "passed": not failed, "checks": [result.to_json() for result in results]})
        if not as_json:
            tally = f"{len(results) - failed:,} passed, {failed:,} failed" if results else "nothing to test"
            show(f"{npc}: {tally}", bold=True, fg="red" if failed else "green")
    if as_json:
        show_json(rows)
    elif not rows:
        show("No NPC is installed. Name a folder, or make one with `npc-forge create NAME`.")
    raise SystemExit(int(not all(row["passed"] for row in rows)))


def _show_result(result: Result, verbose: bool) -> None:
    mark, colour = ("FAIL", "red") if result.failures else ("note", "yellow") if result.notes else ("ok", None)
    show(f"{mark:<4}  {result.check}: {result.summary}", fg=colour)
    _show_findings(result.failures, None if verbose else _MOST_FAILURES, "failure")
    _show_findings(result.notes, None if verbose else _MOST_NOTES, "note")


def _show_findings(findings: Sequence[Finding], most: int | None, noun: str) -> None:
    for finding in findings[:most]:
        for line in finding.lines():
            show(f"      {line}")
    if most and findings[most:]:
        show(f"      --verbose shows {count(len(findings) - most, f'more {noun}')}.", dim=True)
