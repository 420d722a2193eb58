"""From the text of a request to one reply, with its repeats and conditions, and without running anything."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from npc_termy.reading import referents, states
from npcforge_core import Conversation, Environment, Npc, Reply

TERMINAL = "run_in_terminal"
GATEWAY_KEY = "gateway"
"""Where a state holds the name of its session on a gateway."""
MAY_REFER = r"(?i)\b(it|that|this|them|there|same)\b"
_MAY_HAVE_FLOW = r"(?i)\b(times|twice|thrice|if|unless|then|after|wait|sleep|pause)\b"


class Reading(NamedTuple):
    """A reply, and where it leaves things for the request that follows."""

    reply: Reply
    folder: str
    """The working folder once it has run; empty if that cannot be foreseen."""
    meant: Sequence[str] = ()
    """What "it" stood for."""
    text: str = ""
    """The request, if it is a single one, which another intent could answer as well."""
    gateway: str = ""
    """The URL of the gateway that sent the reply, if one did."""

    @classmethod
    def start(cls, state: Mapping[str, Any]) -> "Reading":
        return cls(Reply("", "exact match", state=state), referents.working_folder())

    @property
    def is_understood(self) -> bool:
        return not self.reply.reason and not self.reply.missing and not is_cancellation(self.reply)

    @property
    def is_foreign(self) -> bool:
        """Whether it came from a gateway or a model, so that it gets no nearer to the user's shell without a yes."""
        return bool(self.gateway) or self.reply.status == "escalated"

    @property
    def has_placeholders(self) -> bool:
        """Whether a step of a workflow waits for the result of another, so that its command is not written yet."""
        return any(call.waits_for for call in self.reply.calls)

    @property
    def is_plain_shell(self) -> bool:
        """Whether `reply.command` is all that there is to its calls."""
        return all(call.name == TERMINAL and call.step is None and not call.waits_for for call in self.reply.calls)

    @property
    def awaits_a_value(self) -> bool:
        return bool((states.of_the_speaker(self.reply.state).get("question") or {}).get("slot"))


def is_cancellation(reply: Reply) -> bool:
    return reply.intent is None and reply.status == "context match"


def _environment() -> Environment:
    """Containers and cron leave USER unset, and root should be offered no sudo there either."""
    is_unnamed_root = not os.environ.get("USER") and hasattr(os, "geteuid") and os.geteuid() == 0
    return Environment.current()._replace(user="root") if is_unnamed_root else Environment.current()


class Reader:
    """It asks the dataset alone."""

    escalates = False
    """Whether a model gets what the dataset does not know."""
    is_forced = False
    """Whether it gets everything."""

    def __init__(self, npc: Npc) -> None:
        self.npc = npc
        self.clarify: Callable[[Reply], str | None] = lambda reply: None
        """Gets a person's answer to a question or a list of suggestions."""
        self.on_text: Callable[[str], None] | None = None
        self.environment = _environment()

    def read_all(self, texts: Sequence[str], before: Reading) -> Reading:
        """Read requests that run one after the other. The first that is not understood stands for them all."""
        readings: list[Reading] = []
        start = before
        for text in texts:
            readings.append(before := self.read(text, before))
            if not before.is_understood:
                return before
        if len(readings) == 1:
            return before
        from npc_termy.reading.composing import in_sequence

        return in_sequence(readings, start)

    def read(self, text: str, before: Reading) -> Reading:
        if reading := self.read_flow(text, before):
            return reading
        reading = self.read_plain(text, before)
        if len(reading.reply.tools) > 1 and reading.folder != before.folder and not reading.reply.reason:
            return self._across_folders(text, reading, before)
        return reading

    def read_flow(self, text: str, before: Reading) -> Reading | None:
        """None unless it has a repeat, a wait or a condition."""
        if before.awaits_a_value or not re.search(_MAY_HAVE_FLOW, text):
            return None
        from npc_termy.reading.flow import read_flow

        return read_flow(self, text, before)

    def _across_folders(self, text: str, whole: Reading, before: Reading) -> Reading:
        """Read requests with a `cd` among them one by one, so that "it" stays in the folder that it was named in."""
        from npc_termy.reading.phrasing import split_orders, split_requests

        if not re.search(MAY_REFER, text):
            return whole
        for pieces in (split_requests(text), split_orders(text)):
            state, count = before, 0
            for piece in pieces:
                count += len((state := state._replace(reply=self.attempt(piece, state))).reply.tools)
            if len(pieces) > 1 and count == len(whole.reply.tools):
                return self.read_all(pieces, before)
        return whole._replace(reply=whole.reply._replace(sure=False, permission="ask"))

    def attempt(self, text: str, before: Reading, npc: Npc | None = None) -> Reply:
        """What the dataset alone makes of `text`. Nobody is asked."""
        return (npc or self.npc).respond(text, state=before.reply.state, environment=self.environment)

    def read_plain(self, text: str, before: Reading) -> Reading:
        return self.complete(self.conversation(before.reply.state).say(text, escalate=False), text, before)

    def complete(self, reply: Reply, text: str, before: Reading) -> Reading:
        """Ask for whatever `reply` lacks, and work out where it leaves things."""
        typed = text
        while (reply.reason or reply.missing) and (answer := self.clarify(reply)):
            reply = self.conversation(reply.state).say(answer, escalate=False)
            typed += f"\n{answer}"
        folder = referents.folder_after(reply, before.folder)
        state = referents.placed(reply, before.reply.state, before.folder, folder)
        is_single = len(reply.tools) < 2 and (typed == text or not self.attempt(text, before).reason)
        meant = referents.meant(reply, before.reply.state, typed)
        return Reading(reply._replace(state=state), folder, meant, text if is_single else "")

    def alternatives(self, reading: Reading, before: Reading) -> list[Reply]:
        """Other commands; then intents that lack a value, if they are near enough to have been the answer."""
        found = self.conversation(before.reply.state).alternatives(reading.text, limit=8)
        others = [each for each in found if each.intent != reading.reply.intent]
        ready = [each for each in others if each.calls and each.calls != reading.reply.calls]
        asking = [each for each in others if each.missing and each.confidence >= self.npc.config.threshold]
        return [*ready, *asking][:5]

    def speaker(self, reading: Reading) -> str:
        """The name of the team's member that gave the reply, if one did."""
        reply = reading.reply
        if reading.gateway:  # which sends no state
            return reply.npc if self.npc.members and reply.npc != self.npc.config.name else ""
        return reply.npc if self.npc.speaker(reply) is not self.npc else ""

    def conversation(self, state: Mapping[str, Any]) -> Conversation:
        return Conversation(self.npc, state=state, environment=self.environment)
