"""Chat Completions."""

import os
import time
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain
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
from npcforge_gateway.openai.transcript import Call, Transcript, call_in, messages_in, text_of
from npcforge_gateway.streaming import Event, Live, event_stream


def create() -> ResponseReturnValue:
    body = read_body()
    return in_front_of_a_model(npc := npc_of(body), "chat/completions", body, lambda: _complete(npc, body))


def _complete(npc: Npc, body: Mapping[str, Any]) -> ResponseReturnValue:
    if optional(body, "n", int) not in (None, 1):
        raise Invalid('An NPC has one reply to a message, so "n" must be 1.', "n", "unsupported_value")
    is_streamed, stream_options = optional(body, "stream", bool), optional(body, "stream_options", dict) or {}
    is_text = (optional(body, "response_format", dict) or {}).get("type", "text") == "text"
    question = Question(npc, body, _transcript(body), "messages", None if is_text else "response_format")

    head = {"id": f"chatcmpl-{os.urandom(12).hex()}", "created": int(time.time()), "model": npc.name}
    if is_streamed:
        live = Live(partial(answer, question), can_stream=npc.can_escalate)
        chunks = _chunks(npc, live, wants_usage=stream_options.get("include_usage") is True)
        events = (("", head | {"object": "chat.completion.chunk"} | chunk) for chunk in chunks)
        return event_stream(chain(events, [("", "[DONE]")]), live, on_error=_error_event)
    said = answer(question)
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
        calls = _calls(message, place) if "tool_calls" in message else ()
        transcript.add(message.get("role"), text, place, calls, message.get("tool_call_id"))
    return transcript


def _calls(message: Mapping[str, Any], place: str) -> list[Call]:
    calls = []
    for number, call in enumerate(optional(message, "tool_calls", list, place) or ()):
        within = f"{place}.tool_calls[{number}]"
        function = optional(expect(call, dict, within), "function", dict, within)
        calls.append(Call("", "") if function is None else call_in(function, f"{within}.function"))
    return calls


def _chunks(npc: Npc, live: Live[Answer], wants_usage: bool) -> Iterator[dict[str, Any]]:
    """Clients join the strings in deltas, so each is sent once. They keep the last of any other field."""

    def chunk(delta: Mapping[str, Any], grade: Mapping[str, Any], finish_reason: str | None = None) -> dict[str, Any]:
        choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish_reason}
        return {"choices": [choice], EXTENSION_FIELD: grade} | ({"usage": None} if wants_usage else {})

    if live.is_streaming:
        yield chunk({"role": "assistant", "content": ""}, grade := grade_so_far(npc))
        yield from (chunk({"content": part}, grade) for part in live.parts())
    said = live.result
    opening = {"role": "assistant", "content": None if said.calls and not said.text else ""}
    deltas: list[dict[str, Any]] = [] if live.is_streaming else [opening]
    deltas += [{"reasoning_content": thinking} for thinking in [said.grade["thinking"]] if thinking]
    deltas += [{"content": line} for line in unsent_text(said, live.sent).splitlines(keepends=True)]
    deltas += [{"tool_calls": [{"index": index, **call}]} for index, call in enumerate(_tool_calls(said))]
    yield from (chunk(delta, said.grade) for delta in deltas)
    yield chunk({}, said.grade, _finish_reason(said))
    if wants_usage:
        yield {"choices": [], EXTENSION_FIELD: said.grade, "usage": _usage(said)}


def _error_event(problem: str) -> Event:
    return "", {"error": {"message": problem, "type": "server_error", "param": None, "code": None}}


def _tool_calls(said: Answer) -> list[dict[str, Any]]:
    return [{"id": id_, "type": "function", "function": call._asdict()} for id_, call in said.calls.items()]


def _finish_reason(said: Answer) -> str:
    return "tool_calls" if said.calls else "stop"


def _usage(said: Answer) -> dict[str, int]:
    read, written = said.words_read, said.words_written
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
