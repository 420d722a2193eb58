"""Every JSON file of an NPC, as people save it."""

import pytest

import npcforge_core

FILES = {
    "config.json": '{\n"name": "Zoë"\n}',
    "dataset/dataset_a.json": '[\n{"input": ["café"], "output": "<||npc_name||>: <||greetings||>"}\n]',
    "dataset/dataset_b.jsonl": '{"patterns": ["<take> {drink}"], "output": "/* <||drink||>,] */"}\n',
    "dataset/rules.json": '{\n"take": "<vocab_take>"\n}',
    "dataset/slots.json": '{\n"drink": {"values": "drinks"}\n}',
    "dataset/types.json": '{\n"drinks": ["rosé"]\n}',
    "dataset/vocabulary/templates.json": '{\n"<||vocab_take||>": ["sauté"]\n}',
    "dataset/vocabulary/vocabulary.json": '{\n"greetings": ["olé"]\n}',
}
FORMS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: f"// mine\n{text}".replace("\n", "\r"),
    "comments": lambda text: "/* one\n   two */\n" + text.replace("\n", " // it's \"mine\n"),
    "trailing commas": lambda text: text.replace('"]', '",]').replace("}\n", "},\n"),
    "no-break spaces": lambda text: text.replace('": ', '":\xa0').replace("\n", "\n\xa0\xa0"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_file_reads_the_same(tmp_path, write_files, form):
    npc = npcforge_core.load(write_files(tmp_path, {name: FORMS[form](text) for name, text in FILES.items()}))
    assert npc.respond("café; sauté rosé").response == "Zoë: olé /* rosé,] */"


@pytest.mark.parametrize("name", ["dataset_b.jsonl", "dataset_b.JSON"])
def test_a_list_is_read_under_either_extension(make_npc, name):
    npc = make_npc(files={f"dataset/{name}": [{"input": ["hello"], "output": "Hi."}]})
    assert npc.respond("hello").response == "Hi."


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "dataset_b.json",
            "```json\n[]\n```",
            ":1: error: This is not JSON: Expecting value at column 1. Remove the ```",
        ),
        ("dataset_b.jsonl", "/* one\ntwo */\n{oops}", ":3: error"),
        ("dataset_b.jsonl", "/* one */\n/* never closed\n{}", ":2: error"),
        ("dataset_b.json", "[]\n/* never closed\n[]", "Close the comment"),
        ("dataset_b.json", '[{"input": ["a"]},', "The text ends early"),
        pytest.param("dataset_b.json", f'{{"set": {{"n": {{"add": {10**400}}}}}}}', "A number is too large", id="huge"),
    ],
)
def test_errors_name_the_line_and_the_cause(npc_folder, name, text, expected):
    assert expected in str(npcforge_core.validate(npc_folder(files={f"dataset/{name}": text}))[0])
