"""A call's arguments in the shape of a client's own schema.

Only types and lists of choices are read from the schema. A full validator would run the client's regexes and follow
its references.
"""

import re
from collections.abc import Mapping
from typing import Any

from npcforge_gateway.openai.offers import ClientTool

_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}
_PROSE = re.compile("(?i)explanation|description|goal|reason|summary|justification|title|purpose|intent|comment|note")
_FOLDER = re.compile("(?i)cwd|work(ing)?_?(dir|directory|folder)|dir(ectory)?")
_IN_THE_BACKGROUND = {"mode": "async", "isBackground": True, "waitForCompletion": False, "run_in_background": True}
_TIME_LIMIT_SECONDS = 120


def fit_command(tool: ClientTool, command: str, authored: Mapping[str, Any], is_trusted: bool) -> dict[str, Any] | None:
    """`authored` has the author's other arguments, and at least an "explanation". None if the tool wants more."""
    parameter = tool.command_parameter or "command"
    schema = _as_schema(tool.properties.get(parameter))
    listed = [command] if parameter == "commands" else ["bash", "-c", command]
    arguments: dict[str, Any] = {parameter: command if _accepts(schema, command) else listed}
    if not _accepts(schema, arguments[parameter]):
        return None

    required = _required(tool)
    if authored.get("mode") == "async" or authored.get("isBackground") is True:
        authored = {**_IN_THE_BACKGROUND, **authored}
    for name in dict.fromkeys([*tool.properties, *required]):
        schema = _as_schema(tool.properties.get(name))
        choices = [authored[name]] if name in authored else []
        if name in required:
            choices += _stand_ins(name, schema, authored["explanation"], is_trusted)
        if name != parameter and (fitting := [choice for choice in choices if _accepts(schema, choice)]):
            arguments[name] = fitting[0]
    return arguments if set(required) <= arguments.keys() else None


def fit_arguments(tool: ClientTool, authored: Mapping[str, Any]) -> dict[str, Any] | None:
    """For any other tool nothing is made up, and nothing that the author gave is left out."""
    is_closed = tool.parameters.get("additionalProperties") is False
    nullable = [name for name in _required(tool) if "null" in _types(_as_schema(tool.properties.get(name)))]
    arguments: dict[str, Any] = dict.fromkeys(nullable)
    for name, value in authored.items():
        schema = _as_schema(tool.properties.get(name))
        if is_closed and name not in tool.properties:
            if not _PROSE.search(name):
                return None
        elif fitting := [each for each in (value, *_as_number(value)) if _accepts(schema, each)]:
            arguments[name] = fitting[0]
        else:
            return None
    return arguments if set(_required(tool)) <= arguments.keys() else None


def _stand_ins(name: str, schema: Mapping[str, Any], explanation: str, is_trusted: bool) -> list[Any]:
    """Values for a required parameter, best first. They ask for a plain run in the foreground."""
    if re.search("(?i)approv|confirm", name) and not re.search("(?i)skip|auto|approved|confirmed", name):
        return [not is_trusted]
    if _PROSE.search(name) and "enum" not in schema and _accepts(schema, explanation):
        return [explanation]
    own = [schema["default"]] if "default" in schema else [None] if "null" in _types(schema) else []
    return [*own, *_plain_values(name, schema)]


def _plain_values(name: str, schema: Mapping[str, Any]) -> list[Any]:
    if isinstance(listed := schema.get("enum"), list):
        return ["sync", "foreground", "bash", *listed[:1]]
    if "boolean" in _types(schema):
        return ["wait" in name.lower() or name.lower() == "blocking"]
    if re.search("(?i)time_?out", name):
        unit = f"{name} {schema.get('description', '')}"
        is_in_seconds = re.search("(?i)sec", unit) and not re.search("(?i)milli", unit)
        limit, most = _TIME_LIMIT_SECONDS * (1 if is_in_seconds else 1000), schema.get("maximum")
        return [min(limit, most) if isinstance(most, int | float) else limit]
    return ["sync"] if name == "mode" else ["."] if _FOLDER.fullmatch(name) else []


def _accepts(schema: Mapping[str, Any], value: Any) -> bool:
    if isinstance(listed := schema.get("enum"), list):
        return value in listed
    kind, types = _TYPES.get(type(value), "null"), _types(schema)
    return not types or kind in types or (kind == "integer" and "number" in types)


def _types(schema: Mapping[str, Any]) -> list[Any]:
    alternatives = [each for key in ("anyOf", "oneOf") for each in _as_list(schema.get(key))]
    return [kind for each in (schema, *alternatives) for kind in _as_list(_as_schema(each).get("type"))]


def _required(tool: ClientTool) -> list[str]:
    return [name for name in _as_list(tool.parameters.get("required")) if isinstance(name, str)]


def _as_number(value: Any) -> list[float]:
    """A slot's value is text, even where the tool takes a number."""
    if not isinstance(value, str) or not re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]{1,15})?", value):
        return []
    return [float(value) if "." in value else int(value)]


def _as_schema(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
