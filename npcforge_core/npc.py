"""A loaded NPC."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from npcforge_core.dialogue.environment import Environment
from npcforge_core.dialogue.recall import Recall
from npcforge_core.dialogue.reply import Reply
from npcforge_core.dialogue.state import State
from npcforge_core.dialogue.turn import Turn, check_length
from npcforge_core.dialogue.understanding import Mind
from npcforge_core.fallbacks import Fallback
from npcforge_core.index.dataset import Dataset
from npcforge_core.matching.request import Candidate, Request
from npcforge_core.ndf.model import Config, Intent
from npcforge_core.registry import Location
from npcforge_core.tools.protocol import Tool

_FIXED = Environment()


class Stage(NamedTuple):
    """What one matcher made of one piece of a message."""

    piece: str
    matcher: str
    candidates: Sequence[Candidate]
    from_packs: bool = False


class Explanation(NamedTuple):
    reply: Reply
    stages: Sequence[Stage]


class Npc:
    """Made by `load`. It never changes, so threads can share it."""

    def __init__(self, location: Location, layers: Sequence[Dataset], parts: Mapping[str, Sequence[Any]]) -> None:
        self._location = location
        self._parts = parts
        self._mind = Mind(layers, parts["matchers"], parts["sentiment"], Recall())

    def __repr__(self) -> str:
        return f"<Npc {self.name!r} with {len(self.intents)} intents>"

    @property
    def name(self) -> str:
        """The name that it is installed under. `config.name` is the one that it goes by."""
        return self._location.name

    @property
    def folders(self) -> Sequence[Path]:
        """Its own folder, then the user's overlay, which may not exist."""
        return self._location.folder, self._location.overlay

    @property
    def config(self) -> Config:
        return self._mind.config

    @property
    def intents(self) -> Mapping[str, Intent]:
        """By id, with follow-ups and the overlay's, without those of knowledge packs."""
        return self._mind.layers[0]

    @property
    def tools(self) -> Mapping[str, Tool]:
        return {tool.name: tool for tool in self._parts["tools"]}

    @property
    def fallbacks(self) -> Sequence[Fallback]:
        return tuple(self._parts["fallbacks"])

    def respond(
        self, text: str, *, state: Mapping[str, Any] | None = None, environment: Environment | None = None
    ) -> Reply:
        """Take one turn, of a new conversation unless `state` is given. It runs no tool and no fallback."""
        return Turn(self._mind, State.from_json(state), environment or _FIXED).respond(text)

    def rank(
        self,
        text: str,
        limit: int = 5,
        *,
        state: Mapping[str, Any] | None = None,
        environment: Environment | None = None,
    ) -> list[Candidate]:
        """The intents that `text` may mean as one request, best first and with no threshold."""
        check_length(text)
        turn = Turn(self._mind, current := State.from_json(state), environment or _FIXED)
        ranked: list[Candidate] = []
        for dataset in self._mind.layers:
            request = Request(turn.utterance(text), dataset, turn.situation(current), wanted=max(limit, 1))
            ranked += self._mind.candidates(request)
            if ranked and ranked[0].confidence >= self.config.threshold:
                break
        ranked = [each._replace(confidence=round(each.standing, 4), yields=False) for each in ranked]
        return sorted(ranked, key=lambda candidate: -candidate.confidence)[: max(limit, 0)]

    def explain(
        self, text: str, *, state: Mapping[str, Any] | None = None, environment: Environment | None = None
    ) -> Explanation:
        """Take a turn as `respond` does, and also return what every matcher made of each piece."""
        turn = Turn(self._mind, State.from_json(state), environment or _FIXED)
        reply, stages = turn.respond(text), []
        for step in turn.steps:
            reached = len(self._mind.layers) if step.verdict.reason == "unknown" else step.verdict.picks[0].layer + 1
            for layer, dataset in enumerate(self._mind.layers[:reached]):
                utterance = Turn(self._mind, step.state, _FIXED).utterance(step.text)  # with a budget of its own
                for matcher, found in self._mind.stages(Request(utterance, dataset, step.situation, wanted=5)):
                    stages.append(Stage(step.text, matcher, found[:5], from_packs=layer > 0))
        return Explanation(reply, stages)
