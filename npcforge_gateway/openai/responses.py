"""The Responses API, without its stored state."""

import os
import time
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import count
from typing import Any

from flask.typing import ResponseReturnValue

from npcforge_core import Npc
from npcforge_gateway.bodies import expect, optional, read_body
from npcforge_gateway.errors import Invalid
from npcforge_gateway.openai.answering import (
    EXTENSION_FIELD,
    Answer,
    Question,
    answer,
    grade_so_far,
    npc_of,
    unsent_text,
)
from npcforge_gateway.openai.relaying import in_front_of_a_model
from npcforge_gateway.openai.transcript import Transcript, call_in, messages_in, text_of
from npcforge_gateway.streaming import Live, event_stream

_NEED_STORAGE = ("previous_response_id", "conversation", "prompt", "background")
_NOTHING_IS_STORED = 'The gateway stores no responses. Send the whole conversation as "input", with "store": false.'
_DEEPEST = 100

_Event = tuple[str, Mapping[str, Any]]


def create() -> ResponseReturnValue:
    body = read_body()
    return in_front_of_a_model(npc := npc_of(body), "responses", body, lambda: _respond(npc, body))


def _respond(npc: Npc, body: Mapping[str, Any]) -> ResponseReturnValue:
    for name in _NEED_STORAGE:
        if body.get(name):
            raise Invalid(f'"{name}" is not supported. {_NOTHING_IS_STORED}', name, "unsupported_parameter")
    _check_nesting([body.get(name) for name in ("metadata", "tools", "tool_choice")])
    is_streamed, metadata = optional(body, "stream", bool), optional(body, "metadata", dict)
    is_text = (optional(optional(body, "text", dict) or {}, "format", dict, "text") or {}).get("type", "text") == "text"
    question = Question(npc, body, _transcript(body), "input", None if is_text else "text.format")

    begun = {
        "id": _new_id("resp"),
        "object": "response",
        "created_at": int(time.time()),
        "status": "in_progress",
        "model": npc.name,
        "output": [],
        "error": None,
        "incomplete_details": None,
        "instructions": body.get("instructions"),
        "metadata": metadata or {},
        "parallel_tool_calls": body.get("parallel_tool_calls") is not False,
        "tool_choice": body.get("tool_choice") or "auto",
        "tools": body.get("tools") or [],
        "text": {"format": {"type": "text"}},
        "store": False,
        "usage": None,
    }
    if not is_streamed:
        return _completed(begun, answer(question), _new_id("msg"))
    live, numbers = Live(partial(answer, question), can_stream=npc.can_escalate), count()

    def numbered(name: str, fields: Mapping[str, Any]) -> _Event:
        return name, {"type": name, "sequence_number": next(numbers), **fields}

    def failed(problem: str) -> _Event:
        error = {"code": "server_error", "message": problem}
        return numbered("response.failed", {"response": begun | {"status": "failed", "error": error}})

    events = (numbered(f"response.{name}", fields) for name, fields in _events(npc, begun, live))
    return event_stream(events, live, on_error=failed)


def _completed(begun: Mapping[str, Any], said: Answer, message_id: str) -> dict[str, Any]:
    output = list(_output(said, message_id))
    return {**begun, "status": "completed", "output": output, "usage": _usage(said), EXTENSION_FIELD: said.grade}


def _check_nesting(level: list[Any]) -> None:
    """These are sent back, and what could just be read may be too deep to write."""
    for _ in range(_DEEPEST):
        holders = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list))
        if not (level := [part for holder in holders for part in holder]):
            return
    raise Invalid(f"The tools and the metadata may be nested {_DEEPEST} deep.")


def _transcript(body: Mapping[str, Any]) -> Transcript:
    transcript, given = Transcript(), body.get("input")
    transcript.add("system", optional(body, "instructions", str) or "", "instructions")
    items = [{"role": "user", "content": given}] if isinstance(given, str) else messages_in(given, "input")
    for number, item in enumerate(items):
        place = f"input[{number}]"
        kind = optional(expect(item, dict, place), "type", str, place) or "message"
        if kind == "message":
            transcript.add(item.get("role"), text_of(item.get("content"), f"{place}.content"), place)
        elif kind == "function_call":
            transcript.add("assistant", "", place, [call_in(item, place)])
        elif kind == "function_call_output":
            transcript.add("tool", text_of(item.get("output"), f"{place}.output"), place, (), item.get("call_id"))
        elif kind == "item_reference":
            raise Invalid(f'"{place}" refers to an earlier item. {_NOTHING_IS_STORED}', place, "unsupported_value")
        elif kind.endswith("_output"):  # of a tool that is not a function, which another model called
            transcript.add("tool", output if isinstance(output := item.get("output"), str) else "", place)
    return transcript


def _output(said: Answer, message_id: str) -> Iterator[dict[str, Any]]:
    if said.text or not said.calls:
        yield _message(message_id, "completed", [_part(said.text)])
    for call_id, call in said.calls.items():
        yield {
            "type": "function_call",
            "id": _new_id("fc"),
            "status": "completed",
            "call_id": call_id,
            **call._asdict(),
        }


def _message(message_id: str, status: str, content: list[Any]) -> dict[str, Any]:
    return {"type": "message", "id": message_id, "status": status, "role": "assistant", "content": content}


def _part(text: str) -> dict[str, Any]:
    return {"type": "output_text", "text": text, "annotations": [], "logprobs": []}


def _events(npc: Npc, begun: Mapping[str, Any], live: Live[Answer]) -> Iterator[_Event]:
    opening = {"response": {**begun, EXTENSION_FIELD: grade_so_far(npc) if live.is_streaming else live.result.grade}}
    yield from (("created", opening), ("in_progress", opening))
    message_id = _new_id("msg")
    if live.is_streaming or live.result.text or not live.result.calls:
        yield from _message_events(message_id, live)
    response = _completed(begun, live.result._replace(text=live.sent + unsent_text(live.result, live.sent)), message_id)
    for index, item in enumerate(response["output"]):
        if item["type"] != "message":
            yield (
                "output_item.added",
                {"output_index": index, "item": item | {"arguments": "", "status": "in_progress"}},
            )
            for name, fields in _call_events(item):
                yield name, {"item_id": item["id"], "output_index": index, **fields}
        yield "output_item.done", {"output_index": index, "item": item}
    yield "completed", {"response": response}


def _message_events(message_id: str, live: Live[Answer]) -> Iterator[_Event]:
    place = {"item_id": message_id, "output_index": 0, "content_index": 0}
    yield "output_item.added", {"output_index": 0, "item": _message(message_id, "in_progress", [])}
    yield "content_part.added", place | {"part": _part("")}
    for part in live.parts():
        yield "output_text.delta", place | {"delta": part, "logprobs": []}
    for line in (rest := unsent_text(live.result, live.sent)).splitlines(keepends=True):
        yield "output_text.delta", place | {"delta": line, "logprobs": []}
    yield "output_text.done", place | {"text": live.sent + rest, "logprobs": []}
    yield "content_part.done", place | {"part": _part(live.sent + rest)}


def _call_events(item: Mapping[str, Any]) -> Iterator[_Event]:
    yield "function_call_arguments.delta", {"delta": item["arguments"]}
    yield "function_call_arguments.done", {"name": item["name"], "arguments": item["arguments"]}


def _usage(said: Answer) -> dict[str, Any]:
    read, written = said.words_read, said.words_written
    return {
        "input_tokens": read,
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens": written,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": read + written,
    }


def _new_id(prefix: str) -> str:
    return f"{prefix}_{os.urandom(12).hex()}"
