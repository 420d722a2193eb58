"""The impure shell around a turn: fallbacks, the gate, tools, and keeping the state."""

from collections.abc import Callable, Mapping
from typing import Any

from npcforge_core.dialogue.environment import Environment
from npcforge_core.dialogue.reply import Reply
from npcforge_core.dialogue.state import Exchange, State
from npcforge_core.fallbacks import Escalation
from npcforge_core.npc import Npc
from npcforge_core.sessions import Session
from npcforge_core.tools.gate import Confirm, permits
from npcforge_core.tools.protocol import ToolContext
from npcforge_core.tools.running import Outcome, Run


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
        self._proposal: Reply | None = None

    @property
    def state(self) -> Mapping[str, Any]:
        return self._state.to_json()

    def say(
        self,
        text: str,
        *,
        on_text: Callable[[str], None] | None = None,
        escalate: bool | None = None,
        background: str = "",
        instructions: str = "",
    ) -> Reply:
        """Take a turn, and ask the fallbacks if the NPC has no idea. `on_text` receives what a fallback streams.

        With `escalate`, only the fallbacks are asked if it is true, and only the NPC if it is false. `background` and
        `instructions` go to them as they are.
        """
        environment, before = self._environment or Environment.current(), self._state
        reply = self._npc.respond(text, state=self.state, environment=environment)
        if self._logs_misses and reply.reason and not escalate:
            from npcforge_core.misses import MissLog

            MissLog(self._npc.name).note(text, reply.reason, before)
        if escalate is not False and reply.reason != "limit" and (escalate or self._npc.can_escalate):
            emit, options = on_text or (lambda part: None), lambda limit: ()
            asked = Escalation(text, reply, before.recent, self._npc.config, emit, options, background, instructions)
            reply = self._with_fallbacks(asked, environment, is_forced=bool(escalate))
        state = State.from_json(reply.state)
        if self._npc.can_escalate and reply.reason != "limit":  # nothing else has a use for what was said
            state = state.with_recent([*before.recent, Exchange(text, reply.response, reply.command or "")])
            reply = reply._replace(state=state.to_json())
        self._before, self._proposal = before, reply
        self._keep(state)
        return reply

    def set(self, variables: Mapping[str, Any]) -> None:
        """Set variables to JSON values, as a game does when something happens in it. None unsets one."""
        self._before = _with_variables(self._npc, self._before, variables)  # so that a failed tool does not undo it
        self._keep(_with_variables(self._npc, self._state, variables))

    def alternatives(self, text: str, limit: int = 5) -> list[Reply]:
        """What each of the nearest intents would reply to `text` as one request, best first. It takes no turn."""
        options = self._npc.options(
            text, limit, state=self.state, environment=self._environment or Environment.current()
        )
        return [option.reply for option in options if option.reply.confidence]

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
        npc, environment = self._npc.speaker(reply), self._environment or Environment.current()
        run = Run(npc.name, npc.tools, ToolContext(npc.config, environment, npc.folders, capture_output, prelude))
        outcome, proposed = Outcome("not permitted"), self._state
        self._keep(run.state_after(outcome, self._before, proposed))  # in case the process ends in the middle
        if not permits(reply, assume_yes=assume_yes, confirm=confirm):
            return outcome

        outcome = run.through(reply)
        state = run.state_after(outcome, self._before, proposed)
        if outcome.response and state.recent:
            *earlier, last = state.recent
            state = state.with_recent([*earlier, last._replace(replied=f"{last.replied} {outcome.response}".strip())])
        self._keep(state)
        return outcome

    def _with_fallbacks(self, asked: Escalation, environment: Environment, *, is_forced: bool) -> Reply:
        reply, speaker = asked.rejection, self._npc.speaker(asked.rejection)
        voice = speaker.voice
        if not (speaker.fallbacks if voice else is_forced or reply.reason == "unknown"):
            return reply
        from npcforge_core import escalating

        if voice:
            return escalating.voiced(speaker, voice, asked)
        if reply.reason != "unknown":
            asked = asked._replace(rejection=escalating.passed_over(self._npc, reply, self._state))
        return (
            escalating.escalate(self._npc, asked, self._state, environment) if asked.text.strip() else asked.rejection
        )

    def _keep(self, state: State) -> None:
        self._state = state
        if self._session:
            self._session.write(state.to_json())


def _with_variables(npc: Npc, state: State, variables: Mapping[str, Any]) -> State:
    """A member of a team gets those that it declares external."""
    for name, member in npc.members.items():
        if own := {key: value for key, value in variables.items() if key in member.external_variables}:
            state = state.with_own([name], _with_variables(member, state.of([name]), own))
    return state.with_variables(variables)
