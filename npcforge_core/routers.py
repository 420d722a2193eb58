"""What a router is given. It chooses who takes a turn: the NPC itself, or one of its members."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from npcforge_core.dialogue.reply import Reply
from npcforge_core.dialogue.state import State


class Routing:
    """One message. A member goes by its `Npc.name`, and the NPC itself by the empty name."""

    def __init__(
        self, text: str, state: State, respond: Callable[[str, str, State], Reply], choice: Callable[[int], int | None]
    ) -> None:
        self.text = text
        self.speaker = state.speaker
        """Who took the last turn."""
        self.note = state.note
        """What `clarify` left in the last turn."""
        self.variables = state.variables
        """The NPC's own."""
        self.turn = state.turn
        """How many turns came before this one."""
        speaker = state.of(state.speakers)
        self.is_waiting = speaker.question is not None or bool(state.speaker and speaker.note)
        """Whether the speaker has asked a question, or has made suggestions that a number can pick."""
        self._state = state._replace(note="")
        self._respond = respond
        self._choice = choice

    def choice(self, count: int) -> int | None:
        """Which of that many numbered options the text picks, from 1, as "the second one" does."""
        return self._choice(count)

    def ask(self, member: str, text: str, *, afresh: bool = False, variables: Mapping[str, Any] | None = None) -> Reply:
        """What `member` would reply. It counts only if it is returned.

        With `afresh` it is as if the member had asked nothing, and `variables` take the place of its own.
        """
        own = self._state.of([member] if member else [])
        own = own if variables is None else own._replace(variables=variables)
        if afresh or member != self.speaker:  # as with one NPC, a question lasts for one turn
            path = own.speakers if member else []
            own = own.with_own(path, own.of(path)._replace(question=None, note=""))
        reply = self._respond(member, text, own)
        return self._state.spoken_by(member, reply) if member else reply

    def hand_over(self, member: str) -> Mapping[str, Any]:
        """The next state, in which `member` has spoken last and nothing else has changed."""
        own = self._state.of([member])._replace(question=None)
        return self._state.spoken_by(member, Reply("", "context match", state=own.to_json())).state

    def clarify(self, response: str, *, related: Sequence[Mapping[str, Any]] = (), note: str = "") -> Reply:
        """A question of the router's own, as an `ambiguous` rejection. The next turn is given `note`."""
        state = self._state._replace(turn=self._state.turn + 1, question=None, speaker="", note=note)
        asked = Reply(response, "rejected", reason="ambiguous", related=related, state=state.to_json())
        blank = self.ask("", "")
        return asked._replace(npc=blank.npc, sentiment=blank.sentiment, emoji=blank.emoji)


class Router(Protocol):
    @property
    def name(self) -> str: ...

    def route(self, routing: Routing) -> Reply | None:
        """Return a reply that `routing` gave, or None to leave the message to the NPC. It must be pure."""


class Voicing(NamedTuple):
    """A reply, before anybody has seen it."""

    text: str
    """The message that it answers."""
    reply: Reply
    ask: Callable[[str], str | None]
    """Has the NPC's fallbacks follow these instructions for `text`, and gives what they wrote, or None."""


class Voice(Router, Protocol):
    """A router that alone deals with the NPC's fallbacks. No message escalates, and nothing is streamed."""

    def voice(self, voicing: Voicing) -> Reply:
        """Return the reply to show. Only a `Conversation` calls it, and only if there is a fallback."""
