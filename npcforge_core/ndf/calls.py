"""Reading the shapes in which authors write a tool call."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from npcforge_core.ndf.model import Config, Intent
from npcforge_core.text.markup import TAG

TERMINAL = "run_in_terminal"
BARE = "\0"
"""Marks a tag that stood outside any string in JSON text, as in `{"sides": <||n||>}`."""
RESULT_NAME, ON_FAILURE = "as", "on_failure"
"""The keys of a tool that make its intent a workflow."""
FAILURE_TAG = "error"

_STRING_OR_TAG = rf'("(?:[^"\\]|\\.)*")|{TAG.pattern}'


def as_tool(authored: str | Mapping[str, Any]) -> Mapping[str, Any]:
    """Text alone is a shell command."""
    return {"name": TERMINAL, "arguments": {"command": authored}} if isinstance(authored, str) else authored


def call_part(tool: Mapping[str, Any]) -> Mapping[str, Any]:
    """The object that holds the name and the arguments."""
    part: Mapping[str, Any] = tool.get("function", tool)
    return part


def name_of(tool: Mapping[str, Any]) -> str:
    return call_part(tool).get("name") or TERMINAL


def arguments_of(tool: Mapping[str, Any]) -> Mapping[str, Any] | None:
    """The arguments as an object, or None if they are text that is not a JSON object."""
    arguments = call_part(tool).get("arguments", {})
    if isinstance(arguments, str):
        quoted = re.sub(_STRING_OR_TAG, lambda found: found[1] or json.dumps(BARE + found[0]), arguments)
        try:
            arguments = json.loads(quoted or "{}", strict=False)
        except (ValueError, RecursionError):
            return None
    return arguments if isinstance(arguments, dict) else None


def command_of(name: str, arguments: Mapping[str, Any] | None, enabled: Collection[str]) -> str | None:
    """The shell command in a call. NDF 0.0 ignores tools' names, so it counts unless another tool claims the name."""
    command = (arguments or {}).get("command")
    return command if isinstance(command, str) and (name == TERMINAL or name not in enabled) else None


def strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for part in value.values() if isinstance(value, Mapping) else value:
            yield from strings_in(part)


def is_a_workflow(intent: Intent) -> bool:
    return any(RESULT_NAME in tool or ON_FAILURE in tool for tool in intent.tools or ())


def result_names(intent: Intent) -> list[str]:
    return [tool[RESULT_NAME] for tool in intent.tools or () if RESULT_NAME in tool]


def first_command(intent: Intent, config: Config) -> str:
    """As authored; empty if none of the intent's tools is a shell command."""
    commands = (command_of(name_of(tool), arguments_of(tool), config.tools) for tool in intent.tools or ())
    return next(filter(None, commands), "")


def runs_a_command(intent: Intent, config: Config) -> bool:
    return bool(first_command(intent, config))
