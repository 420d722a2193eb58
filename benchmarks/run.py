"""Measure NPC-Forge beside its peers, and print the tables of docs/benchmarks.md."""

import argparse
import os
import tempfile
from pathlib import Path

PARTS = ("accuracy", "speed", "scale", "startup", "semantic", "browser")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with intents/, tldr.zip and nl2bash-sample.jsonl")
    parser.add_argument("--only", choices=PARTS, action="append", help="run just this part; may be repeated")
    parser.add_argument("--split", choices=("test", "valid"), default="test", help="tune on valid, report test")
    parser.add_argument("--plot", type=Path, help="draw right against wrong answers in this file")
    arguments = parser.parse_args()
    if not (arguments.data / "intents").is_dir():
        parser.error(f"{arguments.data} has no intents/ folder; docs/benchmarks.md shows the layout")

    with tempfile.TemporaryDirectory() as scratch:
        # One thread for everyone, set before numpy is imported.
        os.environ.update(NPCFORGE_HOME=scratch, OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        import accuracy
        import browser
        import semantic
        import speed
        import startup

        parts = {
            "accuracy": lambda: accuracy.report(arguments.data, Path(scratch), arguments.split, arguments.plot),
            "speed": lambda: speed.report(arguments.data, Path(scratch)),
            "scale": lambda: speed.report_scale(arguments.data, Path(scratch)),
            "startup": lambda: startup.report(arguments.data),
            "semantic": lambda: semantic.report(arguments.data, Path(scratch), arguments.split),
            "browser": lambda: browser.report(arguments.data, Path(scratch), arguments.split),
        }
        for part in arguments.only or PARTS:
            parts[part]()


if __name__ == "__main__":
    main()
