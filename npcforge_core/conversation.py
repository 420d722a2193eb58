"""The impure shell around a turn: fallbacks, the gate, tools, and keeping the state."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, Literal, NamedTuple

from npcforge_core.dialogue.environment import Environment
from npcforge_core.dialogue.reply import Reply, ToolCall
from npcforge_core.dialogue.state import Pick, Question, State
from npcforge_core.fallbacks import Answer, Escalation
from npcforge_core.ndf.calls import TERMINAL
from npcforge_core.ndf.model import Risk
from npcforge_core.npc import Npc
from npcforge_core.sessions import Session
from npcforge_core.tools.commands import read_command
from npcforge_core.tools.gate import Confirm, permits
from npcforge_core.tools.protocol import ToolContext, ToolResult

_REMEMBERED_TURNS = 20
_NO_SUCH_TOOL = 127


class Outcome(NamedTuple):
    status: Literal["nothing to run", "not permitted", "succeeded", "failed"]
    results: Sequence[ToolResult] = ()

    @property
    def exit_code(self) -> int:
        """That of the last tool that ran, or 0."""
        return self.results[-1].exit_code if self.results else 0


class Conversation:
    """One user talking to one NPC: `say` something, show the reply, then `run` what it proposes.

    `session` names a conversation that is kept on disk. Without `environment`, each turn sees this process's own.
    """

    def __init__(
        self,
        npc: Npc,
        *,
        state: Mapping[str, Any] | None = None,
        session: str | None = None,
        environment: Environment | None = None,
    ) -> None:
        self._npc = npc
        self._logs_misses = npc.config.options.get("log_misses") is True
        self._environment = environment
        self._session = None if session is None else Session(npc.name, session)
        self._state = self._before = State.from_json(state or (self._session.read() if self._session else None))
        self._history: deque[tuple[str, Reply]] = deque(maxlen=_REMEMBERED_TURNS)
        self._proposal: Reply | None = None

    @property
    def state(self) -> Mapping[str, Any]:
        return self._state.to_json()

    def say(self, text: str, *, on_text: Callable[[str], None] | None = None, escalate: bool | None = None) -> Reply:
        """Take a turn, and ask the fallbacks if the NPC has no idea. `on_text` receives what a fallback streams.

        With `escalate`, only the fallbacks are asked if it is true, and only the NPC if it is false.
        """
        reply = self._npc.respond(text, state=self.state, environment=self._environment or Environment.current())
        if self._logs_misses and reply.reason and not escalate:
            from npcforge_core.misses import MissLog

            MissLog(self._npc.name).note(text, reply.reason, self._state)
        if escalate and reply.reason not in ("unknown", "limit"):
            reply = _passed_over(reply, self._state)
        if reply.reason == "unknown" and text.strip() and escalate is not False:
            escalation = Escalation(text, reply, tuple(self._history), self._npc.config, on_text or (lambda part: None))
            reply = self._escalate(escalation)
        self._history.append((text, reply))
        self._before, self._proposal = self._state, reply
        self._keep(State.from_json(reply.state))
        return reply

    def alternatives(self, text: str, limit: int = 5) -> list[Reply]:
        """What each of the nearest intents would reply to `text` as one request, best first. It takes no turn."""
        environment, replies = self._environment or Environment.current(), []
        state = self._state._replace(question=None)
        for candidate in self._npc.rank(text, limit, state=state.to_json(), environment=environment):
            if not candidate.objections:
                pick = Pick(int(candidate.intent not in self._npc.intents), candidate)
                asked = state._replace(question=Question(text, "1", {}, [pick], is_tie=True))
                reply = self._npc.respond("1", state=asked.to_json(), environment=environment)
                # Nobody has chosen it yet, so it is as uncertain as its match.
                unchosen = reply._replace(status=candidate.status, confidence=candidate.confidence)
                replies += [unchosen._replace(sure=False, permission="ask")] * (reply.intent == candidate.intent)
        return replies

    def propose(self, reply: Reply) -> None:
        """Put `reply` in the place of the last one, for `run`: an alternative, say, or one that a person has edited."""
        self._proposal = reply
        self._keep(State.from_json(reply.state))

    def run(
        self,
        *,
        confirm: Confirm | None = None,
        assume_yes: bool = False,
        capture_output: bool = False,
        prelude: str = "",
    ) -> Outcome:
        """Run the last reply's tools, once, if the gate permits. They stop at the first that fails.

        `confirm` asks a person. `assume_yes` stands in for that person only when the match is sure. `prelude` is bash
        that runs between the NPC's scripts and each command.
        """
        reply, self._proposal = self._proposal, None
        if reply is None or not reply.calls:
            return Outcome("nothing to run")
        # What the turn set, and what "it" now means, stand only if its tools succeed.
        proposed = self._state
        self._keep(proposed._replace(variables=self._before.variables, referents=self._before.referents))
        if not permits(reply, assume_yes=assume_yes, confirm=confirm):
            return Outcome("not permitted")

        environment, results = self._environment or Environment.current(), []
        context = ToolContext(self._npc.config, environment, self._npc.folders, capture_output, prelude)
        for call in _with_commands_joined(reply):
            results.append(result := self._call(call, context))
            if result.exit_code:
                return Outcome("failed", results)
            proposed = proposed._replace(variables={**proposed.variables, **result.variables})
        self._keep(proposed)
        return Outcome("succeeded", results)

    def _keep(self, state: State) -> None:
        self._state = state
        if self._session:
            self._session.write(state.to_json())

    def _escalate(self, escalation: Escalation) -> Reply:
        for fallback in self._npc.fallbacks:
            try:
                if answer := fallback.answer(escalation):
                    return _escalated(escalation.rejection, answer)
            except Exception as error:  # noqa: BLE001 (a fallback is optional, so its failure is a plain rejection)
                import logging

                logging.getLogger("npcforge").warning('The fallback "%s" failed: %r', fallback.name, error)
        return escalation.rejection

    def _call(self, call: ToolCall, context: ToolContext) -> ToolResult:
        if (tool := self._npc.tools.get(call.name)) is None:
            mend = 'Install the plugin that has it, and add it to "tools" in the config.'
            return ToolResult(f'The tool "{call.name}" is not enabled for {self._npc.name}. {mend}', _NO_SUCH_TOOL)
        try:
            return tool.run(call.arguments, context)
        except Exception as error:  # noqa: BLE001 (a plugin's bug is reported like any other failure)
            return ToolResult(f'The tool "{call.name}" failed: {type(error).__name__}: {error}', 1)


def _with_commands_joined(reply: Reply) -> Iterator[ToolCall]:
    """Commands in a row share one shell, so that a `cd` in one holds for the next."""
    for name, calls in groupby(reply.calls, key=lambda call: call.name):
        if name == TERMINAL:
            yield ToolCall(name, {"command": reply._replace(calls=list(calls)).command or ""})
        else:
            yield from calls


def _passed_over(reply: Reply, before: State) -> Reply:
    """The rejection that stands if no fallback answers a message that was kept from the NPC."""
    state = before._replace(turn=before.turn + 1, question=None).to_json()
    rejection = Reply("No fallback answered.", "rejected", reason="unknown", npc=reply.npc, state=state)
    return rejection._replace(sentiment=reply.sentiment, emoji=reply.emoji)


def _escalated(rejection: Reply, answer: Answer) -> Reply:
    state = State.from_json(rejection.state)
    tools = [{"name": call.name, "arguments": dict(call.arguments)} for call in answer.calls]
    reply = rejection._replace(
        response=answer.text,
        status="escalated",
        reason=None,
        related=(),
        tools=[tools] if tools else [],
        calls=tuple(answer.calls),
        state=state._replace(question=None, variables={**state.variables, **answer.variables}).to_json(),
    )
    return reply._replace(risk=_risk(reply))


def _risk(reply: Reply) -> Risk:
    risk = read_command(reply.command).risk if reply.command else "read"
    return "change" if risk == "read" and any(call.name != TERMINAL for call in reply.calls) else risk
