"""How long a whole `termy` process takes, with the tldr pack added and a warm cache."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from tables import print_table

_RUNS = 20
_BASELINE = "import click, pluggy"


class Row(NamedTuple):
    request: str
    status: str
    is_from_pack: bool = False


_ROWS = {
    "an exact match": Row("list files", "exact match"),
    "a template match": Row("copy notes.txt to backup/", "template match"),
    "a probabilistic match": Row("to backup/ copy notes.txt", "probabilistic match"),
    "a probabilistic match from the tldr pack": Row("zopflipng optimize my png", "probabilistic match", True),
}


def report(data: Path) -> None:
    programs = Path(sys.executable).parent
    adding = _seconds([programs / "npc-forge", "dataset", "termy", "add", "tldr", "--from", data / "tldr.zip"])
    commands = {f'`python -c "{_BASELINE}"`': [sys.executable, "-c", _BASELINE]}
    for name, row in _ROWS.items():
        commands[f"termy, {name}"] = command = [programs / "termy", "--json", row.request]
        _check(name, row, json.loads(subprocess.check_output(command)))

    timings: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(_RUNS):
        for name, command in commands.items():
            timings[name].append(_seconds(command))
    medians = {name: statistics.median(own) for name, own in timings.items()}
    baseline = next(iter(medians.values()))
    rows = [[name, f"{1000 * median:.0f}", f"{median / baseline:.1f}"] for name, median in medians.items()]
    title = f"A whole process, with the tldr pack (which took {adding:.0f} s to add)"
    print_table(title, ["", "median, ms", "times the first"], rows)


def _check(name: str, row: Row, reply: dict[str, object]) -> None:
    """A request that the dataset has come to answer another way would time the wrong path."""
    if (reply["status"], str(reply["intent"]).startswith("tldr/")) != (row.status, row.is_from_pack):
        sys.exit(f'"{row.request}" should be {name}, but gave {reply["status"]}: {reply["intent"]}. Pick another.')


def _seconds(command: list[str | Path]) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started
