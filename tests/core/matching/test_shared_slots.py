"""Slots that intents share, that take lists, and that are given by phrases of their own."""

import pytest

import npcforge_core

SLOTS = {
    "folder": {"type": "directory", "default": ".", "values": "places", "phrases": "(in|under) {folder}"},
    "least": {"type": "size", "phrases": ["(over|larger than) {least}"]},
    "most": {"type": "size", "phrases": ["(under|smaller than) {most}"]},
    "hidden": {"phrases": "hidden"},
    "sizes": ["least", "most"],
    "filters": ["folder", "sizes", "hidden"],
}
FILES = {"dataset/slots.json": SLOTS, "dataset/types.json": {"places": {"my home": "~"}}}
TESTS = (
    "<||if least||> -size +<||least:find||><||/if||><||if most||> -size -<||most:find||><||/if||>"
    "<||if hidden||> -name '.*'<||/if||>"
)
FIND = {"id": "find", "patterns": ["(find|list) files"], "slots": ["filters"], "tools": [f"find <||folder||>{TESTS}"]}
PURGE = {
    "id": "purge",
    "patterns": ["delete files"],
    "slots": ["filters"],
    "requires_one_of": ["sizes", "hidden"],
    "tools": [f"find <||folder||>{TESTS} -delete"],
}
INSTALL = {
    "id": "install",
    "patterns": ["install {names}"],
    "slots": {"names": {"type": "word", "many": True}},
    "output": "Installing <||names||>.",
    "tools": ["apt install <||names||>"],
}
REMOVE = {
    "id": "remove",
    "patterns": ["remove {paths}"],
    "slots": {"paths": {"type": "path", "many": True}},
    "tools": ["rm <||paths||>"],
}
START = {"id": "start", "patterns": ["start {word}"], "tools": ["service <||word||> start"]}


@pytest.fixture
def npc(make_npc):
    return make_npc(FIND, PURGE, INSTALL, REMOVE, START, files=FILES)


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("find files", "find ."),
        ("find hidden files under src", "find src -name '.*'"),
        ("under src, list files over 2 MB and under 3 MB", "find src -size +2M -size -3M"),
        ("find files smaller than 50 bytes in my home", "find ~ -size -50c"),
        ("find files lagrer than 1 GB", "find . -size +1G"),
        ("files over 2 MB in src, find", "find src -size +2M"),
    ],
)
def test_phrases_compose_in_any_order(npc, text, command):
    assert npc.respond(text).command == command


@pytest.mark.parametrize("text", ["find files of about 2 MB", "find files over 2 MB and over 5 MB"])
def test_a_value_that_no_phrase_gives_is_not_guessed(npc, text):
    assert npc.respond(text).command is None


def test_an_intent_can_require_one_of_its_options(npc):
    assert npc.respond("delete files in src").intent != "purge"
    assert npc.respond("delete hidden files").command == "find . -name '.*' -delete"


def test_a_suggestion_is_asked_for_the_option_that_it_requires(make_npc):
    npc = make_npc(PURGE, files=FILES)
    refused = npc.respond("delete hidden files except .git")
    chosen = npc.respond("1", state=refused.state)
    assert (chosen.intent, list(chosen.missing), chosen.command) == ("purge", ["least"], None)


def test_words_taken_for_a_place_never_destroy_it_unasked(npc):
    assert npc.respond("delete hidden files in /tmp/a").sure
    assert not npc.respond("delete hidden files in my home").sure


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("install htop, curl and jq", "apt install htop curl jq"),
        ("install htop curl", "apt install htop curl"),
        ('remove a.txt "my notes.txt" and -rf.md', "rm a.txt 'my notes.txt' ./-rf.md"),
    ],
)
def test_each_value_of_a_list_is_quoted_by_itself(npc, text, command):
    assert npc.respond(text).command == command


def test_a_list_is_written_out_in_prose(npc):
    reply = npc.respond("install htop and jq")
    assert (reply.response, reply.slots) == ("Installing htop, jq.", {"names": "htop, jq"})


def test_what_only_looks_like_a_list_is_not_one(npc):
    assert "nginx start it" not in (npc.respond("install nginx and start it").command or "")
    assert npc.respond("remove holiday pictures").command is None
    assert npc.respond('remove "a\0b"').command is None


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"slots": ["filter"]}, 'slots.json has no slot "filter". Did you mean "filters"?'),
        ({"slots": {"a": {"values": "plaices"}}}, 'types.json has no list or map "plaices"'),
        ({"slots": {"a": {"phrases": "by {path}"}}}, 'A phrase of the slot "a" has the slot "path" in it'),
        ({"slots": {"a": {"phrases": "(by"}}}, "is never closed"),
        ({"requires_one_of": ["sizes"]}, 'This intent has no slot "least"'),
    ],
)
def test_mistakes_are_named(npc_folder, change, problem):
    diagnostics = npcforge_core.validate(npc_folder({"input": ["hi"], "output": "Hi."} | change, files=FILES))
    assert any(problem in str(each) for each in diagnostics), diagnostics
