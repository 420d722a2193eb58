"""Running a turn's workflow on the results that a test gives, so that no real tool runs."""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from npcforge_cli.checks.results import quoted
from npcforge_cli.checks.scripts import Turn
from npcforge_core import Environment, Npc, Reply, ToolCall, ToolContext, ToolResult
from npcforge_core.dialogue.state import State
from npcforge_core.dialogue.workflow import Step
from npcforge_core.errors import did_you_mean
from npcforge_core.tools.running import Run, in_running_order


class StandIn:
    """It takes the place of every tool, for one turn."""

    name = description = "stand-in"

    def __init__(self, turn: Turn, reply: Reply) -> None:
        self.parameters: Mapping[str, Any] = {}
        self.mistakes: list[str] = []
        """What is wrong in the turn's own `results` and `fails`."""
        self.failures: list[str] = []
        """Why the workflow stopped, if it did."""
        self._results, self._fails = turn.results or {}, turn.fails or {}
        self._reply = reply
        self._waiting = in_running_order(reply)
        self._ran: list[ToolCall] = []

    @property
    def is_needed(self) -> bool:
        return not self._ran and not self.failures and any(call.step for call in self._reply.calls)

    def play(self, npc: Npc, before: Mapping[str, Any], environment: Environment) -> Reply:
        """The reply with what its workflow then says and sets, and with the calls as they were made."""
        reply, speaker = self._reply, npc.speaker(self._reply)
        if not (steps := [call.step for call in reply.calls if isinstance(call.step, Step)]):
            self.mistakes.append('The reply has no workflow, so "results" and "fails" have nothing to stand in for.')
            return reply
        self._check_names(steps)
        context = ToolContext(speaker.config, environment, speaker.folders)
        tools = [*speaker.tools, *speaker.config.options.get("host_tools", ())]
        run = Run(speaker.name, dict.fromkeys(tools, self), context)
        with _warnings_kept_in(self.failures):
            outcome = run.through(reply)
        if outcome.status == "failed" and outcome.results[-1].output:
            self.failures.append(f"The workflow failed: {outcome.results[-1].output}")
        state = run.state_after(outcome, State.from_json(before), State.from_json(reply.state))
        response = f"{reply.response} {outcome.response}".strip()
        return reply._replace(response=response, calls=self._ran, state=state.to_json())

    def run(self, arguments: Mapping[str, Any], context: ToolContext) -> ToolResult:
        call = next(self._waiting)
        self._ran.append(call._replace(arguments=arguments))
        if not isinstance(step := call.step, Step):
            return ToolResult()
        for name in filter(self._fails.__contains__, _names_of(step)):
            return ToolResult(self._fails[name], 1)
        if step.result_name and step.result_name not in self._results:
            self.mistakes.append(f'Give {quoted(step.result_name)} a stand-in in "results", or an error in "fails".')
        result = self._results.get(step.result_name, "")
        return ToolResult(result if isinstance(result, str) else json.dumps(result, ensure_ascii=False))

    def _check_names(self, steps: list[Step]) -> None:
        results = [step.result_name for step in steps if step.result_name]
        names = [name for step in steps for name in _names_of(step)]
        for noun, given, known in (("result", self._results, results), ("step", self._fails, names)):
            for name in (name for name in given if name not in known):
                self.mistakes.append(f"The workflow has no {noun} {quoted(name)}. {did_you_mean(name, known)}".strip())


def _names_of(step: Step) -> list[str]:
    return list(filter(None, [step.result_name, str(step.position + 1)]))


@contextmanager
def _warnings_kept_in(messages: list[str]) -> Iterator[None]:
    """A failure that the test asked for is no news on the terminal."""

    def keep(record: logging.LogRecord) -> bool:
        messages.append(record.getMessage())
        return False

    logging.getLogger("npcforge").addFilter(keep)
    try:
        yield
    finally:
        logging.getLogger("npcforge").removeFilter(keep)
