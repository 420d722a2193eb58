import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import npcforge_core
from npcforge_core import Environment, StateError


@pytest.fixture
def npc(make_npc, runs):
    return make_npc(
        {"id": "hello", "input": ["hello"], "output": "Hi.", "description": "Greets.", "permission": "yolo"},
        {
            "id": "list",
            "input": ["list files"],
            "output": "Listing.",
            "tools": runs("ls"),
            "permission": "yolo",
            "description": "Lists.",
        },
        {"id": "touch", "patterns": ["create {path}"], "tools": runs("touch <||path||>")},
        {
            "id": "story",
            "input": ["story"],
            "output": "Once.",
            "context": [{"id": "secret", "input": ["list secrets"], "output": "Shh."}],
        },
    )


def test_a_composite_is_as_weak_and_as_strict_as_its_worst_piece(npc):
    reply = npc.respond("create a.txt; hello! files list")
    assert (reply.status, reply.permission, reply.risk) == ("probabilistic match", "ask", "change")
    assert (reply.response, reply.description, reply.command) == ("Hi. Listing.", "Greets. Lists.", "touch a.txt && ls")
    assert reply.confidence == npc.respond("files list").confidence
    assert [len(tools) for tools in reply.tools] == [1, 1]
    assert npc.respond("1) hello 2) list files").permission == "yolo"


@pytest.mark.parametrize("separator", ["; ", "\n", "! ", "? "])
@pytest.mark.parametrize("first", ["list files", "story"])
def test_one_rejected_piece_stops_everything(npc, first, separator):
    reply = npc.respond(f"{first}{separator}flurble")
    assert (reply.status, reply.command, reply.state["context"]) == ("rejected", None, "")


def test_a_piece_sees_what_the_last_one_did(npc):
    assert npc.respond("story; list secrets").response == "Once. Shh."


def test_related_has_only_eligible_intents_and_no_replies(npc):
    related = npc.respond("list files and secrets in the cloud forever").related
    assert related[0] == {"id": "list", "category": "", "description": "Lists.", "input": ["list files"]}
    assert "secret" not in json.dumps(related)


@pytest.mark.parametrize(
    ("message", "counts", "emoji"),
    [
        ("hello", {}, "😑"),
        ("damn, hello, damn it", {"expletives": 2}, "😔"),
        ("hello stupid", {"discouraging_words": 1}, "😠"),
        ("hello, thanks a lot", {"thanking_words": 1}, "😁"),
        ("damn! hello! thanks", {"expletives": 1, "thanking_words": 1}, "🤨"),
        ("damn stupid hello thanks", {"expletives": 1, "discouraging_words": 1, "thanking_words": 1}, "😡"),
        ("wow wow wow hello", {"interjections": 3}, "🧐"),
        ("well done, hello", {"encouraging_words": 1}, "😁"),
    ],
)
def test_sentiment_is_counted_and_is_no_obstacle(npc, message, counts, emoji):
    reply = npc.respond(message)
    assert ({name: count for name, count in reply.sentiment.items() if count}, reply.emoji) == (counts, emoji)
    assert (reply.status, reply.intent) == ("exact match", "hello")


def test_a_sentiment_word_that_the_npc_uses_is_not_noise(make_npc):
    files = {"dataset/vocabulary/vocabulary.json": {"expletives": ["trash"]}}
    npc = make_npc({"input": ["show"], "output": "all"}, {"input": ["show the trash"], "output": "bin"}, files=files)
    assert npc.respond("show trash").response == "bin"


@pytest.mark.parametrize(("message", "limit"), [("a" * 10_001, "10,000 characters"), ("hello; " * 101, "100 requests")])
def test_past_a_limit_the_refusal_names_it(npc, message, limit):
    reply = npc.respond(message)
    assert (reply.reason, limit in reply.response) == ("limit", True)


def test_at_the_limits_it_answers(npc):
    assert npc.respond("hello; " * 100).status == "exact match"
    assert npc.respond("hello".ljust(10_000)).status == "exact match"


def test_variety_comes_from_the_seed_and_the_turn(make_npc, talk):
    npc = make_npc({"input": ["hi"], "output": ["a", "b"]})
    assert {npc.respond("hi", environment=Environment(seed=seed)).response for seed in range(10)} == {"a", "b"}
    assert {talk(npc, *["hi"] * turns).response for turns in range(1, 10)} == {"a", "b"}
    assert len({npc.respond("hi").response for _ in range(10)}) == 1


def test_conditional_text(make_npc):
    output = "<||if platform = macos||>mac<||else||>other<||/if||><||if not path||> here<||else||> <||path||><||/if||>"
    npc = make_npc({"patterns": ["look [at {path}]"], "output": output})
    assert npc.respond("look").response == "other here"
    assert npc.respond("look at a.c", environment=Environment(platform="macos")).response == "mac a.c"


def test_changing_a_reply_or_a_state_does_not_change_the_npc(npc):
    reply = npc.respond("list files")
    before = reply.to_dict()
    reply.tools[0][0]["arguments"]["command"] = "rm"
    reply.state["variables"]["x"] = 1
    assert npc.respond("list files").to_dict() == before
    assert npc.respond("list files").state["variables"] == {}


@pytest.mark.parametrize(
    "state", [{"version": 2}, {"turn": 1}, {"version": 1, "turn": "x"}, {"version": 1, "question": {"a": 1}}, "text"]
)
def test_a_state_that_is_not_ours_is_an_error(npc, state):
    with pytest.raises(StateError):
        npc.respond("hello", state=state)


WORDS = [
    "copy",
    "delete",
    "it",
    "to",
    "a.txt",
    "2",
    "files",
    "list",
    "don't",
    "except",
    "cancel",
    '"',
    ";",
    "?",
    "10MB",
    "\0",
    "\udc80",
    "append",
]


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=6).map(" ".join), min_size=1, max_size=3)
)
def test_any_conversation_keeps_the_contract(messages):
    termy, state = npcforge_core.load("termy"), None
    for message in messages:
        reply = termy.respond(message, state=state)
        state = json.loads(json.dumps(reply.state))
        assert 0 <= reply.confidence <= 1
        assert (reply.status == "rejected") == (reply.reason is not None)
        assert not reply.tools or not (reply.reason or reply.missing)
        assert reply.sure or reply.permission == "ask"
