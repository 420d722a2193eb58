"""Chat Completions."""

import os
import time
from collections.abc import Iterator, Mapping
from typing import Any

from flask.typing import ResponseReturnValue

from npcforge_gateway.bodies import expect, optional, read_body
from npcforge_gateway.errors import Invalid
from npcforge_gateway.openai.answering import EXTENSION_FIELD, Answer, answer, event_stream
from npcforge_gateway.openai.transcript import Call, Transcript, call_in, messages_in, text_of


def create() -> ResponseReturnValue:
    body = read_body()
    if optional(body, "n", int) not in (None, 1):
        raise Invalid('An NPC has one reply to a message, so "n" must be 1.', "n", "unsupported_value")
    is_streamed, stream_options = optional(body, "stream", bool), optional(body, "stream_options", dict) or {}
    is_text = (optional(body, "response_format", dict) or {}).get("type", "text") == "text"
    said = answer(body, _transcript(body), messages_key="messages", wants_json=None if is_text else "response_format")

    head = {"id": f"chatcmpl-{os.urandom(12).hex()}", "created": int(time.time()), "model": said.model}
    if is_streamed:
        chunks = _chunks(said, wants_usage=stream_options.get("include_usage") is True)
        events = (("", head | {"object": "chat.completion.chunk"} | chunk) for chunk in chunks)
        return event_stream([*events, ("", "[DONE]")])
    message = {
        "role": "assistant",
        "content": said.text or (None if said.calls else ""),
        "reasoning_content": said.grade["thinking"],
        "refusal": None,
        "annotations": [],
    } | ({"tool_calls": _tool_calls(said)} if said.calls else {})
    return head | {
        "object": "chat.completion",
        "choices": [{"index": 0, "message": message, "logprobs": None, "finish_reason": _finish_reason(said)}],
        "usage": _usage(said),
        "service_tier": "default",
        EXTENSION_FIELD: said.grade,
    }


def _transcript(body: Mapping[str, Any]) -> Transcript:
    transcript = Transcript()
    for number, message in enumerate(messages_in(body.get("messages"), "messages")):
        place = f"messages[{number}]"
        content = expect(message, dict, place).get("content")
        text = content if isinstance(content, str) else text_of(content, f"{place}.content")
        transcript.add(message.get("role"), text, place, _calls(message, place) if "tool_calls" in message else ())
    return transcript


def _calls(message: Mapping[str, Any], place: str) -> list[Call]:
    calls = []
    for number, call in enumerate(optional(message, "tool_calls", list, place) or ()):
        within = f"{place}.tool_calls[{number}]"
        function = optional(expect(call, dict, within), "function", dict, within)
        calls.append(Call("", "") if function is None else call_in(function, f"{within}.function"))
    return calls


def _chunks(said: Answer, wants_usage: bool) -> Iterator[dict[str, Any]]:
    """Clients join the strings in deltas, so each is sent once. They keep the last of any other field."""
    deltas: list[dict[str, Any]] = [{"role": "assistant", "content": None if said.calls and not said.text else ""}]
    deltas += [{"reasoning_content": thinking} for thinking in [said.grade["thinking"]] if thinking]
    deltas += [{"content": line} for line in said.text.splitlines(keepends=True)]
    deltas += [{"tool_calls": [{"index": index, **call}]} for index, call in enumerate(_tool_calls(said))]
    shared = {EXTENSION_FIELD: said.grade} | ({"usage": None} if wants_usage else {})
    for delta in (*deltas, {}):
        finish_reason = None if delta else _finish_reason(said)
        yield {"choices": [{"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish_reason}], **shared}
    if wants_usage:
        yield {"choices": [], **shared, "usage": _usage(said)}


def _tool_calls(said: Answer) -> list[dict[str, Any]]:
    return [{"id": id_, "type": "function", "function": call._asdict()} for id_, call in said.calls.items()]


def _finish_reason(said: Answer) -> str:
    return "tool_calls" if said.calls else "stop"


def _usage(said: Answer) -> dict[str, int]:
    read, written = said.words_read, said.words_written
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
