"""Counters for Prometheus."""

import os
import shutil
from contextlib import suppress

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

_RELAY = "npcforge_relay_requests"
_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10)
_SPARE_BYTES = 1 << 20


class Metrics:
    """No label's value comes from a client, so no client can make them grow."""

    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        self._replies = Counter("npcforge_replies", "Replies.", ["npc", "status"], registry=registry)
        self._seconds = Histogram(
            "npcforge_turn_seconds", "Time to reply.", ["npc"], registry=registry, buckets=_SECONDS
        )
        self._replays = Counter("npcforge_replayed_turns", "Turns taken again.", ["npc"], registry=registry)
        self._relay = Counter(_RELAY, "Requests in front of a model.", ["npc", "answered"], registry=registry)
        self._errors = Counter("npcforge_errors", "Requests that failed.", ["code"], registry=registry)
        self._begun: set[tuple[object, ...]] = set()

    def count_reply(self, npc: str, status: str, seconds: float | None = None) -> None:
        self._add(self._replies, 1, npc, status)
        if seconds is not None:
            self._add(self._seconds, seconds, npc)

    def count_replay(self, npc: str, turns: int) -> None:
        self._add(self._replays, turns, npc)

    def count_relay(self, npc: str, *, is_local: bool) -> None:
        self._add(self._relay, is_local, npc, "locally")
        self._add(self._relay, not is_local, npc, "upstream")

    def count_error(self, code: int) -> None:
        self._add(self._errors, 1, str(code))

    def page(self) -> tuple[bytes, dict[str, str]]:
        registry = self._registry
        if os.environ.get("PROMETHEUS_MULTIPROC_DIR"):  # every worker keeps its counts in a file there
            MultiProcessCollector(registry := CollectorRegistry())  # type: ignore[no-untyped-call]
        return generate_latest(_WithShares(registry)), {"Content-Type": CONTENT_TYPE_LATEST}

    def _add(self, metric: Counter | Histogram, amount: float, *labels: str) -> None:
        """A new series takes new space in a mapped file, and on a full disk that kills the worker with SIGBUS."""
        with suppress(OSError):
            if (metric, labels) not in self._begun:
                folder = os.environ.get("PROMETHEUS_MULTIPROC_DIR")
                if folder and shutil.disk_usage(folder).free < _SPARE_BYTES:
                    return
            if isinstance(metric, Counter):
                metric.labels(*labels).inc(amount)
            else:
                metric.labels(*labels).observe(amount)
            self._begun.add((metric, labels))


class _WithShares(Collector):
    """The share is worked out when it is read, since no worker knows the others' counts."""

    def __init__(self, registry: CollectorRegistry) -> None:
        self._registry = registry

    def collect(self) -> list[Metric]:
        families = list(self._registry.collect())
        samples = (each for family in families for each in family.samples if each.name == f"{_RELAY}_total")
        counts = {(each.labels["npc"], each.labels["answered"]): each.value for each in samples}
        shares = GaugeMetricFamily("npcforge_local_share", "The share that the model was spared.", labels=["npc"])
        for npc in sorted({npc for npc, _ in counts}):
            local = counts.get((npc, "locally"), 0)
            shares.add_metric([npc], local / max(local + counts.get((npc, "upstream"), 0), 1))
        return [*families, shares]
