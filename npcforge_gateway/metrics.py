"""Counters for Prometheus."""

import os

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10)


class Metrics:
    """No label's value comes from a client, so no client can make them grow."""

    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        self._replies = Counter("npcforge_replies", "Replies.", ["npc", "status"], registry=registry)
        self._seconds = Histogram(
            "npcforge_turn_seconds", "Time to reply.", ["npc"], registry=registry, buckets=_SECONDS
        )
        self._replays = Counter("npcforge_replayed_turns", "Turns taken again.", ["npc"], registry=registry)
        self._errors = Counter("npcforge_errors", "Requests that failed.", ["code"], registry=registry)

    def count_reply(self, npc: str, status: str, seconds: float | None = None) -> None:
        self._replies.labels(npc, status).inc()
        if seconds is not None:
            self._seconds.labels(npc).observe(seconds)

    def count_replay(self, npc: str, turns: int) -> None:
        self._replays.labels(npc).inc(turns)

    def count_error(self, code: int) -> None:
        self._errors.labels(code).inc()

    def page(self) -> tuple[bytes, dict[str, str]]:
        registry = self._registry
        if os.environ.get("PROMETHEUS_MULTIPROC_DIR"):  # every worker keeps its counts in a file there
            MultiProcessCollector(registry := CollectorRegistry())  # type: ignore[no-untyped-call]
        return generate_latest(registry), {"Content-Type": CONTENT_TYPE_LATEST}
