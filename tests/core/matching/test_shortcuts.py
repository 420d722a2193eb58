"""What spares work must change no answer."""

import random

import pytest

from npcforge_core.dialogue.understanding import Mind
from npcforge_core.index.pattern_table import _Needs
from npcforge_core.index.vectors import Vectors
from npcforge_core.limits import Budget
from npcforge_core.matching.sieve import Sieve

WORDS = ["paint", "wall", "green", "under", "small"]
GAPS = ["{file}", "{file!}", "{count}", "{note}", "{note!}", "{metal}"]
VALUES = ["a.txt", "7", "twenty five", "it", '"x y"', "pig iron", "gold", "zork", "the", "piant", "wall's"]
SHAPES = ["{} {}", "{} {}", "({}|{})", "[{}] {}", "{} [{}]", "(({}) & ({}))", "{} <twice> {}"]
SLOTS = {
    "file": {"type": "path", "ask": "Which?"},
    "count": {"type": "integer", "phrases": ["under {count}", "{count} small"]},
    "note": {"type": "text"},
    "metal": {"values": ["pig iron", "gold"], "phrases": ["{metal}"]},
}


def pattern(chance, gaps, depth=3):
    if not depth or chance.random() < 0.2:
        return gaps.pop() if gaps and chance.random() < 0.4 else chance.choice(WORDS)
    return chance.choice(SHAPES).format(pattern(chance, gaps, depth - 1), pattern(chance, gaps, depth - 1))


def test_no_pattern_is_ruled_out_that_would_have_matched(make_npc, monkeypatch):
    chance = random.Random(1)
    gaps = ([chance.choice(GAPS[:3]), chance.choice(GAPS[3:])] for _ in range(40))
    intents = [{"patterns": [pattern(chance, own)], "slots": SLOTS, "output": "ok"} for own in gaps]
    npc = make_npc(*intents, files={"dataset/rules.json": {"twice": "green wall|[small]"}}, matchers=["template"])
    states = [
        None,
        {"version": 1, "referents": [{"slot": "count", "type": "integer", "family": "number", "value": "3"}]},
    ]
    requests = [" ".join(chance.choices(WORDS * 3 + VALUES, k=chance.randint(1, 6))) for _ in range(60)]

    def ranked():
        return [npc.rank(request, limit=40, state=state) for request in requests for state in states]

    sifted = ranked()
    monkeypatch.setattr(Sieve, "passes", lambda *_: True)
    monkeypatch.setattr(_Needs, "met_by", lambda needs, words: range(len(needs._flag_places)))
    assert ranked() == sifted
    assert 200 < sum(map(len, sifted)) < 20 * len(sifted)


def test_a_pattern_is_possible_only_with_a_word_of_each_group(make_npc):
    patterns = ["(copy|clone) [the] file", "{text}", "file copy tool", "clone"]
    table = make_npc(*({"patterns": [each], "output": "ok"} for each in patterns)).intents.patterns
    possible = [
        [table.source(n) for _, n in table.possible(words.split())] for words in ("", "file clone", "copy tool")
    ]
    assert possible == [["{text}"], ["(copy|clone) [the] file", "{text}", "clone"], ["{text}"]]


def test_cosines_pass_over_only_counter_examples_that_ranking_would(make_npc, monkeypatch):
    examples = {"input": ["play some music", "put a song on"], "counter_examples": ["play dead", "play some chess"]}
    npc = make_npc({**examples, "patterns": ["play {text}"], "output": "ok"}, {"input": ["roll over"], "output": "ok"})
    requests = ["play dead now", "play some loud music", "now play chess", "play some jazz", "a song, put on", "dead"]
    quick = [npc.rank(request) for request in requests]
    monkeypatch.setattr(Vectors, "nearest_in", lambda *_: 1.0)
    assert [npc.rank(request) for request in requests] == quick
    assert {bool(ranked) for ranked in quick} == {True, False}


def test_a_message_after_a_question_is_matched_only_if_need_be(make_npc, monkeypatch):
    copy = {"patterns": ["copy {path}", "copy"], "slots": {"path": {"ask": "What?"}}, "output": "<||path||>"}
    npc = make_npc(copy, {"input": ["roll over the big hill"], "output": "ok"})
    asked, refused = npc.respond("copy"), npc.respond("roll the dice for a long game")
    assert asked.missing
    assert refused.related
    understand, matched = Mind.understand, []
    monkeypatch.setattr(Mind, "understand", lambda *given: matched.append(given[1].text) or understand(*given))
    assert npc.respond("a.txt", state=asked.state).response == "a.txt"
    assert npc.respond("copy b.txt", state=refused.state).response == "b.txt"
    assert matched == ["copy b.txt"]


@pytest.mark.parametrize("message", ["open src/lib/", "please src/lib/ is to be opened", "open sesame"])
def test_a_turn_takes_as_many_steps_whatever_came_before(make_npc, monkeypatch, message):
    intent = {"patterns": ["open {folder:nested}"], "counter_examples": ["open sesame"], "output": "ok"}
    npc = make_npc(intent, files={"dataset/types.json": {"nested": r"^(\w+/?)+$"}})
    budgets = []
    monkeypatch.setattr("npcforge_core.dialogue.turn.Budget", lambda: budgets.append(Budget()) or budgets[-1])
    assert npc.respond(message) == npc.respond(message)
    assert budgets[0].spent == budgets[1].spent > 0
