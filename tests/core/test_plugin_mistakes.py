"""The usual mistakes of a plugin's author are named as such, and never become an answer or a traceback."""

import json
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import pytest

from npcforge_core import Answer, Candidate, Conversation, PluginError, ToolResult, hookimpl

INTENTS = [
    {"id": "greet", "input": ["hello"], "output": "Hello."},
    {"id": "order", "patterns": ["order {n:integer}"], "output": "<||n||>"},
    {"input": ["go"], "tools": [{"name": "x", "arguments": {"to": "yen"}}], "permission": "yolo"},
]
HOOKS = {
    "matchers": ("register_matchers", "match"),
    "sentiment": ("register_sentiment_analyzers", "analyze"),
    "routers": ("register_routers", "route"),
    "fallbacks": ("register_fallbacks", "answer"),
    "tools": ("register_tools", "run"),
}
PART = SimpleNamespace(name="x", match=lambda request: [])


def returning(hook, parts):
    return SimpleNamespace(**{hook: hookimpl(lambda: parts)})


@pytest.fixture
def talk_with(make_npc):
    def talk_with(key, result):
        hook, method = HOOKS[key]
        part = SimpleNamespace(name="x", **{method: lambda *_: result})
        return Conversation(make_npc(*INTENTS, plugins=[returning(hook, [part])], **{key: ["x"]}), session="kept")

    return talk_with


def takes_a_path(file: Path): ...


def takes_the_unknown(file: "Absent"): ...  # noqa: F821


@pytest.mark.parametrize(
    ("plugin", "message"),
    [
        (returning("register_matcher", [PART]), 'Did you mean "register_matchers"'),
        (SimpleNamespace(register_matchers=lambda: [PART]), "Put @hookimpl above it"),
        (SimpleNamespace(register_matchers=hookimpl(lambda config: [])), "takes no arguments"),
        (SimpleNamespace(register_matchers=hookimpl(lambda: 1 / 0)), r"ZeroDivisionError.*, line \d+\)"),
        (returning("register_matchers", None), "None, not a list of matchers"),
        (returning("register_matchers", PART), "not a list of matchers"),
        (returning("register_matchers", [Path]), r"Return Path\(\)"),
        (returning("register_matchers", [PART, PART]), "a name of its own"),
        (returning("register_matchers", [SimpleNamespace(name="x")]), "`name` and `match`"),
        (returning("register_matchers", [SimpleNamespace(name="x", set_up=lambda setup: None)]), "`set_up` left"),
        (returning("register_tools", [lambda untyped: None]), "type annotation"),
        (returning("register_tools", [takes_a_path]), '"file" of takes_a_path.*JSON can hold'),
        (returning("register_tools", [takes_the_unknown]), "annotations of takes_the_unknown"),
    ],
)
def test_in_registering(make_npc, plugin, message):
    with pytest.raises(PluginError, match=message):
        make_npc(*INTENTS, matchers=["x"], plugins=[plugin])


def test_a_hook_of_a_later_version_may_be_optional(make_npc):
    plugin = returning("register_matchers", [PART])
    plugin.register_novelties = hookimpl(optionalhook=True)(lambda: [PART])
    assert make_npc(*INTENTS, matchers=["x", "exact"], plugins=[plugin]).respond("hello").intent == "greet"


@pytest.mark.parametrize(
    ("key", "result", "message"),
    [
        ("matchers", None, "None, not a list of Candidate"),
        ("matchers", Candidate("greet", 1), "not a list of Candidate"),
        ("matchers", [("greet", 1)], "not a Candidate"),
        ("matchers", [Candidate("great", 1)], 'no intent "great". Did you mean "greet"'),
        ("matchers", [Candidate("greet", 90)], "90, not a number from 0 to 1"),
        ("matchers", [Candidate("greet", 1, status="phonetic")], "status is 'phonetic'"),
        ("matchers", [Candidate("order", 1, slots={"n": 3})], "3, not text"),
        ("matchers", [Candidate("order", 1, slots={"m": "3"})], 'no slot "m"'),
        ("sentiment", 0.5, "not numbers by name"),
        ("sentiment", {"mood": "good"}, "not numbers by name"),
        ("routers", "Hello.", "not a Reply"),
    ],
)
def test_in_a_turn(talk_with, key, result, message):
    with pytest.raises(PluginError, match=f'"x" failed: .*{message}'):
        talk_with(key, result).say("zebra")


@pytest.mark.parametrize(
    ("score", "confidence"), [(Decimal("0.75"), 0.75), (1.0000001, 1), (-0.2, 0), (float("nan"), 0)]
)
def test_another_librarys_score_becomes_a_plain_confidence(talk_with, score, confidence):
    reply = talk_with("matchers", [Candidate("greet", score)]).say("zebra")
    assert json.loads(json.dumps(reply.confidence)) == confidence


@pytest.mark.parametrize(
    "answer", ["Hello.", Answer(3), Answer("Hi.", ["ls"]), Answer("Hi.", variables={"at": Path()})]
)
def test_in_a_fallback(talk_with, answer, caplog):
    assert talk_with("fallbacks", answer).say("zebra").reason == "unknown"
    assert 'The fallback "x" failed: it' in caplog.text


@pytest.mark.parametrize("result", [None, "Done.", ToolResult({"a": 1}), ToolResult(variables={"at": Path()})])
def test_in_a_tool(talk_with, result):
    (talk := talk_with("tools", result)).say("go")
    outcome = talk.run()
    assert outcome.status == "failed"
    assert outcome.results[0].output.startswith('The tool "x" failed: it')


def test_an_argument_that_does_not_fit_is_told_in_words(make_npc):
    def x(to: int | None): ...

    (talk := Conversation(make_npc(*INTENTS, tools=["x"], plugins=[returning("register_tools", [x])]))).say("go")
    assert talk.run().results[0].output.endswith("is 'yen', but must be a whole number or null.")
