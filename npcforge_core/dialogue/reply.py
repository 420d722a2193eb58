"""What a turn returns."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from npcforge_core.matching.request import Status
from npcforge_core.ndf.calls import TERMINAL
from npcforge_core.ndf.model import Permission, Risk

Reason = Literal["unknown", "ambiguous", "blocked", "limit"]


class ToolCall(NamedTuple):
    """A proposed call, in one shape whichever it was authored in."""

    name: str
    arguments: Mapping[str, Any]
    waits_for: Sequence[str] = ()
    """The results of earlier calls that it needs. It has placeholders for them, so only a `Conversation` can run it."""
    step: object = None
    """Its place in a workflow, if it has one. What it holds is the engine's own."""

    @property
    def command(self) -> str:
        """The shell command that it runs, or nothing."""
        command = self.arguments.get("command") if self.name == TERMINAL else None
        return command if isinstance(command, str) else ""


class Reply(NamedTuple):
    """Read the fields by name; docs/python.md describes them."""

    response: str
    status: Status
    confidence: float = 0.0
    npc: str = ""
    intent: str | None = None
    reason: Reason | None = None
    slots: Mapping[str, str] = {}
    missing: Sequence[str] = ()
    unexplained: Sequence[str] = ()
    sure: bool = False
    risk: Risk = "read"
    permission: Permission = "ask"
    tools: Sequence[Sequence[Mapping[str, Any]]] = ()
    """One list for each piece of the message that has tools, in the shape that the author wrote."""
    description: str = ""
    thinking: str | None = None
    emoji: str = ""
    sentiment: Mapping[str, float] = {}
    related: Sequence[Mapping[str, Any]] = ()
    calls: Sequence[ToolCall] = ()
    """`tools` as one list."""
    state: Mapping[str, Any] = {}
    """Pass it to the next turn. It is a JSON object."""
    extras: Mapping[str, Any] = {}
    """What a plugin has to tell the client, as JSON under its name."""

    @property
    def command(self) -> str | None:
        """All the shell commands as one script that stops at the first failure, or None."""
        if commands := [call.command for call in self.calls if call.name == TERMINAL]:
            from npcforge_core.shell import join_commands

            return join_commands(commands) or None
        return None

    def to_dict(self) -> dict[str, Any]:
        """The native reply: every field but `calls`, `state` and empty `extras`, as plain JSON values."""
        left_out = ("calls", "state") if self.extras else ("calls", "state", "extras")
        fields = {name: value for name, value in self._asdict().items() if name not in left_out}
        plain: dict[str, Any] = json.loads(json.dumps(fields))
        return plain
