"""Counters for Prometheus."""

import os

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

_RELAY = "npcforge_relay_requests"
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
        self._relay = Counter(_RELAY, "Requests in front of a model.", ["npc", "answered"], registry=registry)
        self._errors = Counter("npcforge_errors", "Requests that failed.", ["code"], registry=registry)

    def count_reply(self, npc: str, status: str, seconds: float | None = None) -> None:
        self._replies.labels(npc, status).inc()
        if seconds is not None:
            self._seconds.labels(npc).observe(seconds)

    def count_replay(self, npc: str, turns: int) -> None:
        self._replays.labels(npc).inc(turns)

    def count_relay(self, npc: str, *, is_local: bool) -> None:
        self._relay.labels(npc, "locally").inc(is_local)
        self._relay.labels(npc, "upstream").inc(not is_local)

    def count_error(self, code: int) -> None:
        self._errors.labels(code).inc()

    def page(self) -> tuple[bytes, dict[str, str]]:
        registry = self._registry
        if os.environ.get("PROMETHEUS_MULTIPROC_DIR"):  # every worker keeps its counts in a file there
            MultiProcessCollector(registry := CollectorRegistry())  # type: ignore[no-untyped-call]
        return generate_latest(_WithShares(registry)), {"Content-Type": CONTENT_TYPE_LATEST}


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
