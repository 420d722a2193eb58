"""What a fallback is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from npcforge_core.dialogue.reply import Reply, ToolCall
from npcforge_core.ndf.model import Config


class Escalation(NamedTuple):
    """A message that the NPC rejected as unknown."""

    text: str
    rejection: Reply
    """Its `related` lists the nearest intents."""
    history: Sequence[tuple[str, Reply]]
    """The latest turns of this conversation, oldest first."""
    config: Config
    emit: Callable[[str], None]
    """Call it with each part of the answer as it arrives, for front ends that stream."""


class Answer(NamedTuple):
    text: str
    """The whole answer, even if it was streamed."""
    calls: Sequence[ToolCall] = ()
    """Proposals. A person has to approve them."""
    variables: Mapping[str, Any] = {}


class Fallback(Protocol):
    @property
    def name(self) -> str: ...

    def answer(self, escalation: Escalation) -> Answer | None:
        """Answer the message, or return None to leave it to the next fallback. It may do I/O."""
