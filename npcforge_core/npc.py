"""A loaded NPC."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from npcforge_core.dialogue.environment import Environment
from npcforge_core.dialogue.questions import chosen_number
from npcforge_core.dialogue.recall import Recall
from npcforge_core.dialogue.reply import Reply
from npcforge_core.dialogue.state import Pick, Question, State
from npcforge_core.dialogue.turn import Turn, check_length
from npcforge_core.dialogue.understanding import Mind
from npcforge_core.errors import NpcForgeError, PluginError
from npcforge_core.fallbacks import Fallback, Option
from npcforge_core.faults import cause_of, expect
from npcforge_core.index.dataset import Dataset
from npcforge_core.limits import MESSAGE_CHARACTERS
from npcforge_core.matching.request import Candidate, Request
from npcforge_core.ndf.model import Config, Intent, plain_description
from npcforge_core.registry import Location
from npcforge_core.routers import Router, Routing, Voice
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

    def __init__(
        self,
        location: Location,
        layers: Sequence[Dataset],
        parts: Mapping[str, Sequence[Any]],
        members: Mapping[str, "Npc"],
    ) -> None:
        self._location = location
        self._parts = parts
        self._members = members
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

    @property
    def routers(self) -> Sequence[Router]:
        return tuple(self._parts["routers"])

    @property
    def voice(self) -> Voice | None:
        """The router that alone may ask a fallback on its behalf, if it has one."""
        return next((each for each in self._parts["routers"] if hasattr(each, "voice")), None)

    @property
    def members(self) -> Mapping[str, "Npc"]:
        """The NPCs that its routers hand turns to, by name."""
        return MappingProxyType(self._members)

    @property
    def can_escalate(self) -> bool:
        """Whether it or one of its members has a fallback."""
        return bool(self._parts["fallbacks"]) or any(member.can_escalate for member in self._members.values())

    @property
    def external_variables(self) -> frozenset[str]:
        """The variables that its config, or a member's, leaves to a game."""
        return frozenset(self.config.external).union(*(each.external_variables for each in self._members.values()))

    def speaker(self, reply: Reply) -> "Npc":
        """Who gave `reply`, and so whose tools it proposes: this NPC, or one of its members."""
        npc = self
        for name in State.from_json(reply.state).speakers if self._members else ():
            npc = npc.members.get(name, npc)
        return npc

    def respond(
        self, text: str, *, state: Mapping[str, Any] | None = None, environment: Environment | None = None
    ) -> Reply:
        """Take one turn, of a new conversation unless `state` is given. It runs no tool and no fallback."""
        current, environment = self._continued(state), environment or _FIXED

        def respond_as(member: str, text: str, own: State) -> Reply:
            if member:
                return self._members[member].respond(text, state=own.to_json(), environment=environment)
            return Turn(self._mind, own._replace(speaker="", note=""), environment).respond(text)

        def choice(count: int) -> int | None:
            return chosen_number(Turn(self._mind, current, environment).utterance(text), count)

        for router in self._parts["routers"] if len(text) <= MESSAGE_CHARACTERS else ():
            try:
                if (reply := router.route(Routing(text, current, respond_as, choice))) is not None:
                    return expect(reply, Reply, "it returned", "a Reply or None")
            except NpcForgeError:
                raise
            except Exception as error:
                raise PluginError(f'The router "{router.name}" failed: {cause_of(error)}') from error
        return respond_as("", text, current)

    def options(
        self,
        text: str,
        limit: int = 5,
        *,
        state: Mapping[str, Any] | None = None,
        environment: Environment | None = None,
    ) -> list[Option]:
        """What the nearest intents, its members' too, would reply to `text` as one request. None of them is sure.

        An NPC with no more than `limit` intents also offers, with no confidence, those that are not near at all. One
        with a `voice` offers none, since such a reply would go round its router.
        """
        if self.voice:
            return []
        current, options = self._continued(state)._replace(question=None, speaker="", note=""), []
        ranked = {each.intent: each for each in self.rank(text, limit, state=state, environment=environment)}
        far = (
            [Candidate(name, 0.0) for name in self.intents if name not in ranked] if len(self.intents) <= limit else []
        )
        for candidate in (each for each in (*ranked.values(), *far) if not each.objections):
            pick = Pick(int(candidate.intent not in self.intents), candidate)
            asked = current._replace(question=Question(text, "1", {}, [pick], is_tie=True))
            if (reply := Turn(self._mind, asked, environment or _FIXED).respond("1")).intent == candidate.intent:
                # Nobody has chosen it yet, so it is as uncertain as its match.
                reply = reply._replace(status=candidate.status, confidence=candidate.confidence)
                options.append(self._option(pick, reply._replace(sure=False, permission="ask")))
        for name, member in self._members.items():
            own = member.options(text, limit, state=current.of([name]).to_json(), environment=environment)
            options += [each._replace(reply=current.spoken_by(name, each.reply)) for each in own]
        return sorted(options, key=lambda option: -option.reply.confidence)[: max(limit, 0)]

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
        if self._parts["routers"]:
            reply = self.respond(text, state=state, environment=environment)
        for name, member in self._members.items():
            own = member.explain(text, state=State.from_json(state).of([name]).to_json(), environment=environment)
            stages += [stage._replace(matcher=f"{name}/{stage.matcher}") for stage in own.stages]
        return Explanation(reply, stages)

    def _continued(self, state: Mapping[str, Any] | None) -> State:
        """A member may have left since the last turn."""
        current = State.from_json(state)
        return current._replace(speaker="") if current.speaker and current.speaker not in self._members else current

    def _option(self, pick: Pick, reply: Reply) -> Option:
        intent = self._mind.intent(pick)
        examples = [self._mind.layers[pick.layer].wording(intent.id).phrase, *intent.examples]
        return Option(reply, plain_description(intent), list(dict.fromkeys(examples)))
