"""`npc-forge test`."""

import json
import re
from pathlib import Path

import pytest

from npcforge_cli.checks import held_out
from npcforge_cli.checks.regex_examples import regex_examples

HELLO = {"id": "hello", "input": ["hello", "good morning"], "output": "Hi, <||username||>. It is <||date||>."}
COPY = {
    "id": "copy",
    "patterns": ["copy {source} [to {target}]"],
    "slots": {"source": "path", "target": {"type": "path", "ask": "Where to?"}},
    "tools": ["cp <||source||> <||target||>"],
    "set": {"copies": {"add": 1}},
}


@pytest.fixture
def checks(forge):
    def run(folder, *options, status=0):
        [row] = json.loads(forge("test", folder, "--json", *options, status=status).output)
        assert row["passed"] == (status == 0)
        return {check["check"]: check for check in row["checks"]}

    return run


def conversation(*turns, **settings):
    return {"tests/test_a.json": {"version": 1, "conversations": [{"name": "a", **settings, "turns": list(turns)}]}}


def test_two_plain_intents_are_green_and_nothing_runs(forge, npc_folder, runs):
    touch = {"category": "a", "input": ["mark it"], "output": "OK", "permission": "yolo", "tools": runs("touch ran")}
    talk = {"category": "b", "input": ["what is git"], "output": "A tool.", "permission": "ask", "tools": []}
    output = forge(
        "tests", npc_folder(touch, talk, files=conversation({"say": "mark it", "command": "touch ran"}))
    ).output
    assert output.splitlines()[:2] == ["ok    examples: 2 reached their intent", "ok    conversation: a"]
    assert not Path("ran").exists()


def test_the_example_passes(checks):
    assert {"examples", "patterns", "held-out", "conversation"} == set(checks("example"))


def test_termy_passes(checks):
    found = checks("termy", "--quick")
    assert {"examples", "counter-examples", "patterns", "conversation"} == set(found)
    assert [note for check in found.values() for note in check["notes"]] == []


def test_an_input_under_two_intents_names_both(forge, checks, npc_folder):
    folder = npc_folder(HELLO, {"id": "thief", "input": ["Good morning!"], "output": "Mine."})
    [failure] = checks(folder, status=1)["examples"]["failures"]
    assert failure["intents"] == ["hello", "thief"]
    assert (Path(failure["file"]).name, failure["line"], failure["path"]) == ("dataset_main.json", 2, "$[0].input")
    output = forge("test", folder, status=1).output
    assert re.search(r'"good morning" of "hello" is taken by "thief" \(dataset/dataset_main.json:\d+', output)


def test_the_overlay_can_steal_too(checks, home, write_files):
    write_files(home / "overlays/example", {"dataset/dataset_a.json": [{"id": "mine", "input": "bye", "output": "x"}]})
    assert checks("example", "--quick", status=1)["examples"]["failures"][0]["intents"] == ["farewell", "mine"]


def test_a_pattern_takes_an_example_when_exact_matching_is_off(checks, npc_folder):
    thief = {"id": "thief", "patterns": "good morning", "output": "Mine."}
    folder = npc_folder(HELLO, thief, matchers=["template", "similarity"])
    assert checks(folder, status=1)["examples"]["failures"][0]["intents"] == ["hello", "thief"]


@pytest.mark.parametrize(
    "when",
    [
        {},
        {"key": True},
        {"key": False},
        {"door": ["ajar", "open"]},
        {"gold": {"min": 3, "max": 5}},
        {"gold": 7, "key": None},
        {"platform": "macos"},
        {"sentiment.thanking_words": {"min": 1}},
    ],
    ids=str,
)
def test_an_example_is_tried_where_it_can_answer(checks, npc_folder, when):
    why = {"input": ["why"], "output": "Because.", "context": [{"input": ["why"], "output": "Just because."}]}
    rival = {"input": ["open the door"], "when": {"key": False, "lamp": False}, "output": "Too dark."}
    folder = npc_folder({"input": ["open the door"], "when": when, "output": "Open.", "context": [why]}, rival)
    result = checks(folder)["examples"]
    assert (result["tried"], result["notes"]) == (4, [])


def test_a_condition_that_cannot_be_met_is_a_note(checks, npc_folder):
    result = checks(npc_folder(HELLO | {"when": {"gold": {"min": 5, "max": 1}}}))["examples"]
    assert (result["tried"], len(result["notes"])) == (0, 2)


