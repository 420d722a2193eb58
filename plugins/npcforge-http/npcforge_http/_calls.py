"""From a tool's arguments to a request's parts. Each value stays in the one place where the author put it."""

import json
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from npcforge_core import NpcForgeError
from npcforge_http._apis import Api

_NUMBER, _BOOLEAN = "$number", "$boolean"
_SCALARS = ["string", "number", "boolean", "null"]


class Call(NamedTuple):
    api: Api
    method: str
    path: str
    """Percent-encoded, like the query."""
    query: str
    body: bytes | None


def parameters_of(methods: Sequence[str], apis: Mapping[str, Api]) -> dict[str, Any]:
    properties: dict[str, Any] = {
        "api": {"enum": list(apis)} if apis else {"type": "string"},
        "method": {"enum": list(methods), "default": methods[0]},
        "path": {"type": "array", "items": {"type": ["string", "integer"]}, "examples": [["orders", "<||number||>"]]},
        "query": {
            "type": "object",
            "additionalProperties": {"type": [*_SCALARS, "array"], "items": {"type": _SCALARS}},
            "examples": [{"status": "<||status||>"}],
        },
    }
    if "GET" not in methods:
        properties["body"] = {"type": ["object", "array"], "examples": [{"note": "<||note||>"}]}
    return {"type": "object", "properties": properties, "required": ["api"] if len(apis) > 1 else []}


def read_call(arguments: Mapping[str, Any], methods: Sequence[str], apis: Mapping[str, Api]) -> Call:
    known = parameters_of(methods, apis)["properties"]
    for key, value in arguments.items():
        # Other text, such as an "explanation", is a note.
        if key not in known and (key in ("url", "body") or isinstance(value, dict | list)):
            raise NpcForgeError(f'This tool has no argument "{key}". It has {", ".join(known)}.')
    api = apis[_one_of("api", arguments.get("api") or (next(iter(apis)) if len(apis) == 1 else None), list(apis))]
    method = _one_of("method", arguments.get("method", methods[0]), methods)
    try:
        path, query = _path(arguments.get("path", [])), _query(arguments.get("query", {}), api)
        return Call(api, method, path + "/" * api.trailing_slash, query, _body(arguments.get("body")))
    except UnicodeError:
        raise NpcForgeError("A value is not valid Unicode, so it cannot be sent.") from None


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _one_of(key: str, value: Any, options: Sequence[str]) -> str:
    if value not in options:
        raise NpcForgeError(f'The call\'s "{key}" must be {" or ".join(map(json.dumps, options))}.')
    return str(value)


def _path(segments: Any) -> str:
    if not isinstance(segments, list) or any(type(segment) not in (str, int) for segment in segments):
        raise NpcForgeError('The call\'s "path" must be a list of segments. Write it as ["orders", "<||number||>"].')
    if any(segment in ("", ".", "..") for segment in segments):
        raise NpcForgeError('A segment of the path cannot be empty, "." or "..".')
    return "".join("/" + quote(str(segment), safe="") for segment in segments)


def _query(query: Any, api: Api) -> str:
    mend = 'The call\'s "query" must be an object of plain values or lists of them, such as {"page": "<||page||>"}.'
    if not isinstance(query, dict):
        raise NpcForgeError(mend)
    pairs = []
    for key, values in query.items():
        if key.casefold() in map(str.casefold, api.query):
            raise api.error(f'has "{key}" in the query of its config, so a call cannot give it.')
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, dict | list):
                raise NpcForgeError(mend)
            if value not in ("", None):
                pairs.append((key, as_text(value)))
    return urlencode(pairs, quote_via=quote)


def _body(body: Any) -> bytes | None:
    if body is not None and not isinstance(body, dict | list):
        raise NpcForgeError('The call\'s "body" must be an object or a list, such as {"note": "<||note||>"}.')
    return None if body is None else json.dumps(_typed(body), ensure_ascii=False).encode()


def _typed(value: Any) -> Any:
    """Convert what is marked, and leave out empty text, which is what an unfilled slot becomes."""
    if isinstance(value, list):
        return [item for item in map(_typed, value) if item != ""]
    if not isinstance(value, dict):
        return value
    if list(value) in ([_NUMBER], [_BOOLEAN]):
        [(kind, text)] = value.items()
        return "" if text == "" else _converted(kind, as_text(text))
    return {key: typed for key, part in value.items() if (typed := _typed(part)) != ""}


def _converted(kind: str, text: str) -> Any:
    if kind == _BOOLEAN and text in ("true", "false", "yes", "no"):  # a slot that is only present or absent says "yes"
        return text in ("true", "yes")
    if kind == _NUMBER and text.isascii():
        for number in (int, float):
            with suppress(ValueError, OverflowError):
                if math.isfinite(number(text)):
                    return number(text)
    raise NpcForgeError(f'A "{kind}" in the body is not {"a number" if kind == _NUMBER else "true or false"}.')
