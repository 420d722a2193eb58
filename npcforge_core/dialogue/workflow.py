"""An intent whose texts wait for its tools. Rendering them again as results come in is pure, like a turn."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from npcforge_core.dialogue.environment import Environment
from npcforge_core.dialogue.rendering import Renderer
from npcforge_core.dialogue.reply import ToolCall
from npcforge_core.dialogue.results import Results
from npcforge_core.dialogue.state import State
from npcforge_core.errors import NpcForgeError
from npcforge_core.index.dataset import Dataset
from npcforge_core.ndf.calls import FAILURE_TAG, ON_FAILURE, RESULT_NAME, result_names
from npcforge_core.ndf.model import Intent


class Step(NamedTuple):
    """One of an intent's tools, with all that the turn rendered it from. `outputs` are by the results' names."""

    position: int
    dataset: Dataset
    intent: Intent
    slots: Mapping[str, str]
    state: State
    environment: Environment

    def __repr__(self) -> str:
        return f"<step {self.position + 1} of {self.intent.id}>"

    @property
    def result_name(self) -> str:
        name: str = self._tool.get(RESULT_NAME, "")
        return name

    @property
    def is_last(self) -> bool:
        return self.position + 1 == len(self.intent.tools or ())

    def source_of(self, result: str) -> "Step":
        names = [tool.get(RESULT_NAME) for tool in self.intent.tools or ()]
        return self._replace(position=names.index(result))

    def call(self, outputs: Mapping[str, str]) -> ToolCall:
        """A result may choose a branch of a command other than the one that the gate saw."""
        proposed, actual = self._renderer({}), self._renderer(outputs)
        proposed.tool(self._tool)
        call = actual.tool(self._tool)[1]
        if actual.has_hazard and not proposed.has_hazard:
            raise NpcForgeError("The command was not run: it would read a value as code or as an option.")
        return call

    def seeing(self, variables: Mapping[str, Any]) -> "Step":
        return self._replace(state=self.state.with_variables(variables))

    def failure(self, outputs: Mapping[str, str], error: str) -> str:
        """The author's message, if there is one."""
        step = self._replace(slots={FAILURE_TAG: error.strip(), **self.slots})
        renderer, options = step._renderer(outputs), self._tool.get(ON_FAILURE, [])
        return renderer.prose(renderer.pick("", [options] if isinstance(options, str) else options))

    def ending(self, outputs: Mapping[str, str]) -> tuple[str, dict[str, Any]]:
        """The reply, and what the intent sets."""
        variables = self._renderer(outputs).assigned()
        renderer = self.seeing(variables)._renderer(outputs)
        return renderer.prose(renderer.pick("", self.intent.replies)), variables

    @property
    def _tool(self) -> Mapping[str, Any]:
        return (self.intent.tools or ())[self.position]

    def _renderer(self, outputs: Mapping[str, str]) -> Renderer:
        results = Results(result_names(self.intent), outputs)
        return Renderer(self.dataset, self.intent, self.slots, self.state, self.environment, results)