def test_a_counter_example_must_stay_away(checks, npc_folder):
    result = checks(npc_folder(HELLO | {"counter_examples": ["good night", "hello"]}), status=1)["counter-examples"]
    assert (result["tried"], [each["problem"][:27] for each in result["failures"]]) == (
        2,
        ['The counter-example "hello"'],
    )


def test_patterns_of_every_kind_of_slot_are_reached(checks, npc_folder):
    kinds = ["text", "word", "letter", "glob", "sum", "port", "size", "duration", "url", "ip", "email", "quoted"]
    kinds += ["colour", "ticket", "backup"]
    intents = [{"patterns": f"take{number} {{x:{kind}}}", "output": "<||x||>"} for number, kind in enumerate(kinds)]
    limited = {"patterns": "purge", "slots": {"size": {"phrases": "over {size}"}}, "requires_one_of": ["size"]}
    types = {"colour": ["dark red"], "ticket": r"^(?!AAA)[A-Z]{3}-\d{2,4}$", "backup": r"\.(bak|old)$"}
    result = checks(npc_folder(*intents, limited, files={"dataset/types.json": types}))["patterns"]
    assert (result["tried"], result["notes"]) == (len(kinds) + 1, [])


@pytest.mark.parametrize("regex", [r"^\d{1,3}(\.\d{1,3}){3}$", r"^(a|bc)+\1$", "^[äö]{2}$", r"^[^/]+/\S*$", "x{900}|y"])
def test_made_up_texts_fit_their_regex(regex):
    assert any(re.search(regex, text) for text in regex_examples(regex))


def test_a_shadowed_pattern_or_structure_fails(checks, npc_folder):
    nodes = [{"tag": "<||vocab_show||>", "type": "vocab"}, {"tag": "<||file||>", "type": "filename"}]
    shadowed = {"id": "old", "structure": [nodes], "output": "Old."}
    winner = {"id": "new", "patterns": ["<vocab_show> [to|into|in|from|of|file] {file}"], "wins_ties": True}
    ping = {"id": "ping", "patterns": ["ping", "knock [twice]"], "output": "Pong."}
    folder = npc_folder(ping, {"id": "taker", "input": ["ping"], "output": "Mine."})
    [failure] = checks(folder, status=1)["patterns"]["failures"]
    assert (failure["path"], failure["intents"]) == ("$[0].patterns[0]", ["ping", "taker"])
    assert checks(npc_folder(shadowed, winner | {"patterns": "print {file}"}))["patterns"]["tried"] == 2
    [failure] = checks(npc_folder(shadowed, shadowed | {"id": "new"}), status=1)["patterns"]["failures"]
    assert (failure["path"], failure["intents"]) == ("$[0].structure[0]", ["old", "new"])


def test_held_out_examples_are_reported_without_failing(forge, checks, npc_folder, monkeypatch):
    lost = ["i lost my card", "my card is gone", "cannot find my card", "block the card please"]
    block = ["block my card", "freeze my card", "block this card now"]
    folder = npc_folder({"id": "lost", "input": lost, "output": "a"}, {"id": "block", "input": block, "output": "b"})
    result = checks(folder)["held-out"]
    assert (result["tried"], result["sampled"]) == (7, False)
    assert ["lost", "block"] in [note["intents"] for note in result["notes"]]
    assert "held-out" not in checks(folder, "--quick")
    monkeypatch.setattr(held_out, "_SENTENCES_COMPILED", 1)
    assert "of 2 went to another intent (a sample of 7)" in forge("test", folder).output


def test_a_conversation_with_every_expectation(checks, npc_folder):
    turns = [
        {"say": "hello", "intent": "hello", "response": ["Hi, ada", "2030-02-03"], "tool": None, "rejected": False},
        {"say": "copy a.txt", "missing": ["target"], "slots": {"target": None}, "command": None},
        {"say": "b.txt", "command": "cp a.txt b.txt", "status": "template match", "variables": {"copies": 3}},
        {"say": "copy 1 to 2", "slots": {"source": 1}, "tool": "run_in_terminal", "arguments": {"command": "cp 1 2"}},
        {"say": "copy a.txt to c.txt", "sure": True, "risk": "change", "permission": "ask", "reason": None},
        {"say": "sing", "rejected": True, "reason": "unknown", "intent": None},
    ]
    files = conversation(*turns, user="ada", clock="2030-02-03T04:05", variables={"copies": 2})
    assert checks(npc_folder(HELLO, COPY, files=files))["conversation"]["tried"] == 6


