"""How long termy takes to start with no plugin installed, and with every plugin installed but none configured."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tables import print_table

_ROOT = Path(__file__).parent.parent
_RUNS = 100
_REQUESTS = {"An exact match": "list files", "A probabilistic match": "to backup/ copy notes.txt"}


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        projects = [_ROOT, _ROOT / "npc-termy"]
        bare = _install(Path(name, "bare"), projects)
        full = _install(Path(name, "full"), [*projects, *sorted((_ROOT / "plugins").iterdir())])
        os.environ["NPCFORGE_HOME"] = str(Path(name, "home"))
        rows = [[label, *_compare(bare, full, request)] for label, request in _REQUESTS.items()]
    print_table(f"termy, median of {_RUNS} runs in turn", ["", "no plugin, ms", "all plugins, ms", "change"], rows)


def _install(folder: Path, projects: list[Path]) -> Path:
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
    install = ["pip", "install", "--no-sources", "--compile-bytecode", "--python", folder]
    subprocess.run([*uv, *install, *projects], check=True)
    return folder / "bin/termy"


def _compare(bare: Path, full: Path, request: str) -> list[str]:
    if len({subprocess.check_output([termy, "--json", request]) for termy in (bare, full)}) > 1:
        sys.exit(f'The plugins changed the answer to "{request}".')
    timings: dict[Path, list[float]] = {bare: [], full: []}
    for termy in (bare, full) * _RUNS:
        started = time.perf_counter()
        subprocess.run([termy, "--json", request], check=True, stdout=subprocess.DEVNULL)
        timings[termy].append(time.perf_counter() - started)
    without, beside = (statistics.median(own) for own in timings.values())
    return [f"{1000 * without:.0f}", f"{1000 * beside:.0f}", f"{beside / without - 1:+.0%}"]


if __name__ == "__main__":
    main()
