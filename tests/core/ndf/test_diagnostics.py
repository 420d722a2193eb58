import json
import pickle

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

import npcforge_core
from npcforge_core import DatasetError
from npcforge_core.ndf.schema import load_schema

HELLO = {"input": ["hello"], "output": "Hi."}


def problems(folder, severity):
    return [str(each) for each in npcforge_core.validate(folder) if each.severity == severity]


def test_every_error_is_reported_in_one_run(npc_folder):
    folder = npc_folder(
        HELLO,
        {"input": [1], "tools": [{"arguments": 5}]},
        threshold=7,
        files={
            "dataset/dataset_b.json": '[\n{"input": ["a"]\n"output": "b"}]',
            "dataset/dataset_c.jsonl": "{}\n\n{oops\n7",
        },
    )
    with pytest.raises(DatasetError) as raised:
        npcforge_core.load(folder)
    assert [(each.place.file.name, each.place.line, each.place.path) for each in raised.value.diagnostics] == [
        ("config.json", 0, ".threshold"),
        ("dataset_b.json", 3, ""),
        ("dataset_c.jsonl", 3, ""),
        ("dataset_c.jsonl", 4, ""),
        ("dataset_main.json", 8, "[1].input[0]"),
        ("dataset_main.json", 8, "[1].tools[0].arguments"),
    ]
    assert all(each.mend for each in raised.value.diagnostics)
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def nested(depth):
    return HELLO | ({"context": [nested(depth - 1)]} if depth else {})


@pytest.mark.parametrize(
    ("intent", "files", "expected"),
    [
        (HELLO | {"risk": "destory"}, {}, 'Did you mean "destroy"?'),
        (HELLO | {"slots": {"a": {"tpye": "path"}}}, {}, 'Did you mean "type"?'),
        ({"structure": [[{"type": "vocab"}]]}, {}, 'The key "tag" is missing'),
        ({"patterns": ["open (the door"]}, {}, '"(" at character 6 is never closed'),
        ({"patterns": ["a | b & c"]}, {}, "Put brackets"),
        ({"patterns": ["<opn> it"]}, {"dataset/rules.json": {"open": "open"}}, 'Did you mean "open"?'),
        (HELLO, {"dataset/rules.json": {"a": "x <b>", "b": "[<a>]"}}, "contains itself"),
        ({"patterns": ["take {thing}"]}, {}, 'The slot "thing" has no type'),
        ({"patterns": ["take {a:pth}"]}, {}, 'Did you mean "path"?'),
        (HELLO, {"dataset/types.json": {"a": "(b"}}, "not a regex"),
        (HELLO | {"output": "<||if a||>b"}, {}, "not closed"),
        (HELLO | {"a": "x<||b||>", "b": "<||a||>"}, {}, "a → b → a"),
        (HELLO | {f"t{n}": f"<||t{n + 1}||>" for n in range(40)}, {}, "limit of 32"),
        (HELLO | {f"t{n}": f"<||t{n + 1}||>" * 9 for n in range(12)}, {}, "limit of 1,000,000"),
        (nested(33), {}, "limit of 32"),
        (HELLO, {"dataset/dataset_b.json": "[" * 100_000}, "too deeply"),
        (HELLO, {"dataset/dataset_b.json": '[{"a": NaN}]'}, "NaN"),
        (HELLO, {"config.json": {"ndf": "9.0"}}, '"9.0" is not allowed'),
        (HELLO, {"config.json": {"matchers": ["exact", "telepathy"]}}, "npcforge-telepathy"),
    ],
)
def test_errors(npc_folder, intent, files, expected):
    assert expected in "\n".join(problems(npc_folder(intent, files=files), "error"))


def test_contexts_may_nest_up_to_the_limit(make_npc):
    assert len(make_npc(nested(32)).intents) == 33


def test_a_file_past_the_limit_is_not_read(npc_folder):
    folder = npc_folder(HELLO)
    with (folder / "dataset/dataset_big.json").open("wb") as file:
        file.truncate(257 << 20)
    assert "limit of 256 MB" in problems(folder, "error")[0]


@pytest.mark.parametrize(
    ("intents", "expected"),
    [
        ([{"output": "x"}], "No message can reach"),
        ([{"input": ["a"]}], "no reply and no tool"),
        ([HELLO | {"id": "a"}, {"id": "a", "input": ["b"], "output": "c"}], 'so this intent is "a-2"'),
        ([HELLO | {"tools": [{"arguments": {"command": "rm -r x"}}], "permission": "yolo"}], "runs it unasked"),
        ([HELLO | {"tools": [{"arguments": {"command": "rm -r x"}}], "risk": "read"}], "can destroy"),
        ([HELLO | {"output": "<||usernme||>"}], 'Did you mean "username"?'),
    ],
)
def test_warnings(npc_folder, intents, expected):
    [warning] = problems(npc_folder(*intents), "warning")
    assert expected in warning


TEXT = '[{"input": ["café"], "output": "http://a/*b*/,]"}]'


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("cp1252"),
        "// mine\r\n" + TEXT.replace('"}', '", /* why */ },'),
        f'{{"$schema": "x", "intents": {TEXT}}}',
    ],
)
def test_files_as_people_save_them(make_npc, content):
    assert make_npc(files={"dataset/dataset_b.json": content}).respond("café").response == "http://a/*b*/,]"


@pytest.mark.parametrize("name", ["dataset", "config", "types", "rules", "words"])
def test_the_published_schemas_are_schemas(name):
    Draft202012Validator.check_schema(load_schema(name))


def test_derived_ids_do_not_depend_on_position(make_npc):
    other = {"input": ["What's new?"], "output": "x", "context": [HELLO]}
    assert (
        set(make_npc(HELLO, other).intents)
        == set(make_npc(other, HELLO).intents)
        == {"hello", "whats-new", "whats-new/hello"}
    )


KEYS = st.sampled_from(
    [*load_schema("intent")["properties"], "tag", "required", "arguments", "command", "function", "a"]
)
TEXTS = st.sampled_from(
    ["", "a", "a {a:path}", "<||a||>", "<||if a||>", "vocab", "path", "ask", "(", "{text}", "\ud800", "?"]
)
VALUES = st.recursive(
    TEXTS | st.sampled_from([None, True, 1, 0.5]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(KEYS, VALUES, max_size=3))
def test_any_json_either_loads_and_answers_or_is_a_dataset_error(make_npc, fields):
    try:
        npc = make_npc({"input": ["a"]} | fields)
    except DatasetError as error:
        assert error.diagnostics  # noqa: PT017
    else:
        assert all(json.dumps(npc.respond(message).to_dict()) for message in ("a", "a b.txt", "aa a"))


def test_an_empty_dataset_file_is_pointed_out(npc_folder):
    [warning] = npcforge_core.validate(npc_folder(files={"dataset/dataset_lost.json": ""}))
    assert "dataset_lost.json: warning: The file is empty." in str(warning)
