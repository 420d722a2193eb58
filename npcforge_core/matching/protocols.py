"""The parts of a turn that a plugin can supply. Both must be pure: no I/O, no clock, no randomness."""

from collections.abc import Iterable, Mapping
from typing import Protocol

from npcforge_core.matching.request import Candidate, Request


class Matcher(Protocol):
    """It is asked about knowledge packs only if it has a true attribute `reads_packs`.

    One that builds on another may name it in an attribute `replaces`. That one is then asked only about packs.
    """

    @property
    def name(self) -> str: ...

    def match(self, request: Request) -> Iterable[Candidate]:
        """Return the intents that the request may mean, best first. The engine applies the threshold."""


class SentimentAnalyzer(Protocol):
    @property
    def name(self) -> str: ...

    def analyze(self, request: Request) -> Mapping[str, float]:
        """Return named scores. They join the reply's `sentiment`, and `when` sees each as "sentiment.NAME"."""
