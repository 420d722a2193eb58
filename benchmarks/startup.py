"""How long a whole `termy` process takes, with a warm cache."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

from tables import print_table

_RUNS = 20


def report() -> None:
    termy = [str(Path(sys.executable).with_name("termy")), "--json"]
    commands = {
        '`python -c "import click, pluggy"`': [sys.executable, "-c", "import click, pluggy"],
        "termy, an exact match": [*termy, "list files"],
        "termy, a template match": [*termy, "copy notes.txt to backup/"],
        "termy, a probabilistic match": [*termy, "how much free space is on my disk"],
    }
    timings: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(_RUNS + 1):
        for name, command in commands.items():
            started = time.perf_counter()
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            timings[name].append(time.perf_counter() - started)
    medians = {name: statistics.median(own[1:]) for name, own in timings.items()}  # the first run builds the cache
    baseline = next(iter(medians.values()))
    rows = [[name, f"{1000 * median:.0f}", f"{median / baseline:.1f}"] for name, median in medians.items()]
    print_table("A whole process", ["", "median, ms", "times the first"], rows)
