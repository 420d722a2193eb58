import subprocess
import sys

import pytest
from vaderSentiment import vaderSentiment

import npcforge_core

ORDER = {"id": "order", "input": ["where is my order"], "patterns": ["[{text}] where is my order"], "output": "Soon."}
UPSET = ORDER | {"id": "upset", "when": {"sentiment.vader": {"max": -0.5}}, "output": "I am sorry."}


@pytest.fixture
def npc(make_npc):
    return make_npc(ORDER, UPSET, sentiment=["counters", "vader"])


def score(npc, text):
    return npc.respond(text).sentiment["vader"]


def test_an_intent_can_wait_for_a_bad_mood(npc):
    assert npc.respond("where is my order").intent == "order"
    assert npc.respond("lovely shop, where is my order").intent == "order"
    assert npc.respond("horrible miserable shop, where is my order").intent == "upset"


def test_the_score_follows_negation_emphasis_and_emoji(npc):
    assert score(npc, "it isn't good") < score(npc, "it is a box") == 0 < score(npc, "it is good")
    assert score(npc, "it is good") < score(npc, "it is VERY good!!")
    assert score(npc, "it isn’t good") == score(npc, "it isn't good")
    assert score(npc, "😭") < 0


@pytest.mark.parametrize("text", ["where is my order", "a tragic loss", "thanks, great job", "damn it", "wow", ""])
def test_the_counters_and_the_emoji_are_as_without_it(make_npc, text):
    without = make_npc(ORDER).respond(text)
    for analyzers in (["counters", "vader"], ["vader", "counters"]):
        reply = make_npc(ORDER, sentiment=analyzers).respond(text)
        assert reply.sentiment == {**without.sentiment, "vader": reply.sentiment["vader"]}
        assert (reply.emoji, reply.intent) == (without.emoji, without.intent)


@pytest.mark.parametrize("unit", ["bad ", "but ok a ", ":) ", "😭", "😍a", "ℹ", "no\u00a0"])
def test_vader_is_given_few_words_however_long_the_message(npc, monkeypatch, unit):
    counts, read = [], vaderSentiment.SentiText
    monkeypatch.setattr(vaderSentiment, "SentiText", lambda text: counts.append(len(text.split())) or read(text))
    assert -1 <= score(npc, (unit * 10_000)[:10_000]) <= 1
    assert 0 < max(counts) <= 750


def test_both_ends_of_a_long_message_count(npc):
    assert score(npc, "I hate this. " + "box " * 2000) < -0.5
    assert score(npc, "box " * 2000 + "I love this.") > 0.5


def test_an_npc_that_does_not_name_it_has_no_score(npc_folder):
    assert "vader" not in npcforge_core.load(npc_folder(ORDER)).respond("awful").sentiment


def test_importing_the_plugin_does_not_import_vader():
    code = "import sys, npcforge_vader; print('vaderSentiment' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
