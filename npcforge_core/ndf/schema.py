"""Checking values against the published JSON Schemas, in words that an author can act on."""

import json
from collections.abc import Hashable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from npcforge_core.errors import did_you_mean
from npcforge_core.limits import NESTING
from npcforge_core.ndf.diagnostics import Report
from npcforge_core.ndf.documents import Entry

_KINDS = {
    "string": "text in quotes",
    "array": "a list",
    "object": "an object",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "null": "null",
}
_ENUMERATED_KEYS = ("permission", "risk", "ndf")
_DEEPEST = 2 * NESTING + 16  # a context takes a list and an object a level, and a tool some more


@cache
def load_schema(name: str) -> Mapping[str, Any]:
    """`name` is that of a file in schemas/, or "intent" or "slots", which the dataset's schema defines."""
    is_a_part = name in ("intent", "slots")
    file = Path(__file__).with_name("schemas") / f"{'dataset' if is_a_part else name}.schema.json"
    schema: dict[str, Any] = json.loads(file.read_bytes())
    return {"$defs": schema["$defs"], **schema["$defs"][name]} if is_a_part else schema


class Checker:
    def __init__(self, schema: str | Mapping[str, Any], report: Report) -> None:
        self._schema = load_schema(schema) if isinstance(schema, str) else schema
        self._validator = Draft202012Validator(self._schema)
        self._report = report
        # jsonschema takes most of a millisecond an intent, and a large dataset has only a few shapes.
        self._valid_shapes: set[Hashable] = set()

    def sound_part(self, entry: Entry) -> dict[str, Any]:
        """Report what is wrong, and return the keys that are right, so that later checks can still run on them."""
        try:
            value = _without_nulls(entry.value, depth=0)
            shape = _shape(value, depth=0)
        except RecursionError:
            problem = f"The entry is nested past the limit of {NESTING} levels."
            self._report.error(entry.place, problem, 'Flatten it; "when" and "set" can stand in for deep contexts.')
            return {}
        errors = [] if shape in self._valid_shapes else list(self._validator.iter_errors(value))
        if not errors:
            self._valid_shapes.add(shape)
        for error in errors:
            for problem, mend in self.describe(error):
                self._report.error(entry.place.at(*error.absolute_path), problem, mend)
        faulty = {error.absolute_path[0] for error in errors if error.absolute_path}
        return {key: part for key, part in value.items() if key not in faulty} if isinstance(value, dict) else {}

    def problems(self, value: Any) -> Iterator[tuple[list[str | int], str, str]]:
        """The way into `value`, the problem and the mend."""
        for error in self._validator.iter_errors(value):
            yield from ((list(error.absolute_path), *words) for words in self.describe(error))

    def describe(self, error: ValidationError) -> Iterator[tuple[str, str]]:
        return _describe(error, self._example(error))

    def _example(self, error: ValidationError) -> str:
        """The schema's example of the value that is wrong."""
        schema: Any = self._schema
        for step in list(error.absolute_schema_path)[:-1]:
            levels = (level[step] for level in self._with_references(schema) if isinstance(step, int) or step in level)
            schema = next(levels, {})
        for level in self._with_references(schema):
            if examples := level.get("examples") or (None if level.get("default") is None else [level["default"]]):
                return json.dumps(examples[0])
        return ""

    def _with_references(self, schema: Mapping[str, Any]) -> Iterator[Any]:
        yield schema
        if "$ref" in schema:
            yield from self._with_references(self._schema.get("$defs", {}).get(schema["$ref"].rpartition("/")[2], {}))


def _describe(error: ValidationError, example: str) -> Iterator[tuple[str, str]]:
    expected: Any = error.validator_value
    value: Any = error.instance
    shown = json.dumps(value, ensure_ascii=False)
    shown = shown if len(shown) <= 40 else f"{shown[:37]}..."
    like = f", such as {example}." if example else "."
    match error.validator:
        case "type":
            yield f"{shown} does not belong here.", f"Write {_in_words(expected)}{like}"
        case "anyOf" if error.context and all(each.validator == "type" and not each.path for each in error.context):
            kinds = " or ".join(_in_words(each.validator_value) for each in error.context)
            yield f"{shown} does not belong here.", f"Write {kinds}{like}"
        case "enum":
            hint = did_you_mean(str(value).lower(), (each for each in expected if isinstance(each, str)))
            yield f"{shown} is not allowed here.", f"{hint}Write one of {', '.join(map(json.dumps, expected))}."
        case "required":
            yield from ((f'The key "{key}" is missing.', f"Add it{like}") for key in expected if key not in value)
        case "additionalProperties":
            known = error.schema.get("properties", ())  # type: ignore[union-attr]
            for key in (key for key in value if key not in known):
                yield f'"{key}" is not a key here.', f"{did_you_mean(key, known)}The keys are {', '.join(known)}."
        case "minimum" | "maximum":
            bound = "at least" if error.validator == "minimum" else "at most"
            yield f"{shown} is out of range.", f"Write a number that is {bound} {expected}{like}"
        case "minItems" | "minLength" | "minProperties" if not value:
            yield "This is empty.", f"Fill it in{like}"
        case "pattern":
            yield f"{shown} does not have the right form.", f"Write text that matches {expected}{like}"
        case _:
            yield f"{error.message[:200]}.", f"Write another value{like}"


def _in_words(kinds: Any) -> str:
    return " or ".join(_KINDS[kind] for kind in ([kinds] if isinstance(kinds, str) else kinds))


def _without_nulls(value: Any, depth: int) -> Any:
    """A key set to null is a key left out."""
    if depth > NESTING:
        raise RecursionError
    if not isinstance(value, dict):
        return value
    kept = {key: part for key, part in value.items() if part is not None}
    if isinstance(kept.get("context"), list):
        kept["context"] = [_without_nulls(follow_up, depth + 1) for follow_up in kept["context"]]
    return kept


def _shape(value: Any, depth: int) -> Hashable:
    """All that the schemas look at in a value: of most text, only whether it is empty."""
    if isinstance(value, str):
        return "text" if value else ""
    if depth > _DEEPEST:
        raise RecursionError
    if isinstance(value, list):
        return frozenset([_shape(item, depth + 1) for item in value])
    if isinstance(value, dict):
        return tuple([(k, repr(v) if k in _ENUMERATED_KEYS else _shape(v, depth + 1)) for k, v in value.items()])
    return type(value).__name__, repr(value)
