"""Typed Python functions as tools."""

import inspect
import json
import types
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from npcforge_core.faults import ContractError, brief
from npcforge_core.tools.protocol import ToolContext, ToolResult

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", types.NoneType: "null"}
_IN_WORDS = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "null": "null",
}
_YES_AND_NO = {"yes": "true", "no": "false"}  # a slot that is only present or absent says "yes"
_USAGE = 2


class FunctionTool:
    """The function's name, docstring and signature are the tool's name, description and schema.

    A parameter annotated `ToolContext` is given the context. The function may return text, a JSON value or a
    `ToolResult`.
    """

    def __init__(self, function: Callable[..., Any], name: str | None = None) -> None:
        self.name: str = name or function.__name__
        self._function = function

    @property
    def description(self) -> str:
        return (inspect.getdoc(self._function) or "").partition("\n\n")[0]

    @cached_property
    def parameters(self) -> Mapping[str, Any]:
        properties, required = {}, []
        for name, parameter in inspect.signature(self._function).parameters.items():
            if name not in self._hints or parameter.kind not in (
                parameter.POSITIONAL_OR_KEYWORD,
                parameter.KEYWORD_ONLY,
            ):
                raise ContractError(f'the parameter "{name}" of {self.name} must be named and have a type annotation.')
            if self._hints[name] is not ToolContext:
                properties[name] = _schema(self._hints[name], f'the parameter "{name}" of {self.name}')
                if parameter.default is parameter.empty:
                    required.append(name)
                elif type(parameter.default) in _JSON_TYPES:
                    properties[name]["default"] = parameter.default
        return {"type": "object", "properties": properties, "required": required}

    def run(self, arguments: Mapping[str, Any], context: ToolContext) -> ToolResult:
        values = {name: context for name, hint in self._hints.items() if hint is ToolContext and name != "return"}
        try:
            values |= self._checked(arguments)
        except ValueError as error:
            return ToolResult(f"{self.name}: {error}", _USAGE)
        result = self._function(**values)
        if inspect.iscoroutine(result):
            import asyncio

            result = asyncio.run(result)
        if isinstance(result, ToolResult):
            return result
        if result is None or isinstance(result, str):
            return ToolResult(result or "")
        try:
            return ToolResult(json.dumps(result, ensure_ascii=False))
        except (TypeError, ValueError):
            raise ContractError(f"it returned {brief(result)}, not text, a JSON value or a ToolResult.") from None

    @cached_property
    def _hints(self) -> dict[str, Any]:
        try:
            return get_type_hints(self._function, include_extras=True)
        except NameError as error:
            raise ContractError(f"the annotations of {self.name} are read when it loads, and {error}.") from error

    def _checked(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Convert slots, which are text, to the parameters' types. Other keys, such as "explanation", are notes."""
        from jsonschema import Draft202012Validator

        values = {}
        for name, schema in self.parameters["properties"].items():
            fits, is_required = Draft202012Validator(schema).is_valid, name in self.parameters["required"]
            if name not in arguments and is_required:
                raise ValueError(f'the argument "{name}" is missing. Add it to the intent\'s tool.')
            value = arguments.get(name)
            if name not in arguments or (value == "" and not is_required and not fits(value)):
                continue
            if isinstance(value, str) and not fits(value):
                with suppress(ValueError):
                    value = json.loads(_YES_AND_NO.get(value, value))
            if not fits(value):
                raise ValueError(f'the argument "{name}" is {arguments[name]!r}, but must be {_in_words(schema)}.')
            values[name] = value
        return values


def _in_words(schema: Mapping[str, Any]) -> str:
    """A user may hear it, through a workflow's `error`."""
    if "anyOf" in schema:
        return " or ".join(map(_in_words, schema["anyOf"]))
    if "enum" in schema:
        return " or ".join(json.dumps(value, ensure_ascii=False) for value in schema["enum"])
    return _IN_WORDS.get(schema.get("type", "")) or json.dumps(schema)


def _schema(hint: Any, owner: str) -> dict[str, Any]:
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if origin is Annotated:
        notes = [note for note in arguments[1:] if isinstance(note, str)]
        return _schema(arguments[0], owner) | ({"description": notes[0]} if notes else {})
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin in (Union, types.UnionType):
        return {"anyOf": [_schema(argument, owner) for argument in arguments]}
    if origin in (list, Sequence):
        return {"type": "array"} | ({"items": _schema(arguments[0], owner)} if arguments else {})
    if origin in (dict, Mapping):
        return {"type": "object"} | ({"additionalProperties": _schema(arguments[1], owner)} if arguments else {})
    if origin is Any:
        return {}
    if origin in _JSON_TYPES:
        return {"type": _JSON_TYPES[origin]}
    raise ContractError(f"{owner} has {hint!r}, which is not a type that JSON can hold.")
