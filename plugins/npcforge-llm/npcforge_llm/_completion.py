"""Asking for a chat completion, as text that arrives in parts or as JSON that has been checked."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain
from typing import Any

from npcforge_llm._server import Call, ModelError, complaint
from npcforge_llm._settings import Settings

Message = Mapping[str, str]

_MOST_BYTES = 16 << 20
_MOST_CHARACTERS = 20_000
_THINKING, _THOUGHT = "<think>", "</think>"
_REFUSING_A_FORMAT = (400, 422, 500, 501)
_UNFINISHED = {
    "length": "The model ran out of tokens before it had finished.",
    "content_filter": "The server's filter stopped the answer.",
}


def text_parts(settings: Settings, messages: Sequence[Message], **fields: Any) -> Iterator[str]:
    """It raises `ModelError`, perhaps after some parts, unless the answer is whole and says something."""
    request = {**fields, **settings.request, "model": settings.model, "messages": messages, "stream": True}
    body, length = {key: value for key, value in request.items() if value is not None}, 0
    with closing(Call(settings, "chat/completions", body, is_total=True)) as call:
        call.raise_for_status()
        for part in _without_thinking(_contents(_events(call), settings)):
            if (length := length + len(part)) > _MOST_CHARACTERS:
                raise ModelError(f"The answer is past the limit of {_MOST_CHARACTERS:,} characters.")
            yield part
    if not length:
        raise ModelError(
            'The answer is empty. If the model only thinks, put "reasoning_effort": "none" in llm.request.'
        )


def structured(settings: Settings, messages: Sequence[Message], schema: Mapping[str, Any]) -> Any:
    """Servers ignore a schema without saying so, or refuse it. So the prompt must ask for it too, and it is checked."""
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match
    from referencing import Registry

    wanted = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
    try:
        text = "".join(text_parts(settings, messages, response_format=wanted, temperature=0))
    except ModelError as error:
        if error.status not in _REFUSING_A_FORMAT:
            raise
        text = "".join(text_parts(settings, messages))
    try:
        value = json.loads(re.sub(r"\A```\w*|```\Z", "", text.strip()))
    except (ValueError, RecursionError):
        raise ModelError("The answer is not the JSON that was asked for.") from None
    if misfit := best_match(Draft202012Validator(schema, registry=Registry()).iter_errors(value)):
        raise ModelError(f'The answer does not fit the schema: it fails "{misfit.validator}" at {misfit.json_path}.')
    return value


def _events(body: Iterable[bytes]) -> Iterator[bytes]:
    """The data of each server-sent event; or all of the body, from a server that does not stream."""
    pending, size = b"", 0
    for part in body:
        if (size := size + len(part)) > _MOST_BYTES:
            raise ModelError(f"The response is past the limit of {_MOST_BYTES >> 20} MB.")
        pending += part
        if b"\n" in part and not pending.lstrip().startswith(b"{"):
            *lines, pending = pending.split(b"\n")
            yield from (line[5:].strip() for line in lines if line.startswith(b"data:"))
    yield pending.removeprefix(b"data:").strip()


def _contents(events: Iterable[bytes], settings: Settings) -> Iterator[str]:
    is_whole = False
    for data in filter(None, events):
        if data == b"[DONE]":
            return
        try:
            event = json.loads(data)
            if event.get("error"):
                raise ModelError(f"The server gave an error: {complaint(event, settings)}")
            for choice in (event.get("choices") or [])[:1]:
                said = choice.get("delta") or choice.get("message") or {}
                if said.get("refusal"):
                    raise ModelError("The model refused to answer.")
                if problem := _UNFINISHED.get(choice.get("finish_reason")):
                    raise ModelError(problem)
                is_whole |= bool(choice.get("finish_reason")) or "message" in choice
                # Half of a surrogate pair could be neither printed nor stored.
                yield (said.get("content") or "").encode(errors="replace").decode()
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            raise ModelError(f"{settings.base_url} did not answer in OpenAI's format.") from None
    if not is_whole:
        raise ModelError(f"{settings.base_url} ended its response before the answer was whole.")


def _without_thinking(parts: Iterator[str]) -> Iterator[str]:
    """Some servers leave a model's thoughts at the start of its answer. White space there goes too."""
    opening = ""
    for part in parts:
        opening = (opening + part).lstrip()
        if opening.startswith(_THINKING):
            if _THOUGHT not in opening:
                opening = _THINKING + opening[len(_THINKING) :][-len(_THOUGHT) :]
                continue
            opening = opening.partition(_THOUGHT)[2].lstrip()
        if not _THINKING.startswith(opening):
            yield from filter(None, chain([opening], parts))
