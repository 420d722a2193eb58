"""One turn as the gateway takes it, on any route: the environment, the server's own tools, the log."""

import logging
import time
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from npcforge_core import Conversation, Environment, Npc, Reply
from npcforge_core.ndf.calls import TERMINAL
from npcforge_gateway.context import gateway
from npcforge_gateway.sessions import StateJson

log = logging.getLogger("npcforge")

PLATFORMS = ("linux", "macos", "windows")
_NEVER_ON_THE_SERVER = {TERMINAL, "write_file"}


class Turn(NamedTuple):
    reply: Reply
    state: StateJson
    results: Sequence[Mapping[str, Any]] = ()
    """Of the tools that the server ran. The reply then proposes none."""
    seconds: float = 0.0


def option(npc: Npc, name: str) -> Any:
    """A key of `gateway` in the NPC's config, or None."""
    return npc.config.options.get("gateway", {}).get(name)


def server_tools(npc: Npc, *, may_be_retried: bool) -> set[str]:
    """The tools that the server may run. An OpenAI client repeats a request by itself."""
    names = {name.rpartition(":")[2] for name in option(npc, "tools") or ()}
    if may_be_retried:
        names &= {name.rpartition(":")[2] for name in option(npc, "idempotent_tools") or ()}
    return (names & npc.tools.keys()) - _NEVER_ON_THE_SERVER if names else names


def client_environment(platform: str | None) -> Environment:
    machine = gateway().machine
    return machine._replace(clock=datetime.now().astimezone(), platform=platform or machine.platform)


def take_turn(npc: Npc, text: str, state: StateJson | None, environment: Environment, tools: Collection[str]) -> Turn:
    """The server runs a reply's calls only if all of them are among `tools`, and the gate needs nobody's yes."""
    started, conversation = time.perf_counter(), Conversation(npc, state=state, environment=environment)
    reply = conversation.say(text)
    if not (reply.calls and reply.sure and reply.permission == "yolo" and all(c.name in tools for c in reply.calls)):
        return Turn(reply, reply.state, seconds=time.perf_counter() - started)
    results = [
        {"name": call.name, "output": result.output, "exit_code": result.exit_code}
        for call, result in zip(reply.calls, conversation.run(capture_output=True).results, strict=False)
    ]
    return Turn(reply._replace(tools=[], calls=()), conversation.state, results, time.perf_counter() - started)


def record(npc: Npc, text: str, turn: Turn) -> None:
    shared, reply = gateway(), turn.reply
    shared.metrics.count_reply(npc.name, reply.status, turn.seconds)
    if shared.settings.log_messages:
        log.info("%s: %r -> %s (%s, %.2f)", npc.name, text[:1000], reply.intent, reply.status, reply.confidence)
