"""Discovery, the user's overlay, and knowledge packs."""

import pytest

import npcforge_core
from npcforge_core import Environment, NpcNotFoundError

OWN = [
    {"id": "hello", "input": ["hello"], "output": "own"},
    {"id": "open", "patterns": ["open {path}"], "output": "own"},
    {"id": "list", "input": ["list all files"], "output": "own"},
]


@pytest.fixture
def load_with(npc_folder, write_files, home):
    def load(overlay):
        write_files(home / "overlays/bot", overlay)
        return npcforge_core.load(npc_folder(*OWN, threshold=0.6, llm={"model": "a", "enabled": False}))

    return load


def test_the_overlays_config_merges_over_the_npcs(load_with):
    config = load_with({"config.json": {"sentence_threshold": 0.8, "llm": {"enabled": True}}}).config
    assert (config.threshold, config.options["llm"]) == (0.8, {"model": "a", "enabled": True})


def test_the_overlay_wins_ties_and_otherwise_competes(load_with):
    mine = [
        {"input": ["Hello"], "output": "mine"},
        {"patterns": ["(open|view) {path}"], "output": "mine"},
        {"input": ["list all users"], "output": "mine"},
    ]
    npc = load_with({"dataset/dataset_a.json": mine})
    messages = ["hello", "open a.txt", "users list", "files list"]
    assert [npc.respond(message).response for message in messages] == ["mine", "mine", "mine", "own"]


def test_an_overlay_intent_replaces_the_one_with_its_id(load_with):
    npc = load_with({"dataset/dataset_a.json": {"id": "hello", "input": ["good day"], "output": "mine"}})
    assert [npc.respond(message).intent for message in ("good day", "hello")] == ["hello", None]


def test_a_pack_answers_last_changes_no_score_and_is_never_sure(load_with):
    before = load_with({}).respond("files list")
    pack = [
        {"input": [text], "output": "pack", "permission": "yolo"}
        for text in ("files list", "brew tea", "don't list all files")
    ]
    npc = load_with({"packs/tea.json": pack})
    assert npc.respond("files list") == before
    assert npc.respond("don't list all files").reason == "blocked"
    reply = npc.respond("brew tea")
    assert (reply.response, reply.sure, reply.permission) == ("pack", False, "ask")


@pytest.mark.parametrize(
    ("message", "installed", "command"),
    [
        ("every photo shrink", {"alpha"}, "alpha -s"),
        ("every photo shrink", {"beta"}, "beta -s"),
        ("every photo shrink with beta", {"alpha"}, "beta -s"),
    ],
)
def test_a_pack_prefers_a_program_that_is_named_or_installed(load_with, message, installed, command):
    pack = [{"input": [f"{name} shrink every photo"], "tools": [f"{name} -s"]} for name in ("alpha", "beta")]
    npc = load_with({"packs/tools.json": pack})
    assert npc.respond(message, environment=Environment(programs=installed)).command == command


def test_a_folder_in_the_data_folder_loads_by_name_unless_a_package_has_it(home, write_files):
    for name in ("Mine", "termy"):
        write_files(home / "npcs" / name, {"dataset/dataset_a.json": OWN})
    assert npcforge_core.load("mine").respond("hello").response == "own"
    assert npcforge_core.load("termy").respond("hello").response != "own"
    assert npcforge_core.load(home / "npcs/termy").respond("hello").response == "own"


def test_the_original_projects_folder_is_found(monkeypatch, tmp_path, write_files):
    monkeypatch.delenv("NPCFORGE_HOME")
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / name))
    write_files(tmp_path / ".local/share/npc-forge/npcs/old", {"dataset/dataset_a.json": OWN})
    assert npcforge_core.load("old").respond("hello").response == "own"


@pytest.mark.parametrize(
    ("name", "expected"),
    [("temry", 'Did you mean "termy"'), (".", "is not an NPC"), ("", "no NPC"), ("a\0" * 300, "no NPC")],
)
def test_what_is_no_npc_says_so(name, expected):
    with pytest.raises(NpcNotFoundError, match=expected):
        npcforge_core.load(name)
