"""How often each system is right, wrong or silent on the public intent sets."""

import random
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from corpora import as_intents, intent_split, with_typo, write_npc
from peers import PEERS, Predict
from tables import percent, print_table

import npcforge_core
from npcforge_cli.evaluation import Case, Trial, run_case, summarise

OURS = "NPC-Forge"
SETS = {
    "CLINC150": ("clinc150", False),
    "CLINC150, ten examples": ("clinc150", True),
    "BANKING77": ("banking77", False),
    "BANKING77, ten examples": ("banking77", True),
}
Results = Mapping[str, Mapping[str, Sequence[Trial]]]  # by set, then by system


def report(data: Path, scratch: Path, split: str, plot: Path | None) -> None:
    results, rows = {}, []
    for title, (name, ten_examples) in SETS.items():
        examples, cases = intent_split(data, name, ten_examples=ten_examples, split=split)
        started = time.perf_counter()
        npc = npcforge_core.load(write_npc(scratch / f"{name}-{len(examples)}", as_intents(examples)))
        built = time.perf_counter() - started
        results[title] = {OURS: [run_case(npc, case) for case in cases]}
        results[title] |= {peer: _trials(build(examples), cases) for peer, build in PEERS.items()}

        chance = random.Random(0)
        misspelt = summarise([run_case(npc, case._replace(text=with_typo(case.text, chance))) for case in cases])
        clean = summarise(results[title][OURS])
        shares = [clean[key] for key in ("right", "wrong", "out_of_scope_rejected", "sure_and_wrong")]
        rows.append([title, *map(percent, [*shares, misspelt["top_1"], misspelt["right"]]), f"{built:.1f}"])

    top_1 = [
        [system, *(percent(summarise(own[system])["top_1"]) for own in results.values())] for system in (OURS, *PEERS)
    ]
    print_table(f"Top-1 accuracy on {split}, %", ["", *SETS], top_1)
    header = ["right", "wrong", "out of scope rejected", "sure and wrong", "top-1 with a typo", "right with a typo"]
    print_table(f"{OURS} at the default threshold, %", ["", *header, "build, s"], rows)
    if plot:
        _draw(results, plot)


def _trials(predict: Predict, cases: Sequence[Case]) -> list[Trial]:
    predictions = [predict(case.text) for case in cases]
    return [Trial(case, top, False, top, float(score)) for case, (top, score) in zip(cases, predictions, strict=True)]


def _draw(results: Results, file: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 7), layout="constrained")
    for axes, (title, systems) in zip(figure.subplots(2, 2).flat, results.items(), strict=True):
        for system, trials in systems.items():
            thresholds = np.quantile([trial.confidence for trial in trials], np.linspace(0, 1, 80))
            curve = summarise(trials, thresholds)["thresholds"]
            axes.plot([100 * row["wrong"] for row in curve], [100 * row["right"] for row in curve], label=system)
        default = summarise(systems[OURS])
        axes.plot(100 * default["wrong"], 100 * default["right"], "ko", label="default threshold")
        axes.set(title=title, xlabel="wrong answers, %", ylabel="right answers, %", xlim=(0, 20), ylim=(0, 100))
        axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    figure.savefig(file, dpi=100, metadata={"Software": None})
