"""What npcforge-semantic adds to accuracy, and what it costs."""

import random
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

from accuracy import SETS
from corpora import as_intents, intent_split, with_typo, write_npc
from speed import COSTS, costs
from tables import percent, print_table

import npcforge_core
from npcforge_cli.evaluation import Case, run_case, summarise

_BUILT_IN = list(npcforge_core.Config().matchers)
_SYSTEMS = {"built-in": _BUILT_IN, "semantic": [*_BUILT_IN, "semantic"]}
_SMALL_NPCS, _INTENTS, _EXAMPLES, _STRANGERS = 20, 5, 3, 50
_TIMED = 1000
Task = tuple[Sequence[Case], Sequence[Case]]  # what to build from, and what to measure on


def report(data: Path, scratch: Path, split: str) -> None:
    if not find_spec("npcforge_semantic"):
        print("\nThe semantic matcher is skipped, since npcforge-semantic is not installed.")
        return
    sets = {title: [intent_split(data, name, ten_examples=ten, split=split)] for title, (name, ten) in SETS.items()}
    sets[f"{_INTENTS} intents, {_EXAMPLES} examples"] = list(_small_tasks(*sets["CLINC150"][0]))

    def folder(title: str, number: int, system: str) -> Path:
        path = scratch / f"{system}-{list(sets).index(title)}-{number}"
        return path if path.exists() else write_npc(path, as_intents(sets[title][number][0]), matchers=_SYSTEMS[system])

    npcforge_core.load(folder(list(sets)[-1], 0, "semantic"))  # so that no timing includes the download
    cases = sets["CLINC150"][0][1]
    requests = [case.text for case in cases[:: len(cases) // _TIMED]]
    rows = [costs(system, folder("CLINC150", 0, system), requests) for system in _SYSTEMS]
    print_table("Costs on CLINC150", COSTS, rows)

    rows = [
        [title, system, *_measure([(folder(title, number, system), own) for number, (_, own) in enumerate(tasks)])]
        for title, tasks in sets.items()
        for system in _SYSTEMS
    ]
    header = ["top-1", "right", "wrong", "out of scope rejected", "sure", "right when sure", "top-1 with a typo"]
    print_table(f"With and without the semantic matcher on {split}, %", ["", "", *header], rows)


def _small_tasks(examples: Sequence[Case], cases: Sequence[Case]) -> Iterator[Task]:
    """NPCs the size of a short FAQ, drawn from a large set."""
    chance, strangers = random.Random(0), [case for case in cases if case.intent is None]
    for _ in range(_SMALL_NPCS):
        intents = chance.sample(sorted({case.intent for case in examples}), _INTENTS)
        groups = ([case for case in examples if case.intent == intent] for intent in intents)
        own = [case for group in groups for case in chance.sample(group, _EXAMPLES)]
        yield own, [case for case in cases if case.intent in intents] + chance.sample(strangers, _STRANGERS)


def _measure(tasks: Sequence[tuple[Path, Sequence[Case]]]) -> list[str]:
    trials, misspelt, chance = [], [], random.Random(0)
    for folder, cases in tasks:
        npc = npcforge_core.load(folder)
        trials += [run_case(npc, case) for case in cases]
        for text, intent in (case for case in cases if case.intent is not None):
            misspelt.append([each.intent for each in npc.rank(with_typo(text, chance), limit=1)] == [intent])
    summary = summarise(trials)
    sure = [trial.answer == trial.case.intent for trial in trials if trial.is_sure and trial.case.intent is not None]
    shares = [summary[key] for key in ("top_1", "right", "wrong", "out_of_scope_rejected")]
    shares += [len(sure) / summary["in_scope"], sum(sure) / len(sure), sum(misspelt) / len(misspelt)]
    return [percent(share) for share in shares]
