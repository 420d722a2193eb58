"""The fallback. What talks to a server is imported on first use, so that a message that matches pays nothing for it."""

from collections.abc import Mapping
from functools import cached_property
from itertools import islice
from typing import Any

from npcforge_core import Answer, Escalation, Intent, Relayed, Reply
from npcforge_llm._settings import Settings

_INTENTS_LOOKED_AT = 500
_RELAYED_HEADERS = ("content-type", "cache-control", "retry-after", "x-request-id", "x-should-retry", "x-ratelimit-")


class LlmFallback:
    name = "llm"

    def __init__(self, settings: Settings, intents: Mapping[str, Intent]) -> None:
        self._settings = settings
        self._intents = intents

    def answer(self, escalation: Escalation) -> Answer | Reply | None:
        from npcforge_llm._answering import answer
        from npcforge_llm._routing import route

        modes = ["answer"] if escalation.instructions else self._settings.modes
        if "route" in modes and (chosen := route(escalation, self._settings)):
            return chosen
        return answer(escalation, self._settings, takes_commands=self._takes_commands) if "answer" in modes else None

    @cached_property
    def _takes_commands(self) -> bool:
        """Unless the config says, an NPC gets commands from the model if its author has given it some."""
        if self._settings.commands is not None:
            return self._settings.commands
        tools = (tool for intent in islice(self._intents.values(), _INTENTS_LOOKED_AT) for tool in intent.tools or ())
        return any(tool.get("function", tool).get("name", "run_in_terminal") == "run_in_terminal" for tool in tools)


class LlmRelay(LlmFallback):
    """With `pass_through`."""

    def relay(self, route: str, request: Mapping[str, Any]) -> Relayed:
        from npcforge_llm._server import Call

        call = Call(self._settings, route, {**request, "model": self._settings.model}, is_total=False)
        headers = {name: value for name, value in call.headers.items() if name.startswith(_RELAYED_HEADERS)}
        return Relayed(call.status, headers, call)
