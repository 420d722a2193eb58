"""Running a reply's calls in order, each with the results of those before it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any, Literal, NamedTuple

from npcforge_core.dialogue.reply import Reply, ToolCall
from npcforge_core.dialogue.results import ResultError
from npcforge_core.dialogue.state import State
from npcforge_core.dialogue.workflow import Step
from npcforge_core.errors import NpcForgeError, log_warning
from npcforge_core.faults import cause_of, expect, expect_variables
from npcforge_core.ndf.calls import TERMINAL
from npcforge_core.tools.commands import read_command
from npcforge_core.tools.protocol import Tool, ToolContext, ToolResult

_NO_SUCH_TOOL = 127


class Outcome(NamedTuple):
    status: Literal["nothing to run", "not permitted", "succeeded", "failed"]
    results: Sequence[ToolResult] = ()
    """One for each tool that ran. An output that the workflow took for its own use is left out."""
    response: str = ""
    """What a workflow says once it has run: the intent's reply, or the message of the step that failed."""

    @property
    def exit_code(self) -> int:
        """That of the last tool that ran, or 0."""
        return self.results[-1].exit_code if self.results else 0


class Run:
    def __init__(self, npc: str, tools: Mapping[str, Tool], context: ToolContext) -> None:
        self.variables: dict[str, Any] = {}
        """What the tools have set."""
        self._npc = npc
        self._tools = tools
        self._context = context
        self._results: list[ToolResult] = []
        self._said: list[str] = []
        self._outputs: dict[str, str] = {}

    def through(self, reply: Reply) -> Outcome:
        """It stops at the first call that fails."""
        if _leaves_a_step_behind(reply):
            problem = (
                "Nothing was run: a workflow's commands would not follow the change of folder. Ask for them apart."
            )
            return Outcome("failed", [ToolResult(problem, 1)])
        for call in in_running_order(reply):
            result = self._step(call, call.step) if isinstance(call.step, Step) else self._call(call, self._context)
            self._results.append(result)
            if result.exit_code:
                break
            self.variables |= result.variables
        status: Any = "failed" if self._results[-1].exit_code else "succeeded"
        return Outcome(status, self._results, " ".join(filter(None, self._said)))

    def state_after(self, outcome: Outcome, before: State, proposed: State) -> State:
        """What the turn set, and what "it" now means, stand only if its tools have succeeded."""
        path = proposed.speakers
        own, old = proposed.of(path), before.of(path)
        if outcome.status == "succeeded":
            return proposed.with_own(path, own.with_variables(self.variables))
        return proposed.with_own(path, own._replace(variables=old.variables, referents=old.referents))

    def _step(self, call: ToolCall, step: Step) -> ToolResult:
        if step.position == 0:
            self._outputs = {}
        context = self._context._replace(capture_output=True) if step.result_name else self._context
        try:
            result = self._call(step.call(self._outputs) if call.waits_for else call, context)
            if result.exit_code:
                return self._failed(step, result)
            self.variables |= result.variables
            if step.result_name:
                self._outputs[step.result_name], result = result.output, result._replace(output="")
            if step.is_last:
                response, variables = step.seeing(self.variables).ending(self._outputs)
                self._said.append(response)
                result = result._replace(variables={**result.variables, **variables})
        except ResultError as error:
            return self._failed(step.source_of(error.result), ToolResult(str(error), 1))
        except NpcForgeError as error:
            return self._failed(step, ToolResult(str(error), 1))
        return result

    def _failed(self, step: Step, result: ToolResult) -> ToolResult:
        with suppress(ResultError):
            if message := step.seeing(self.variables).failure(self._outputs, result.output):
                self._said.append(message)
                log_warning(f'Step {step.position + 1} of "{step.intent.id}" failed: {result.output.strip()[:300]}')
                return result._replace(output="")
        return result

    def _call(self, call: ToolCall, context: ToolContext) -> ToolResult:
        if (tool := self._tools.get(call.name)) is None:
            mend = 'Install the plugin that has it, and add it to "tools" in the config.'
            return ToolResult(f'The tool "{call.name}" is not enabled for {self._npc}. {mend}', _NO_SUCH_TOOL)
        try:
            return _checked(tool.run(call.arguments, context))
        except NpcForgeError as error:
            return ToolResult(str(error), 1)
        except Exception as error:  # noqa: BLE001 (a plugin's bug is reported like any other failure)
            return ToolResult(f'The tool "{call.name}" failed: {cause_of(error)}', 1)


def _checked(given: object) -> ToolResult:
    result = expect(given, ToolResult, "it returned", "a ToolResult")
    expect(result.output, str, "its result's output is", "a str")
    expect(result.exit_code, int, "its result's exit_code is", "an int")
    expect_variables(result.variables)
    return result


def in_running_order(reply: Reply) -> Iterator[ToolCall]:
    """Commands in a row share one shell, so that a `cd` in one holds for the next. A workflow's steps stay apart."""
    for are_commands, calls in groupby(reply.calls, key=lambda call: call.name == TERMINAL and call.step is None):
        if are_commands:
            yield ToolCall(TERMINAL, {"command": reply._replace(calls=list(calls)).command or ""})
        else:
            yield from calls


def _leaves_a_step_behind(reply: Reply) -> bool:
    """Each step has a shell of its own, which the `cd` of an earlier request does not reach."""
    last = max((at for at, call in enumerate(reply.calls) if call.step and call.command), default=0)
    earlier = (read_command(call.command) for call in reply.calls[:last] if call.command and not call.step)
    return any(program in ("cd", "pushd", "popd") for facts in earlier for program, *_ in facts.calls)
