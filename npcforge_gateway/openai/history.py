"""The state that a history of messages leads to: cached under its hash, or rebuilt by replay."""

import hashlib
import json
import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from npcforge_core import Environment, Npc, Reply, StateError, StoreError
from npcforge_core.dialogue.state import MOST_RECENT, State
from npcforge_core.dialogue.state import Exchange as Recent
from npcforge_core.index.dataset import Dataset
from npcforge_core.limits import MESSAGE_CHARACTERS
from npcforge_gateway.context import gateway
from npcforge_gateway.openai.commands import with_helpers_risk
from npcforge_gateway.openai.front_ends import answer_chore, unwrap
from npcforge_gateway.openai.offers import Offer
from npcforge_gateway.openai.presenting import as_text, authored_calls, fitted_calls, signed
from npcforge_gateway.openai.transcript import Call, Exchange
from npcforge_gateway.sessions import StateJson

log = logging.getLogger("npcforge")

_LOOKS_BACK = 4
_SHORT_CHARACTERS = 300
_LONG_CHARACTERS_IN_ALL = 20_000
_THINKING = re.compile(r"\s*<(think|details)\b.*?</\1>", re.DOTALL)  # some front ends send it back as text


class History:
    """The cache only saves time, so with the store down every history is replayed."""

    def __init__(
        self, npc: Npc, exchanges: Sequence[Exchange], environment: Environment, offer: Offer, *, is_in_front: bool
    ) -> None:
        self._is_in_front = is_in_front
        self._npc = npc
        self._exchanges = exchanges
        self._environment = environment
        self._offer = offer
        self._essences = [_essence(exchange) for exchange in exchanges]
        self._has_store = True
        self.digest = self._digest(self._essences)

    def state(self) -> StateJson | None:
        known, state = self._latest_known()
        if known < len(self._exchanges):
            unknown = self._exchanges[known:]
            for exchange, text in zip(unknown, _affordable([unwrap(each.said) for each in unknown]), strict=True):
                state = self._replay(exchange, text, state)
            gateway().metrics.count_replay(self._npc.name, len(self._exchanges) - known)
            self._keep(self.digest, state or {})
        if not self._npc.can_escalate:
            return state
        seen = [_as_recent(each) for each in self._exchanges[-MOST_RECENT:]]
        return State.from_json(state).with_recent(seen).to_json()

    def extend(self, exchange: Exchange, state: StateJson) -> None:
        """Keep `state` for the request that will bring `exchange` back as the last of its history."""
        without_words = {key: value for key, value in state.items() if key != "recent"}  # the client brings those
        self._keep(self._digest([*self._essences, _essence(exchange)]), without_words)

    def _latest_known(self) -> tuple[int, StateJson | None]:
        """A client may have reworded the last replies, or had them from another model."""
        count = len(self._exchanges)
        try:
            for known in range(count, max(count - _LOOKS_BACK, 0), -1):
                digest = self.digest if known == count else self._digest(self._essences[:known])
                with suppress(StateError):
                    if state := gateway().sessions.recall(digest):
                        return known, State.from_json(state).to_json()
        except StoreError as error:
            self._do_without_store(error)
        return 0, None

    def _keep(self, digest: str, state: StateJson) -> None:
        try:
            if self._has_store:
                gateway().sessions.remember(digest, state)
        except StoreError as error:
            self._do_without_store(error)

    def _do_without_store(self, error: StoreError) -> None:
        self._has_store = False
        log.error("%s", error)

    def _digest(self, essences: Sequence[object]) -> str:
        npc = _identity(self._npc)
        return hashlib.sha256(json.dumps([npc, self._environment.platform, essences]).encode()).hexdigest()

    def _replay(self, exchange: Exchange, text: str, state: StateJson | None) -> StateJson | None:
        if answer_chore(exchange.said) is not None:
            return state
        reply = self._npc.respond(text, state=state, environment=self._environment)
        is_the_models = self._is_in_front and not exchange.calls
        if not is_the_models and self._is_as_recorded(with_helpers_risk(self._npc.speaker(reply), reply), exchange):
            return reply.state
        # The user saw something else, so "it" and an answer to a question would mean something else too.
        after = State.from_json(state if self._is_in_front else reply.state)
        own = after.of(after.speakers)._replace(question=None, referents=(), note="")
        # Where a model answered, the NPC took no turn at all, and a "yes" is for the model.
        return after.with_own(after.speakers, own._replace(context="") if self._is_in_front else own).to_json()

    def _is_as_recorded(self, reply: Reply, exchange: Exchange) -> bool:
        speaker = self._npc.speaker(reply)
        if exchange.calls:
            possible = (authored_calls(speaker, reply), fitted_calls(speaker, reply, self._offer))
            return _effects(exchange.calls) in map(_effects, possible)
        thinking = _THINKING.match(exchange.text)
        seen = exchange.text[thinking.end() if thinking else 0 :].split()
        texts = [as_text(speaker, reply), *[reply.response] * (not reply.calls)]
        return any(seen == signed(self._npc, reply, text).split() for text in texts)


def _identity(npc: Npc) -> list[object]:
    assert isinstance(npc.intents, Dataset)
    return [npc.name, npc.intents.store.content_checksum, *map(_identity, npc.members.values())]


def _as_recent(exchange: Exchange) -> Recent:
    commands = [effect for effect in _effects(exchange.calls) if isinstance(effect, str)]
    return Recent(unwrap(exchange.said), exchange.text, "\n".join(commands))


def _affordable(texts: Sequence[str]) -> list[str]:
    """A thousand long messages would take minutes. They seldom match, so the older ones are replayed as empty."""
    kept, left = [], _LONG_CHARACTERS_IN_ALL
    for text in reversed(texts):
        cost = len(text) if _SHORT_CHARACTERS < len(text) <= MESSAGE_CHARACTERS else 0
        left -= cost
        kept.append("" if cost and left < 0 else text)
    return kept[::-1]


def _essence(exchange: Exchange) -> tuple[str, ...]:
    """What stays the same when a client stores a message and sends it back, whether or not it rewrites the JSON."""
    said, text, calls = exchange
    if not calls:
        return unwrap(said), text.strip()
    return unwrap(said), "", *(name + arguments.replace(" ", "") for name, arguments in calls)


def _effects(calls: Sequence[Call]) -> list[Any]:
    """A command does the same whatever the tool is called, and however it is explained."""
    effects = []
    for name, text in calls:
        arguments: Any = text
        with suppress(ValueError, RecursionError):
            arguments = json.loads(text)
        is_command = isinstance(arguments, dict) and "command" in arguments
        effects.append(arguments["command"] if is_command else (name, arguments))
    return effects
