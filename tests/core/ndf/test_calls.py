"""`validate` sets each call against its tool's parameters."""

from types import SimpleNamespace
from typing import Literal

import pytest

import npcforge_core
from npcforge_core import hookimpl


def roll(sides: int, times: int | None = None, faces: list[int] | None = None, mode: Literal["a", "b"] = "a"):
    raise AssertionError("validate runs no tool")


FETCH = SimpleNamespace(
    name="fetch",
    run=roll,
    parameters={
        "$defs": {"segment": {"type": "string", "pattern": "^[a-z]+$"}},
        "properties": {"path": {"type": "array", "items": {"$ref": "#/$defs/segment"}}, "size": {"type": "integer"}},
        "additionalProperties": False,
    },
)


@pytest.fixture
def warnings(npc_folder):
    def check(*calls, tools=("roll", "fetch", "write_file"), host_tools=(), **more):
        folder = npc_folder({"patterns": ["go {n:integer}"], "tools": calls} | more, tools=tools, host_tools=host_tools)
        plugin = SimpleNamespace(register_tools=hookimpl(lambda: [roll, FETCH]))
        found = npcforge_core.validate(folder, plugins=[plugin])
        assert all((each.severity, each.place.file.name) == ("warning", "dataset_main.json") for each in found)
        return [(each.place.path.removeprefix("[0].tools[0]"), f"{each.problem} {each.mend}") for each in found]

    return check


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("roll", {"sides": "<||n||>", "times": "1<||n||>", "mode": "<||n||>", "explanation": "Rolls.", "wait": True}),
        ("roll", {"sides": "6", "times": "", "faces": "[1, <||n||>]"}),
        ("roll", '{"sides": <||n||>, "faces": [<||n||>]}'),
        ("fetch", {"path": ["a", "<||n||>"], "size": "<||n||>"}),
        ("the_clients_own", {"anything": [1]}),
    ],
)
def test_a_sound_call(warnings, name, arguments):
    assert warnings({"name": name, "arguments": arguments}) == []


@pytest.mark.parametrize(
    ("name", "arguments", "place", "words"),
    [
        ("roll", {}, "", 'needs the argument "sides"'),
        ("roll", {"side": 6}, ".side", 'Did you mean "sides"?'),
        ("roll", {"sides": 6, "tiems": 2}, ".tiems", 'Did you mean "times"?'),
        ("roll", {"sides": 6, "options": {}}, ".options", "It has sides, times, faces, mode."),
        ("roll", {"sides": "six"}, ".sides", "Write a whole number"),
        ("roll", {"sides": ["<||n||>"]}, ".sides", "Write a whole number"),
        ("roll", {"sides": 6, "mode": "c"}, ".mode", 'one of "a", "b"'),
        ("roll", {"sides": 6, "faces": "one, <||n||>"}, ".faces", "Write a list or null."),
        ("fetch", {"path": "orders/<||n||>"}, ".path", "Write a list"),
        ("fetch", {"path": "<||n||>"}, ".path", "Write a list"),
        ("fetch", {"path": ["<||n||>", "A"]}, ".path[1]", "the right form"),
        ("fetch", {"note": "x"}, ".note", "not an argument of fetch"),
        ("write_file", {"file_path": "a"}, "", '"file_content"'),
    ],
)
def test_a_call_that_does_not_fit(warnings, name, arguments, place, words):
    [(path, text)] = warnings({"name": name, "arguments": arguments})
    assert (path, words in text) == (f".arguments{place}", True), text


def test_the_place_in_openais_shape(warnings):
    [(path, _)] = warnings({"type": "function", "function": {"name": "roll", "arguments": "{}"}})
    assert path == ".function.arguments"


@pytest.mark.parametrize(
    ("call", "words"),
    [({"name": "rol"}, 'Did you mean "roll"?'), ({"arguments": {"command": "ls"}}, "run_in_terminal")],
)
def test_a_workflows_tool_must_be_enabled(warnings, call, words):
    [(path, text)] = warnings(call | {"as": "r"}, output="<||r||>")
    assert (path, "is not enabled" in text, words in text) == ("", True, True)


def test_a_tool_that_an_exports_host_runs(warnings):
    assert warnings({"name": "look", "as": "r"}, host_tools=["look"], output="<||r||>") == []


def test_a_tool_enabled_under_its_plugins_name(warnings):
    [(_, text)] = warnings({"name": "roll", "as": "r"}, tools=["SimpleNamespace:roll"], output="<||r||>")
    assert "needs the argument" in text
