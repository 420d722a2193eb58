"""What `validate` finds by setting intents side by side, and "adds_to"."""

import pytest

import npcforge_core
from npcforge_core.ndf import near_duplicates, reader

WHY = {"id": "why", "input": ["why"], "output": "Because."}


def intent(name, *inputs, **more):
    return {"id": name, "input": list(inputs), "output": f"This is {name}.", **more}


@pytest.mark.parametrize(
    ("intents", "path", "expected"),
    [
        ([intent("a", "hi", "yo"), intent("b", "Hi!", "ahoy")], "[0]", '"hi" of "a" is also an input of "b"'),
        (
            [intent("a", "show the git log", "history"), intent("b", "please display git logs", "what happened")],
            "[1]",
            '"b" is nearly a duplicate of "a"',
        ),
        ([intent("a", "how do I reset my password"), intent("b", "how can I reset a password")], "[1]", "nearly"),
        (
            [intent("a", "list open ports", output="x"), intent("b", "open ports list now", output="x")],
            "[1]",
            "they answer alike",
        ),
        ([intent("a", "hi", output="<||usrname||>")], "[0].output", 'Did you mean "username"?'),
        ([intent("a", "hi", permision="ask")], "[0].permision", 'Did you mean "permission"?'),
        ([intent("a", "hi", tools=[{"name": "x", "argumets": {}}])], "[0].tools[0].argumets", '"arguments"?'),
        ([intent("a", "hi", tools=[{"arguments": {"comand": "ls"}}])], "[0].tools[0].arguments.comand", '"command"?'),
        (
            [intent("a", structure=[[{"tag": "vocab_show", "requried": False}]])],
            "[0].structure[0][0].requried",
            '"required"?',
        ),
        ([{"context": [WHY]}], "[0]", "No message can reach this entry or its follow-ups."),
        (
            [intent("a", "hi", context=[WHY]), intent("b", "hi")],
            "[0].context[0]",
            'Nothing reaches the follow-up "why"',
        ),
        (
            [intent("a", "hi", context=[WHY | {"when": {"key": True}}])],
            "[0].context[0].when.key",
            'No intent sets "key"',
        ),
        (
            [intent("a", "pay", set={"has_paid": True}), intent("b", "go", when={"has_payd": True})],
            "[1].when.has_payd",
            'Did you mean "has_paid"?',
        ),
        ([intent("a", "tidy", tools=["rm -rf build"], permission="auto")], "[0].permission", "runs it unasked"),
        ([intent("greet", "hi"), {"adds_to": "great", "input": "yo"}], "[1].adds_to", 'Did you mean "greet"?'),
        ([intent("a", "hi"), {"adds_to": "a", "output": "Yo."}], "[1].output", "no effect"),
        ([intent("a", "hi"), intent("b", "yo"), {"adds_to": "a", "input": "yo"}], "[2]", "because it is added here"),
    ],
)
def test_warnings(npc_folder, intents, path, expected):
    found = npcforge_core.validate(folder := npc_folder(*intents))
    assert [each for each in found if each.place.path == path and each.place.line and expected in str(each)], found
    assert {each.severity for each in found} == {"warning"}
    assert npcforge_core.load(folder).name == "bot"


@pytest.mark.parametrize(
    "pair",
    [
        ("miles to kilometres", "kilometres to miles"),
        ("turn the lamp on", "turn the lamp off"),
        ("who are you", "who am I"),
        ("what is my name", "what is your name"),
        ("where is the station", "when is the station"),
        ("I like cold tea", "I don't like cold tea"),
        ("commit everything", "is everything committed"),
        ("what does ls -R do", "what does ls -r do"),
        ("what is http 404", "what is http 403"),
    ],
)
def test_these_are_not_duplicates(npc_folder, pair):
    assert npcforge_core.validate(npc_folder(intent("a", pair[0]), intent("b", pair[1]))) == []


def test_conditions_and_contexts_keep_intents_apart(npc_folder):
    doors = intent("a", "open the door", when={"from_the_game": True}), intent("b", "open door")
    whys = (intent(name, name, context=[{"input": "why", "output": "Because."}]) for name in ("sing", "dance"))
    assert npcforge_core.validate(npc_folder(*doors, *whys)) == []


def test_each_intent_is_compared_with_only_a_few(npc_folder, monkeypatch):
    compared = []
    monkeypatch.setattr(near_duplicates, "_overlap", lambda *pair: compared.append(pair))
    npcforge_core.validate(npc_folder(*({"input": f"topic {number}", "output": "Same."} for number in range(300))))
    assert 300 < len(compared) < 3000


def test_loading_compares_nothing(make_npc, monkeypatch):
    monkeypatch.setattr(reader, "check_near_duplicates", None)
    assert make_npc(intent("a", "hi")).respond("hi").intent == "a"


def test_an_addition_brings_examples_and_counter_examples(make_npc):
    addition = {"adds_to": "play", "input": ["put a record on"], "counter_examples": ["play some chess"]}
    npc = make_npc(addition, intent("play", "play some music", "play something"))
    assert list(npc.intents) == ["play"]
    assert [npc.respond(text).intent for text in ("put a record on", "play some chess")] == ["play", None]
