from typing import Annotated, Literal

import pytest

from npcforge_core import Config, Environment, ToolContext, ToolResult
from npcforge_core.tools.functions import FunctionTool

CONTEXT = ToolContext(Config(), Environment(user="ada"), [])


def order(
    dish: Annotated[str, "What to eat."],
    context: ToolContext,
    count: int = 1,
    size: Literal["small", "large"] = "small",
    extras: list[str] | None = None,
):
    """Order a meal.

    More than a tool's description needs.
    """
    return [context.environment.user, dish, count, size, extras]


def test_the_schema_comes_from_the_signature():
    tool = FunctionTool(order)
    assert (tool.name, tool.description) == ("order", "Order a meal.")
    assert tool.parameters == {
        "type": "object",
        "required": ["dish"],
        "properties": {
            "dish": {"type": "string", "description": "What to eat."},
            "count": {"type": "integer", "default": 1},
            "size": {"enum": ["small", "large"], "default": "small"},
            "extras": {"anyOf": [{"type": "array", "items": {"type": "string"}}, {"type": "null"}], "default": None},
        },
    }


def test_slots_are_converted_and_an_empty_one_takes_the_default():
    result = FunctionTool(order).run({"dish": "7", "count": "2", "size": "", "explanation": "x"}, CONTEXT)
    assert result == ToolResult('["ada", "7", 2, "small", null]')


@pytest.mark.parametrize(
    ("arguments", "expected"), [({}, '"dish" is missing'), ({"dish": "a", "count": "few"}, "\"count\" is 'few'")]
)
def test_wrong_arguments_are_a_failure_that_names_them(arguments, expected):
    result = FunctionTool(order).run(arguments, CONTEXT)
    assert (result.exit_code, expected in result.output) == (2, True)
