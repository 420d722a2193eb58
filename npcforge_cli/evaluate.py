"""`npc-forge eval`."""

from collections.abc import Mapping
from pathlib import Path
from statistics import median_low
from typing import Any

import click

import npcforge_core
from npcforge_cli.completion import npc_names
from npcforge_cli.evaluation import cross_validate, read_cases, run_case, summarise
from npcforge_cli.output import count, json_option, show, show_json, show_progress, show_table

_OUTCOMES = {"right": "right", "wrong": "wrong", "out_of_scope_rejected": "out of scope rejected"}
_TOO_FEW_EXAMPLES = (1, 2, 3)


@click.command("eval")
@click.argument("npc", shell_complete=npc_names)
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@json_option
def evaluate(npc: str, file: Path | None, as_json: bool) -> None:
    """Measure how often an NPC is right, wrong or silent.

    FILE has one {"text": ..., "intent": ...} a line, with null for a request that is out of scope. Without it, the
    NPC's own examples are held out in turn.
    """
    loaded = npcforge_core.load(npc, progress=show_progress)
    trials = (
        [run_case(loaded, case) for case in read_cases(file, loaded)]
        if file
        else [*cross_validate(loaded, show_progress)]
    )
    if not trials:
        raise npcforge_core.NpcForgeError(
            f'{loaded.name} has no "input" to hold out. Give a FILE of labelled requests.'
        )
    summary = summarise(trials)
    if as_json:
        show_json(summary | {"threshold": loaded.config.threshold})
    else:
        _show_summary(summary, loaded.config.threshold, is_cross_validated=file is None)
        if file is None and median_low(len(intent.examples) for intent in loaded.intents.values()) in _TOO_FEW_EXAMPLES:
            show("\nWith so few examples an intent, holding one out understates the NPC. Give a FILE.", fg="yellow")


def _show_summary(summary: Mapping[str, Any], threshold: float, *, is_cross_validated: bool) -> None:
    show(f"{count(summary['in_scope'], 'request')} in scope, {summary['out_of_scope']:,} out of scope")
    if is_cross_validated:
        show("Out of scope here means the examples of a removed intent, which is harder than unrelated text.", dim=True)
    show(f"\ntop-1 accuracy: {_percent(summary['top_1'])}", bold=True)
    headline = ", ".join(f"{_percent(summary[key])} {label}" for key, label in _OUTCOMES.items())
    show(f"at the threshold of {threshold}: {headline}", bold=True)
    show(f"sure and wrong: {_percent(summary['sure_and_wrong'])}\n")
    rows = [[f"{row['threshold']:.2f}", *(_percent(row[key]) for key in _OUTCOMES)] for row in summary["thresholds"]]
    show_table(["threshold", *_OUTCOMES.values()], rows)
    if confused := summary["confused"]:
        show()
        rows = [[str(row["count"]), row["expected"], row["got"], " ".join(row["example"].split())] for row in confused]
        show_table(["times", "expected", "got", "for example"], rows)


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
