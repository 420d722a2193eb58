"""The Responses API, without its stored state."""

import os
import time
from collections.abc import Iterator, Mapping
from typing import Any

from flask.typing import ResponseReturnValue

from npcforge_gateway.bodies import expect, optional, read_body
from npcforge_gateway.errors import Invalid
from npcforge_gateway.openai.answering import EXTENSION_FIELD, Answer, answer, event_stream
from npcforge_gateway.openai.transcript import Transcript, call_in, messages_in, text_of

_NEED_STORAGE = ("previous_response_id", "conversation", "prompt", "background")
_NOTHING_IS_STORED = 'The gateway stores no responses. Send the whole conversation as "input", with "store": false.'
_DEEPEST = 100

Event = tuple[str, Mapping[str, Any]]


def create() -> ResponseReturnValue:
    body = read_body()
    for name in _NEED_STORAGE:
        if body.get(name):
            raise Invalid(f'"{name}" is not supported. {_NOTHING_IS_STORED}', name, "unsupported_parameter")
    _check_nesting([body.get(name) for name in ("metadata", "tools", "tool_choice")])
    is_streamed, metadata = optional(body, "stream", bool), optional(body, "metadata", dict)
    is_text = (optional(optional(body, "text", dict) or {}, "format", dict, "text") or {}).get("type", "text") == "text"
    said = answer(body, _transcript(body), messages_key="input", wants_json=None if is_text else "text.format")

    response = {
        "id": _new_id("resp"),
        "object": "response",
        "created_at": int(time.time()),
        "status": "completed",
        "model": said.model,
        "output": list(_output(said)),
        "error": None,
        "incomplete_details": None,
        "instructions": body.get("instructions"),
        "metadata": metadata or {},
        "parallel_tool_calls": body.get("parallel_tool_calls") is not False,
        "tool_choice": body.get("tool_choice") or "auto",
        "tools": body.get("tools") or [],
        "text": {"format": {"type": "text"}},
        "store": False,
        "usage": _usage(said),
        EXTENSION_FIELD: said.grade,
    }
    if not is_streamed:
        return response
    events = ((f"response.{name}", fields) for name, fields in _events(response))
    return event_stream(
        (name, {"type": name, "sequence_number": n, **fields}) for n, (name, fields) in enumerate(events)
    )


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
            transcript.add("tool", text_of(item.get("output"), f"{place}.output"), place)
        elif kind == "item_reference":
            raise Invalid(f'"{place}" refers to an earlier item. {_NOTHING_IS_STORED}', place, "unsupported_value")
        elif kind.endswith("_output"):  # of a tool that is not a function, which another model called
            transcript.add("tool", output if isinstance(output := item.get("output"), str) else "", place)
    return transcript


def _output(said: Answer) -> Iterator[dict[str, Any]]:
    if said.text or not said.calls:
        part = {"type": "output_text", "text": said.text, "annotations": [], "logprobs": []}
        yield {"type": "message", "id": _new_id("msg"), "status": "completed", "role": "assistant", "content": [part]}
    for call_id, call in said.calls.items():
        yield {
            "type": "function_call",
            "id": _new_id("fc"),
            "status": "completed",
            "call_id": call_id,
            **call._asdict(),
        }


def _events(response: Mapping[str, Any]) -> Iterator[Event]:
    begun: dict[str, Any] = {"response": {**response, "status": "in_progress", "output": [], "usage": None}}
    yield from (("created", begun), ("in_progress", begun))
    for index, item in enumerate(response["output"]):
        is_message = item["type"] == "message"
        empty: dict[str, Any] = {"content": []} if is_message else {"arguments": ""}
        yield "output_item.added", {"output_index": index, "item": {**item, **empty, "status": "in_progress"}}
        for name, fields in _text_events(item["content"][0]) if is_message else _call_events(item):
            yield name, {"item_id": item["id"], "output_index": index, **fields}
        yield "output_item.done", {"output_index": index, "item": item}
    yield "completed", {"response": response}


def _text_events(part: Mapping[str, Any]) -> Iterator[Event]:
    yield "content_part.added", {"content_index": 0, "part": {**part, "text": ""}}
    for line in part["text"].splitlines(keepends=True):
        yield "output_text.delta", {"content_index": 0, "delta": line, "logprobs": []}
    yield "output_text.done", {"content_index": 0, "text": part["text"], "logprobs": []}
    yield "content_part.done", {"content_index": 0, "part": part}


def _call_events(item: Mapping[str, Any]) -> Iterator[Event]:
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
