"""What a fallback is given, and what it gives back."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from npcforge_core.dialogue.reply import Reply, ToolCall
from npcforge_core.dialogue.state import Exchange
from npcforge_core.ndf.model import Config


class Option(NamedTuple):
    """An intent that could answer the message."""

    reply: Reply
    """What it would reply. A fallback may return this as its answer."""
    description: str
    examples: Sequence[str]


class Escalation(NamedTuple):
    """A message that the NPC rejected as unknown."""

    text: str
    rejection: Reply
    history: Sequence[Exchange]
    """The latest turns of this conversation, oldest first."""
    config: Config
    emit: Callable[[str], None]
    """Call it with each part of the answer as it arrives, for front ends that stream."""
    options: Callable[[int], Sequence[Option]]
    """Gives up to that many of the intents that could answer now, nearest first."""
    background: str = ""
    """What the front end wants known of the user's circumstances."""
    instructions: str = ""
    """What the front end wants done with the text, in place of an answer in character."""


class Answer(NamedTuple):
    text: str
    """The whole answer, even if it was streamed."""
    calls: Sequence[ToolCall] = ()
    """Proposals. A person has to approve them."""
    variables: Mapping[str, Any] = {}


class Fallback(Protocol):
    @property
    def name(self) -> str: ...

    def answer(self, escalation: Escalation) -> Answer | Reply | None:
        """Answer the message, or return None to leave it to the next fallback. It may do I/O."""


class Relayed(NamedTuple):
    """Another server's response."""

    status: int
    headers: Mapping[str, str]
    body: Iterable[bytes]
    """If it has a `close` method, that is called once the client has all of it or has gone."""


class Relay(Fallback, Protocol):
    """A fallback that the gateway stands in front of: it gets every OpenAI request but a sure match with a tool."""

    def relay(self, route: str, request: Mapping[str, Any]) -> Relayed:
        """`route` is "chat/completions" or "responses". Raise `NpcForgeError` if the server cannot be reached."""
