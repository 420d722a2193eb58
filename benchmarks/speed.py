"""Build time, latency and memory, on CLINC150 and on one intent for each tldr example."""

import json
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from corpora import as_intents, intent_split, tldr_intents, with_typo, write_npc
from peers import bm25, fuzzy_loop, fuzzy_scan
from tables import print_table

import npcforge_core
from npcforge_cli.evaluation import Case

_REQUESTS = 1000
_BLOCK = 50
_PATTERNS = 2000


def report(data: Path, scratch: Path) -> None:
    intents = tldr_intents(data)
    requests = _requests(data, intents)
    examples, cases = intent_split(data, "clinc150", ten_examples=False, split="test")
    small, large = write_npc(scratch / "clinc", as_intents(examples)), write_npc(scratch / "tldr", intents)
    rows = [
        costs("CLINC150", small, [case.text for case in cases[:: len(cases) // _REQUESTS]]),
        costs(f"tldr, {len(intents):,} intents", large, requests),
    ]
    print_table("Costs", COSTS, rows)

    npc = npcforge_core.load(large)
    patterned = npcforge_core.load(write_npc(scratch / "patterned", intents + _pattern_intents(intents)))
    examples = [Case(intent["input"][0], intent["id"]) for intent in intents]
    systems = {
        "NPC-Forge, a whole `respond`": npc.respond,
        f"the same with {_PATTERNS:,} patterns added": patterned.respond,
        "bm25s": bm25(examples),
        "rapidfuzz `token_set_ratio`, by `extractOne`": fuzzy_scan(examples),
        "rapidfuzz `token_set_ratio`, in a loop": fuzzy_loop(examples),
    }
    unused = npcforge_core.load(large)  # the one that is timed would recall the requests
    timings = _time(systems, [request for request in requests if unused.respond(request).status != "exact match"])
    ours = statistics.median(next(iter(timings.values())))
    rows = [[name, *_milliseconds(own), f"{statistics.median(own) / ours:.2f}"] for name, own in timings.items()]
    print_table("One request against the tldr intents", ["", "median, ms", "p99, ms", "times ours"], rows)


def report_scale(data: Path, scratch: Path) -> None:
    intents, chance = tldr_intents(data), random.Random(0)
    words = [word for intent in intents for word in intent["input"][0].split()]

    def variant(intent: Mapping[str, Any], copy: int) -> dict[str, Any]:
        own = intent["input"][0].split()
        for _ in range(2):
            own[chance.randrange(len(own))] = chance.choice(words)
        return {**intent, "id": f"{intent['id']}/{copy}", "input": [" ".join(own)]}

    tenfold = intents + [variant(intent, copy) for copy in range(9) for intent in intents]
    folders = {len(own): write_npc(scratch / f"scale-{len(own)}", own) for own in (intents, tenfold)}
    requests = _requests(data, intents)
    print_table("Scale", COSTS, [costs(f"{size:,} intents", folder, requests) for size, folder in folders.items()])


COSTS = ["", "build, s", "build, MB", "open, ms", "in use, MB", "median, ms", "p99, ms"]


def costs(title: str, folder: Path, requests: Sequence[str]) -> list[str]:
    cold = _probe(folder, [])
    opening = statistics.median(_probe(folder, [])["open"] for _ in range(5))
    timings = _time({title: npcforge_core.load(folder).respond}, requests)[title]
    figures = [f"{cold['open']:.1f}", f"{cold['megabytes']:.0f}", f"{1000 * opening:.1f}"]
    return [title, *figures, f"{_probe(folder, requests)['megabytes']:.0f}", *_milliseconds(timings)]


def _probe(folder: Path, requests: Sequence[str]) -> dict[str, float]:
    command = [sys.executable, str(Path(__file__).with_name("probe.py")), str(folder)]
    return json.loads(subprocess.check_output(command, input=json.dumps(requests), text=True))


def _time(systems: Mapping[str, Callable[[str], object]], requests: Sequence[str]) -> dict[str, list[float]]:
    """The systems take turns, a block of requests at a time, so that a busy moment slows them all."""
    timings: dict[str, list[float]] = {name: [] for name in systems}
    for answer in systems.values():
        answer("a first request imports what it needs")
    for start in range(0, len(requests), _BLOCK):
        for name, answer in systems.items():
            for request in requests[start : start + _BLOCK]:
                started = time.perf_counter()
                answer(request)
                timings[name].append(time.perf_counter() - started)
    return timings


def _milliseconds(timings: Sequence[float]) -> list[str]:
    return [f"{1000 * statistics.median(timings):.2f}", f"{1000 * statistics.quantiles(timings, n=100)[98]:.2f}"]


def _requests(data: Path, intents: Sequence[Mapping[str, Any]]) -> list[str]:
    """Half are descriptions with a word dropped and a typo made; half are people's own, from NL2Bash."""
    chance, requests = random.Random(0), []
    for intent in chance.sample(intents, _REQUESTS // 2):
        words = intent["input"][0].split()
        if len(words) > 2:
            del words[chance.randrange(len(words))]
        requests.append(with_typo(" ".join(words), chance))
    lines = (data / "nl2bash-sample.jsonl").read_text(encoding="utf-8").splitlines()
    requests += [json.loads(line)["request"] for line in chance.sample(lines, _REQUESTS // 2)]
    chance.shuffle(requests)
    return requests


def _pattern_intents(intents: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Patterns made of the descriptions' own opening words, so that requests really do touch them."""
    openings = sorted({tuple(words[:4]) for each in intents if len(words := each["input"][0].lower().split()) > 3})
    openings = random.Random(0).sample([words for words in openings if "".join(words).isalpha()], _PATTERNS)
    return [
        {"patterns": [f"({verb}|run) [the] {second} [{third}] {fourth} [(in|for) {{path}}]"], "output": str(number)}
        for number, (verb, second, third, fourth) in enumerate(openings)
    ]
