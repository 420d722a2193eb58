"""Typed Python functions as tools."""

import inspect
import json
import types
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from npcforge_core.tools.protocol import ToolContext, ToolResult

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", types.NoneType: "null"}
_USAGE = 2


class FunctionTool:
    """The function's name, docstring and signature are the tool's name, description and schema.

    A parameter annotated `ToolContext` is given the context. The function may return text, a JSON value or a
    `ToolResult`.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.name: str = function.__name__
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
                raise TypeError(f'the parameter "{name}" of {self.name} must be a named one with a type annotation')
            if self._hints[name] is not ToolContext:
                properties[name] = _schema(self._hints[name])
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
        return ToolResult("" if result is None else result if isinstance(result, str) else json.dumps(result))

    @cached_property
    def _hints(self) -> dict[str, Any]:
        return get_type_hints(self._function, include_extras=True)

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
                    value = json.loads(value)
            if not fits(value):
                raise ValueError(f'the argument "{name}" is {arguments[name]!r}, but must be {json.dumps(schema)}.')
            values[name] = value
        return values


def _schema(hint: Any) -> dict[str, Any]:
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if origin is Annotated:
        notes = [note for note in arguments[1:] if isinstance(note, str)]
        return _schema(arguments[0]) | ({"description": notes[0]} if notes else {})
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin in (Union, types.UnionType):
        return {"anyOf": [_schema(argument) for argument in arguments]}
    if origin in (list, Sequence):
        return {"type": "array"} | ({"items": _schema(arguments[0])} if arguments else {})
    if origin in (dict, Mapping):
        return {"type": "object"} | ({"additionalProperties": _schema(arguments[1])} if arguments else {})
    if origin is Any:
        return {}
    if origin in _JSON_TYPES:
        return {"type": _JSON_TYPES[origin]}
    raise TypeError(f"{hint!r} is not a type that JSON can hold")