@pytest.mark.parametrize(
    ("expectation", "shown"),
    [
        ({"intent": "cpy"}, 'expected: "cpy" got: "copy" There is no intent "cpy". Did you mean "copy"?'),
        ({"slots": {"source": "b.txt"}}, 'slots.source expected: "b.txt" got: "a.txt"'),
        ({"command": "cp a.txt"}, 'command expected: "cp a.txt" got: "cp a.txt b.txt"'),
        ({"command": None}, "command expected: null"),
        ({"response": "Done"}, 'response expected: "Done" got: ""'),
        ({"rejected": True}, "rejected expected: true got: false"),
        ({"missing": ["target"]}, 'missing expected: ["target"] got: []'),
        ({"tool": "write_file"}, 'tool expected: "write_file" got: "run_in_terminal"'),
        ({"variables": {"copies": 2}}, "variables.copies expected: 2 got: 1"),
    ],
)
def test_a_turn_that_differs_is_shown(forge, npc_folder, expectation, shown):
    files = conversation({"say": "hello"}, {"say": "copy a.txt to b.txt", **expectation}, {"say": "never said"})
    output = " ".join(forge("test", npc_folder(HELLO, COPY, files=files), status=1).output.split())
    assert shown in output
    assert 'test_a.json:11 at $.conversations[0].turns[1]: Turn 2 of 3 is not as expected. 1. "hello" hello' in output
    assert "never said" not in output


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ({"conversations": [{"turns": [{"say": "hi", "intnet": "a"}]}]}, 'Did you mean "intent"?'),
        ({"converstions": []}, 'Did you mean "conversations"?'),
        ({"conversations": [{"turns": [{"say": "hi", "reason": "unknwn"}]}]}, 'Did you mean "unknown"?'),
        ({"conversations": [{"turns": []}]}, "This is empty."),
        ({"conversations": [{"clock": "noon", "turns": [{"say": "hi"}]}]}, '"noon" is not a time.'),
        ({"version": 2, "dialogues": []}, "format version 2"),
        ([1], "does not belong here"),
        ("", '"conversations" is missing'),
        ("{", "This is not JSON"),
    ],
)
def test_a_faulty_file_fails_and_the_next_still_runs(forge, npc_folder, content, problem):
    folder = npc_folder(HELLO, files={"tests/test_0.json": content} | conversation({"say": "hello"}))
    output = forge("test", folder, status=1).output
    assert problem in output
    assert "ok    conversation: a" in output


def test_files_are_read_as_datasets_are_and_the_overlay_has_its_own(checks, npc_folder, home, write_files):
    text = '// mine\r\n{"$schema": "x", "conversations": [{"turns": [{"say": "hello", "intent": "hello",},]}]}'
    write_files(home / "overlays/bot", {"tests/test_mine.json": text.encode("utf-16")})
    assert checks(npc_folder(HELLO))["conversation"]["summary"] == "hello"


def test_packs_are_not_even_read(checks, npc_folder, home, write_files):
    write_files(home / "overlays/bot", {"packs/broken.jsonl": "{"})
    assert checks(npc_folder(HELLO))["examples"]["tried"] == 2


def test_every_npc_is_tested_and_a_broken_one_stops_no_other(forge, home, write_files, monkeypatch):
    monkeypatch.setattr("npcforge_core.registry.entry_points", lambda group: [])
    assert "No NPC is installed" in forge("test").output
    write_files(home / "npcs", {"a/config.json": "{", "b/dataset/dataset_a.json": [HELLO]})
    rows = json.loads(forge("test", "--json", status=1).output)
    assert [(row["npc"], row["passed"]) for row in rows] == [("a", False), ("b", True)]
    assert 'There is no NPC or folder "c"' in forge("test", "c", "b", status=1).output


def test_intents_in_a_file_that_does_not_load_are_not_green(forge, write_files):
    folder = write_files(Path("bot"), {"dataset/git.json": [HELLO]})
    assert "Name it dataset_git.json" in forge("test", folder, status=1).output
    (folder / "dataset/git.json").unlink()
    assert "note  files: no intents" in forge("test", folder).output


def test_a_file_that_another_keeps_from_loading_gets_a_note(checks, npc_folder):
    [note] = checks(npc_folder(HELLO, files={"dataset/dataset.json": [COPY]}))["files"]["notes"]
    assert note["details"] == ["Name it dataset_more.json if it holds intents."]


def test_intents_without_ids_are_named_by_their_categories_too(forge, npc_folder):
    status, log = ({"category": name, "input": [name, "what changed"], "output": name} for name in ("status", "log"))
    assert 'Their categories are "status" and "log".' in forge("test", npc_folder(status, log), status=1).output
