"""From a gateway's JSON to a `Reply`. Nothing in it is taken on trust."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from npc_termy.reading.composing import RISKS, WEAKEST_FIRST
from npc_termy.reading.reader import TERMINAL
from npc_termy.remote.gateway import GatewayError
from npcforge_core import Reply, ToolCall, read_command

_Check = Callable[[Any], bool]


def _is_text(value: object) -> bool:
    return isinstance(value, str) and not re.search("[\0\ud800-\udfff]", value)  # neither can be passed to a program


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e9


def _list_of(check: _Check) -> _Check:
    return lambda value: isinstance(value, list) and all(map(check, value))


def _object_of(check: _Check) -> _Check:
    return lambda value: isinstance(value, dict) and all(map(check, value.values()))


def _is_a_suggestion(value: object) -> bool:
    return isinstance(value, dict) and bool(value.get("input")) and _list_of(_is_text)(value["input"])


def _is_a_result(value: object) -> bool:
    return isinstance(value, dict) and _is_text(value.get("output"))


_FIELDS: dict[str, _Check] = {
    **dict.fromkeys(("response", "npc", "intent", "description", "thinking", "emoji"), _is_text),
    **dict.fromkeys(("missing", "unexplained"), _list_of(_is_text)),
    "status": lambda value: value in (*WEAKEST_FIRST, "rejected"),
    "confidence": lambda value: _is_number(value) and 0 <= value <= 1,
    "reason": lambda value: value in ("unknown", "ambiguous", "blocked", "limit"),
    "slots": _object_of(_is_text),
    "sure": lambda value: isinstance(value, bool),
    "risk": lambda value: value in RISKS,
    "permission": _is_text,
    "tools": _list_of(_list_of(lambda value: isinstance(value, dict))),
    "sentiment": _object_of(_is_number),
    "related": _list_of(_is_a_suggestion),
    "results": _list_of(_is_a_result),
}


def read_reply(sent: object, enabled_tools: Collection[str]) -> Reply:
    """What it proposes always needs a yes, and is at least as risky as its command reads here."""
    fields = {name: sent[name] for name in _FIELDS if sent.get(name) is not None} if isinstance(sent, dict) else {}
    for name, check in _FIELDS.items():
        if not check(fields[name]) if name in fields else name in ("response", "status"):
            raise _malformed(name)
    outputs = [result["output"] for result in fields.pop("results", ())]  # of the tools that the server ran itself
    reply = Reply(**fields)._replace(permission="ask", response="\n".join(filter(None, [fields["response"], *outputs])))
    if reply.status == "rejected" or reply.reason:
        return reply._replace(status="rejected", reason=reply.reason or "unknown", tools=[], sure=False)
    if reply.missing:
        return reply._replace(tools=[])

    try:
        reply = reply._replace(calls=[_call(tool, enabled_tools) for piece in reply.tools for tool in piece])
        json.dumps(reply.to_dict(), allow_nan=False)  # `--json` must be able to write it
        risks = [reply.risk, read_command(reply.command).risk if reply.command else "read"]
    except (ValueError, RecursionError):
        raise _malformed("tools") from None
    if any(call.name != TERMINAL for call in reply.calls):
        risks.append("change")
    return reply._replace(risk=max(risks, key=RISKS.index))


def _call(tool: Mapping[str, Any], enabled: Collection[str]) -> ToolCall:
    """A call comes in the shape that its author wrote. As in the engine, one with a command is for the shell."""
    if not isinstance(part := tool.get("function", tool), dict):
        raise _malformed("tools")
    name, arguments = part.get("name") or TERMINAL, part.get("arguments") or {}
    arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
    if not _is_text(name) or not isinstance(arguments, dict):
        raise _malformed("tools")
    if name not in enabled and isinstance(arguments.get("command"), str):
        name = TERMINAL
    if name == TERMINAL and not _is_text(arguments.get("command")):
        raise _malformed("tools")
    if not _list_of(_is_text)(waits_for := tool.get("waits_for") or []):
        raise _malformed("tools")
    return ToolCall(name, arguments, waits_for)


def _malformed(field: str) -> GatewayError:
    return GatewayError(f'sent a reply whose "{field}" is missing or malformed')
