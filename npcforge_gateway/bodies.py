"""Reading a request's JSON, so that a mistake in it is named."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeVar

from flask import request
from werkzeug.exceptions import RequestEntityTooLarge, UnsupportedMediaType

from npcforge_gateway.errors import Invalid

Value = TypeVar("Value")

BODY_BYTES = 8 << 20
_MOST_DISCARDED_MB = 64
_NOUNS = {str: "a string", bool: "true or false", int: "a whole number", list: "an array", dict: "an object"}


def read_body() -> dict[str, Any]:
    # A page cannot send this type to another site unasked, as it can a form.
    if not request.is_json:
        raise UnsupportedMediaType('Send JSON, with the header "Content-Type: application/json".')
    try:
        # Werkzeug cuts a chunked body short at its own limit and says nothing, so that limit is one byte higher.
        if len(content := request.get_data(cache=False)) > BODY_BYTES:
            raise RequestEntityTooLarge
        body = json.loads(content, parse_constant=_finite, parse_float=_finite)
    except RequestEntityTooLarge:
        _discard_the_rest()
        raise RequestEntityTooLarge(f"The body is over the limit of {BODY_BYTES >> 20} MB.") from None
    except RecursionError:
        raise Invalid("The body is nested too deeply.") from None
    except ValueError as error:
        raise Invalid(f"The body is not valid JSON: {error}.") from None
    if not isinstance(body, dict):
        raise Invalid("The body must be a JSON object.")
    return body


def optional(holder: Mapping[str, Any], key: str, kind: type[Value], within: str = "") -> Value | None:
    """null is the same as absent."""
    value = holder.get(key)
    if value is None or type(value) is kind:
        return value
    raise wrong_type(f"{within}.{key}" if within else key, kind)


def expect(value: object, kind: type[Value], place: str) -> Value:
    if type(value) is not kind:
        raise wrong_type(place, kind)
    return value


def wrong_type(place: str, *kinds: type) -> Invalid:
    return Invalid(f'"{place}" must be {" or ".join(_NOUNS[kind] for kind in kinds)}.', place, "invalid_type")


def _discard_the_rest() -> None:
    """Most clients read no answer until they have sent everything, and would see only a broken connection."""
    environ = request.environ
    if environ.get("wsgi.input_terminated"):  # otherwise a read past the end would hang
        with suppress(OSError):
            for _ in range(_MOST_DISCARDED_MB):
                if not environ["wsgi.input"].read(1 << 20):
                    break


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:20]} is not a number that it can hold")
    return number
