"""What a tool is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from npcforge_core.dialogue.environment import Environment
from npcforge_core.ndf.model import Config


class ToolContext(NamedTuple):
    config: Config
    environment: Environment
    folders: Sequence[Path]
    """The NPC's folder, then the user's overlay, which may not exist."""
    capture_output: bool = False
    """Whether a program's output belongs in the result and not on the terminal."""
    prelude: str = ""
    """Bash that the front end wants run before a shell command."""


class ToolResult(NamedTuple):
    output: str = ""
    exit_code: int = 0
    """Anything but 0 is a failure, and stops the tools that follow."""
    variables: Mapping[str, Any] = {}
    """Conversation variables to set, as JSON values."""


class Tool(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def description(self) -> str: ...

    @property
    def parameters(self) -> Mapping[str, Any]:
        """A JSON Schema of the arguments."""

    def run(self, arguments: Mapping[str, Any], context: ToolContext) -> ToolResult: ...
