"""One turn as the gateway takes it, on any route: the environment, the server's own tools, the log."""

import logging
import time
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from flask import request

from npcforge_core import Conversation, Environment, Npc, Reply
from npcforge_gateway.context import gateway
from npcforge_gateway.npc_options import server_tools
from npcforge_gateway.sessions import StateJson
from npcforge_gateway.streaming import OnText

log = logging.getLogger("npcforge")

Runs = Literal["no tool", "idempotent tools", "allowed tools"]

PLATFORMS = ("linux", "macos", "windows")


class Turn(NamedTuple):
    reply: Reply
    state: StateJson
    results: Sequence[Mapping[str, Any]] = ()
    """Of the tools that the server ran. The reply then proposes none."""
    seconds: float = 0.0


def is_pure(npc: Npc) -> bool:
    """Whether a turn of its can be taken twice with no harm."""
    return not (npc.fallbacks or server_tools(npc, may_be_retried=False)) and all(map(is_pure, npc.members.values()))


def is_own_call() -> bool:
    """Whether a fallback sent the request. A gateway that is its own model would otherwise ask itself for ever."""
    return "1.1 npc-forge" in [hop.strip() for hop in request.headers.get("Via", "").split(",")]


def client_environment(platform: str | None) -> Environment:
    machine = gateway().machine
    return machine._replace(clock=datetime.now().astimezone(), platform=platform or machine.platform)


def take_turn(
    npc: Npc,
    text: str,
    state: StateJson | None,
    environment: Environment,
    *,
    runs: Runs,
    escalates: bool = True,
    on_text: OnText | None = None,
) -> Turn:
    """The server runs a reply's calls only if the speaker's config allows them all, and the gate needs nobody's yes."""
    started, conversation = time.perf_counter(), Conversation(npc, state=state, environment=environment)
    escalates = escalates and npc.can_escalate and not is_own_call()
    reply = conversation.say(text, on_text=on_text, escalate=None if escalates else False)
    may_run = reply.calls and reply.sure and reply.permission == "yolo" and runs != "no tool"
    tools = server_tools(npc.speaker(reply), may_be_retried=runs == "idempotent tools") if may_run else set()
    if not (tools and all(call.name in tools for call in reply.calls)):
        return Turn(reply, reply.state, seconds=time.perf_counter() - started)
    outcome = conversation.run(capture_output=True)
    results = [
        {"name": call.name, "output": result.output, "exit_code": result.exit_code}
        for call, result in zip(reply.calls, outcome.results, strict=False)
    ]
    reply = reply._replace(response=" ".join(filter(None, [reply.response, outcome.response])), tools=[], calls=())
    return Turn(reply, conversation.state, results, time.perf_counter() - started)


def record(npc: Npc, text: str, turn: Turn) -> None:
    shared, reply = gateway(), turn.reply
    shared.metrics.count_reply(npc.name, reply.status, turn.seconds)
    if shared.settings.log_messages:
        log.info("%s: %r -> %s (%s, %.2f)", npc.name, text[:1000], reply.intent, reply.status, reply.confidence)
