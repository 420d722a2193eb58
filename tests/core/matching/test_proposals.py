"""What a plugin's matcher can ask of the engine."""

from types import SimpleNamespace

import pytest

from npcforge_core import hookimpl

HOURS = {"id": "hours", "input": ["what are your opening hours"], "output": "Nine to five."}
TRACK = {"id": "track", "patterns": ["track order {number:integer}"], "output": "<||number||> is near."}
REFUND = {"id": "refund", "input": ["i want a refund"], "counter_examples": ["income tax return"], "output": "Done."}


@pytest.fixture
def with_matcher(make_npc):
    def make(match, **attributes):
        matcher = SimpleNamespace(name="own", match=match, **attributes)
        plugin = SimpleNamespace(register_matchers=hookimpl(lambda: [matcher]))
        return make_npc(HOURS, TRACK, REFUND, plugins=[plugin], matchers=["exact", "similarity", "own"])

    return make


def proposing(intent):
    return lambda request: filter(None, [request.examine(request.intents[intent], 0.95)])


def test_similar_gives_the_built_in_candidates(make_npc, with_matcher):
    expected = make_npc(HOURS, TRACK, REFUND, matchers=["similarity"]).rank("your hours, opening")
    assert expected[0].intent == "hours"
    assert (
        with_matcher(lambda request: request.similar(), replaces="similarity").rank("your hours, opening") == expected
    )


def test_a_matcher_that_is_replaced_is_not_asked(with_matcher):
    assert with_matcher(lambda request: []).respond("your hours, opening").intent == "hours"
    assert with_matcher(lambda request: [], replaces="similarity").respond("your hours, opening").intent is None


def test_a_proposal_has_its_slots_filled_or_asked_for(with_matcher):
    npc = with_matcher(proposing("track"))
    assert npc.respond("locate parcel 12").slots == {"number": "12"}
    assert list(npc.respond("locate parcel").missing) == ["number"]
    assert npc.respond("12").intent is None


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("reimburse me", None),
        ("never reimburse me", "blocked"),
        ("i should not be reimbursed", "blocked"),
        ("reimburse me except for postage", "blocked"),
        ("about the tax return", "unknown"),
    ],
)
def test_a_proposal_is_held_to_the_rules(with_matcher, text, reason):
    assert with_matcher(proposing("refund")).respond(text).reason == reason


def test_sentences_and_revision_let_a_plugin_keep_an_index(make_npc):
    intents = make_npc(HOURS, TRACK).intents
    assert intents.sentences_of("hours") == HOURS["input"]
    assert intents.sentences_of("track") == ["track order {number}", "track order"]
    assert intents.revision != make_npc(HOURS).intents.revision
