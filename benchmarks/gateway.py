"""How many requests the gateway answers beside a bare Flask route, and what a long history costs."""

import argparse
import asyncio
import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from load import Crowd, Tally, connection
from tables import percent, print_table
from traffic import MIX, BareTalk, OpenAiTalk, RepeatedTalk, SessionTalk, Talk

_CONVERSATIONS = 64
_ROUNDS, _WARM_UP_SECONDS = 4, 2
_LONG_HISTORY = 200
_CACHED_RUNS, _UNCACHED_RUNS = 100, 5
_LAST_MESSAGES = {"an exact match": "list files", "a template match": "show the last 20 lines of {}.log"}


def report(workers: int, seconds: float) -> None:
    bare = [sys.executable, Path(__file__).with_name("bare_flask.py")]
    gateway = [Path(sys.executable).with_name("npc-forge"), "serve", "--foreground"]
    with _serving(bare, workers) as bare_port, _serving(gateway, workers) as port:
        crowds = {
            "A bare Flask route": Crowd(bare_port, BareTalk, _CONVERSATIONS),
            "termy, with sessions": Crowd(port, SessionTalk, _CONVERSATIONS),
            "termy, with no session or follow-up": Crowd(port, Talk, _CONVERSATIONS),
            "termy, chat completions": Crowd(port, OpenAiTalk, _CONVERSATIONS),
            "termy, with sessions that all use the same values": Crowd(port, RepeatedTalk, _CONVERSATIONS),
        }
        tallies = asyncio.run(_take_turns(crowds, seconds))
        _print_rates(f"{_CONVERSATIONS} conversations at once, --workers {workers}: {MIX}", tallies)
        header = ["Last message", "alone, ms", "cached, ms", "times alone", "uncached, ms", "times alone"]
        print_table(f"A completion after {_LONG_HISTORY} turns; medians", header, asyncio.run(_history_costs(port)))


@contextmanager
def _serving(command: Sequence[str | Path], workers: int) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # The user's own settings, such as a key or a store, would change what is measured.
    environment = {key: value for key, value in os.environ.items() if not key.startswith("NPCFORGE_")}
    environment["NPCFORGE_HOME"] = os.environ["NPCFORGE_HOME"]
    with subprocess.Popen([*command, f"--port={port}", f"--workers={workers}"], env=environment, stdout=2) as server:
        try:
            while not _is_listening(port):
                if server.poll() is not None:
                    sys.exit(f"{command[0]} ended with status {server.returncode}.")
                time.sleep(0.1)
            yield port
        finally:
            server.terminate()


def _is_listening(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


async def _take_turns(crowds: dict[str, Crowd], seconds: float) -> dict[str, Tally]:
    """In short rounds, so that a change in the machine's speed falls on all of them. Errors in the warm-up count."""
    tallies = {}
    for name, crowd in crowds.items():
        await crowd.run(_WARM_UP_SECONDS, warm_up := Tally())
        tallies[name] = Tally(errors=warm_up.errors, crossed=warm_up.crossed)
    for _ in range(_ROUNDS):
        for name, crowd in crowds.items():
            await crowd.run(seconds / _ROUNDS, tallies[name])
    return tallies


def _print_rates(title: str, tallies: dict[str, Tally]) -> None:
    rates, rows = [len(tally.latencies) / tally.seconds for tally in tallies.values()], []
    for (name, tally), rate in zip(tallies.items(), rates, strict=True):
        centiles = statistics.quantiles(tally.latencies, n=100)
        latencies = f"{1000 * centiles[49]:.0f}", f"{1000 * centiles[98]:.0f}"
        own = percent(tally.own_seconds / tally.seconds)
        rows.append([name, f"{rate:.0f}", percent(rate / rates[0]), *latencies, tally.errors, tally.crossed, own])
    header = ["", "requests/s", "% of bare", "p50, ms", "p99, ms", "errors", "crossed", "generator, % of a core"]
    print_table(title, header, rows)


async def _history_costs(port: int) -> list[list[str]]:
    async with connection(port) as post:
        alone, long = OpenAiTalk(0, 0), OpenAiTalk(0, 0)
        for line in [line for _ in range(_LONG_HISTORY) for line in long.lines()][:_LONG_HISTORY]:
            if not long.hear(line, reply := await post(long.path, json.dumps(long.body(line.text)).encode())):
                sys.exit(f"{line} was answered with {reply}")

        async def timed(talk: OpenAiTalk, text: str, opening: Sequence[dict[str, str]] = ()) -> float:
            body = talk.body(text.format(os.urandom(4).hex()))
            encoded, sent = json.dumps(body | {"messages": [*opening, *body["messages"]]}).encode(), time.perf_counter()
            await post(talk.path, encoded)
            return 1000 * (time.perf_counter() - sent)

        rows = []
        for name, text in _LAST_MESSAGES.items():
            pairs = [(await timed(alone, text), await timed(long, text)) for _ in range(_CACHED_RUNS)]
            single, cached = map(statistics.median, zip(*pairs, strict=True))
            uncached = statistics.median([await timed(long, text, _unseen_turn()) for _ in range(_UNCACHED_RUNS)])
            rows.append([name, *(f"{n:.1f}" for n in (single, cached, cached / single, uncached, uncached / single))])
        return rows


def _unseen_turn() -> list[dict[str, str]]:
    """No history that opens with it is in the cache."""
    return [{"role": "user", "content": "hello"}, {"role": "assistant", "content": os.urandom(8).hex()}]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    # A generator that competed for a core would slow the bare route most, and so flatter the gateway.
    spare_cores = min(max((os.cpu_count() or 1) - 1, 1), 4)
    parser.add_argument("--workers", type=int, default=spare_cores, help="of each server; the default spares a core")
    parser.add_argument("--seconds", type=float, default=14, help="for which each row is measured")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["NPCFORGE_HOME"] = scratch
        report(arguments.workers, arguments.seconds)


if __name__ == "__main__":
    main()
