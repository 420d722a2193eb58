import itertools

import pytest


@pytest.mark.parametrize(
    ("pattern", "accepted", "refused"),
    [
        ("(open|pull up) [the old] door", ["open door", "Please pull up the old door!"], ["pull door", "door open"]),
        (
            "list file[s] in director(y|ies)",
            ["list file in directories", "list files in directory"],
            ["list in directory"],
        ),
        ("brew (hot & [sweet] & tea)", ["brew tea hot", "brew sweet hot tea"], ["brew sweet tea"]),
        ("<greet> friend", ["good day friend", "hail friend"], ["good friend"]),
        (r"run f\(x\)", ["run f(x)"], ["run f"]),
        ("show {file!}", ["show a.txt", 'show "calendar"'], ["show calendar"]),
        ("tell {word}", ["tell alice"], ["tell me a joke"]),
        ("delete [file] {path}", ["delete file x", "delete x"], ["delete the file"]),
        ("打开[一下]灯", ["打开灯", "打开一下灯"], ["打灯"]),
    ],
)
def test_syntax(make_npc, pattern, accepted, refused):
    rules = {"dataset/rules.json": {"greet": ["hail", "good day"]}}
    npc = make_npc({"patterns": [pattern], "output": "ok"}, files=rules, matchers=["template"])
    assert [npc.respond(message).sure for message in accepted] == [True] * len(accepted)
    assert [npc.respond(message).status for message in refused] == ["rejected"] * len(refused)


@pytest.mark.parametrize("order", list(itertools.permutations(["show {text}", "show {text} usage", "show disk usage"])))
def test_the_most_literal_pattern_wins_in_any_order(make_npc, order):
    npc = make_npc(*({"patterns": [pattern], "output": pattern} for pattern in order))
    replies = [npc.respond(message).response for message in ("show disk usage", "show cpu usage", "show cpu")]
    assert replies == ["show disk usage", "show {text} usage", "show {text}"]


def test_a_value_that_looks_like_its_type_decides(make_npc):
    npc = make_npc(*({"id": kind, "patterns": [f"open {{{kind}}}"], "output": kind} for kind in ("url", "path")))
    assert [npc.respond(f"open {value}").intent for value in ("example.com", "notes.txt")] == ["url", "path"]


def test_a_wildcard_yields_to_a_better_intent(make_npc):
    npc = make_npc(
        {"id": "cat", "patterns": ["show {path}"], "output": "a"},
        {"id": "cal", "input": ["display the calendar"], "output": "b"},
    )
    assert [npc.respond(f"show {word}").intent for word in ("calendar", "Makefile")] == ["cal", "cat"]


def test_an_unexplained_word_costs_confidence_and_sureness(make_npc):
    reply = make_npc({"patterns": ["create [a] file called {path}"], "output": "ok"}).respond(
        "create a shiny file called a.txt"
    )
    assert (reply.status, reply.sure, reply.unexplained) == ("template match", False, ("shiny",))
    assert 0.7 <= reply.confidence < 1


def test_noise_that_a_slot_takes_is_a_value(make_npc):
    npc = make_npc({"input": ["say"], "output": "Say what?"}, {"patterns": ["say {text}"], "output": "<||text||>"})
    assert [npc.respond(message).response for message in ("say thanks", "say damn", "please say")] == [
        "thanks",
        "damn",
        "Say what?",
    ]


def test_text_that_may_have_swallowed_a_qualifier_is_not_sure(make_npc):
    npc = make_npc({"patterns": ["search for {text}"], "output": "ok"})
    assert [npc.respond(f"search for {text}").sure for text in ("cats except in src", '"cats except dogs"')] == [
        False,
        True,
    ]


def test_an_input_fills_its_own_slots(make_npc):
    npc = make_npc({"input": ["wait 5 minutes"], "slots": {"time": "duration"}, "output": "<||time||>"})
    assert [npc.respond(f"wait {time}").response for time in ("5 minutes", "2 hours")] == ["300", "7200"]


def test_a_counter_example_overrules_a_pattern(make_npc):
    npc = make_npc({"patterns": ["play {text}"], "counter_examples": ["play dead"], "output": "ok"})
    assert [npc.respond(message).response == "ok" for message in ("play dead", "please play dead", "play jazz")] == [
        False,
        False,
        True,
    ]


def test_a_pattern_built_to_explode_is_refused_by_step_count(make_npc):
    group = "(" + " & ".join(f"[{{t{n}:text}}]" for n in range(10)) + ")"
    reply = make_npc({"patterns": [f"go {group}"], "output": "ok"}).respond("go " + "word " * 500)
    assert reply.reason == "limit"
    assert "steps" in reply.response


def test_a_template_keeps_text_that_is_another_request(make_npc):
    npc = make_npc(
        {"patterns": ["remind me to {text}"], "output": "<||text||>"},
        {"input": ["unlock the front door"], "output": "Click."},
    )
    assert npc.respond("remind me to unlock the front door").response == "unlock the front door"


def test_a_quoted_value_is_whole_and_politeness_fills_no_optional_slot(make_npc):
    npc = make_npc({"patterns": ["note {path} [{text}]"], "output": "<||if text||>ok<||/if||>"})
    assert npc.respond("note a.txt please").slots == {"path": "a.txt"}
    assert npc.respond('note a.txt "milk" today').slots["text"] == "milk"


def test_a_wildcard_at_the_end_of_a_path_is_not_taken_for_punctuation(make_npc, runs):
    npc = make_npc({"patterns": ["delete {path}"], "tools": runs("rm -r <||path||>")})
    assert npc.respond("delete logs/??").slots == {"path": "logs/??"}
    assert [npc.respond(f"delete {path}").sure for path in ("logs/?", "logs/a.txt?")] == [False, True]


def test_a_counter_example_holds_even_where_its_words_are_a_value(make_npc):
    patterns, contrary = ["wait [for] {time:duration}", "wait {n:integer}"], ["wait a minute", "hang on a second"]
    pause = {"patterns": patterns, "counter_examples": ["wait a second", *contrary], "output": "Waiting."}
    npc = make_npc(pause, {"input": ["hello there", "sit down"], "output": "ok"})
    assert [npc.respond(text).status for text in ("wait 2 hours", "Wait a second!")] == ["template match", "rejected"]
