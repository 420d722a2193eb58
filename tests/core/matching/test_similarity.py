import pytest

INPUTS = {
    "hello": ["hello"],
    "help": ["help"],
    "list": ["list files"],
    "copy": ["copy a list"],
    "time": ["what time is it"],
    "on": ["turn on the kitchen light"],
    "lock": ["lock the front door"],
    "late": ["my card is late", "where is my new card"],
    "broken": ["my card is broken", "the card stopped working"],
}


@pytest.fixture
def npc(make_npc):
    return make_npc(*({"id": name, "input": inputs, "output": name} for name, inputs in INPUTS.items()))


@pytest.mark.parametrize(
    ("message", "intent"),
    [
        ("helo", "hello"),
        ("list flies", "list"),
        ("files list", "list"),
        ("enumerate the documents", "list"),
        ("would you mind listing the damn files for me", "list"),
        ("kitchen light on", "on"),
        ("My card is late! What do I do?", "late"),
        ("Hi,\nmy card is late\nthanks", "late"),
        ("my card doesn't work", "broken"),
    ],
)
def test_paraphrases(npc, message, intent):
    reply = npc.respond(message)
    assert (reply.intent, reply.status in ("probabilistic match", "exact match")) == (intent, True)


@pytest.mark.parametrize(
    "message", ["what does copy on write mean", "tell me about the time of the romans", "zebra", "🙂", "?", ""]
)
def test_out_of_scope(npc, message):
    assert npc.respond(message).reason == "unknown"


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("don't lock the front door", "don't"),
        ("please do not list files", "do not"),
        ("list files except .git", "except .git"),
        ("turn off the kitchen light", "off"),
        ("unlock the front door", "unlock"),
    ],
)
def test_what_is_not_accounted_for_blocks_and_is_named(npc, message, words):
    reply = npc.respond(message)
    assert (reply.reason, reply.unexplained) == ("blocked", (words,))
    assert words in reply.response


def test_an_intent_can_be_about_a_negation(make_npc):
    npc = make_npc(
        {"id": "stop", "input": ["don't send me emails"], "output": "a"}, {"input": ["send me the menu"], "output": "b"}
    )
    assert npc.respond("don't send any emails").intent == "stop"


def test_rank_has_no_threshold_and_is_ordered(npc):
    ranked = npc.rank("a list of card tricks", limit=3)
    assert len(ranked) == 3
    assert [each.confidence for each in ranked] == sorted((each.confidence for each in ranked), reverse=True)
    assert ranked[0].confidence < npc.config.threshold


def test_an_authors_synonyms_earn_their_configured_credit(make_npc):
    def confidence(credit):
        files = {"dataset/vocabulary/templates.json": {"<||vocab_sword||>": ["sword", "blade"]}}
        npc = make_npc({"input": ["sharpen my sword"], "output": "a"}, files=files, synonym_contribution=credit)
        return npc.rank("sharpen my blade")[0].confidence

    assert confidence(0) < 0.7 < confidence(0.5) < confidence(0.95)


def test_a_counter_example_keeps_its_kind_out(make_npc):
    intent = {"input": ["what is my ip address"], "output": "ok"}
    assert make_npc(intent).respond("what is my public ip address").response == "ok"
    guarded = make_npc(intent | {"counter_examples": ["show my public ip address"]})
    assert [guarded.respond(text).response == "ok" for text in ("my public ip address", "my ip address")] == [
        False,
        True,
    ]


def test_a_follow_up_is_tried_first_and_only_while_open(make_npc, talk):
    follow_up = {"id": "inner", "input": ["tell me more about dragons"], "output": "a"}
    npc = make_npc(
        {"input": ["story"], "output": "b", "context": [follow_up]},
        {"id": "outer", "input": ["more about dragons"], "output": "c"},
    )
    assert talk(npc, "story", "about dragons tell more").intent == "inner"
    assert talk(npc, "about dragons tell more").intent == "outer"


@pytest.mark.parametrize(
    ("lang", "inputs", "message"),
    [
        ("de-DE", ["Zeige die Rechnungen", "Öffne das Fenster"], "bitte RECHNUNG zeigen"),
        ("fr", ["où est ma commande", "éteins la lumière"], "ou sont mes commandes"),
        ("ru", ["покажи мои заказы", "открой окно"], "покажи заказ"),
        ("zh-CN", ["今天天气怎么样", "播放音乐"], "请问天气怎么样？"),
        ("ja", ["今日の天気を教えて", "音楽をかけて"], "天気を教えてください"),
    ],
)
def test_languages(make_npc, lang, inputs, message):
    npc = make_npc(*({"input": [text], "output": text} for text in inputs), lang=lang)
    assert npc.respond(message).response == inputs[0]


@pytest.fixture
def admin(make_npc, runs):
    return make_npc(
        {
            "patterns": [
                "change the (owner|ownership) of {path} to {user:word}",
                "make {user:word} the owner of {path}",
                "give {user:word} ownership of {path}",
            ],
            "tools": runs("chown <||user||> <||path||>"),
        },
        {
            "patterns": ["copy [the] [file] {source:path} to {target:path}"],
            "tools": runs("cp <||source||> <||target||>"),
        },
        {"patterns": ["(delete|remove) [the] [file] {path}"], "tools": runs("rm <||path||>")},
        {"patterns": ["switch to [the] branch {branch:word}"], "tools": runs("git switch <||branch||>")},
        {"input": ["list files"], "tools": runs("ls")},
    )


@pytest.mark.parametrize(
    ("message", "command"),
    [
        ("give www-data the ownership over /srv/site", "chown www-data /srv/site"),
        ("/srv/site should change its owner to Bob", "chown Bob /srv/site"),
        ("into backup/ copy a.txt", "cp a.txt backup/"),
        ("copy to b.txt from a.txt", "cp a.txt b.txt"),
        ("branch hotfix is what I want to switch to", "git switch hotfix"),
    ],
)
def test_a_paraphrase_fills_slots_in_their_roles(admin, message, command):
    assert admin.respond(message).command == command


@pytest.mark.parametrize(
    "message",
    [
        "delete a.txt b.txt",
        "list files /etc",
        "delte a.txt",
        "remove the file a.txt tomorrow",
        "list files that aren't hidden",
        "never delete a.txt",
    ],
)
def test_a_command_is_not_proposed_around_what_is_not_understood(admin, message):
    reply = admin.respond(message)
    assert (reply.status, reply.command) == ("rejected", None)


@pytest.mark.parametrize(
    "message",
    [
        "is a.txt deleted",
        "I deleted a.txt",
        "did you copy a.txt to b.txt",
        "list files and water the plants",
        "a.txt",
        "flurble",
    ],
)
def test_a_question_a_report_half_a_request_or_a_mere_value_proposes_nothing(admin, message):
    assert admin.respond(message).command is None


@pytest.mark.parametrize("message", ["a.txt remove", "copy a.txt to b.txt overnight", "how do I copy a.txt to b.txt"])
def test_resemblance_is_not_sure_of_destroying_or_of_what_it_ignores(admin, message):
    reply = admin.respond(message)
    assert (bool(reply.command), reply.sure) == (True, False)


def test_a_direction_that_a_pattern_passes_over_still_decides_the_role(admin):
    reply = admin.respond("copy to b.txt")
    assert (reply.slots, reply.missing) == ({"target": "b.txt"}, ["source"])


def test_an_example_without_its_negation_is_not_that_example(make_npc):
    npc = make_npc({"input": ["check that a number is not prime"], "output": "ok"})
    assert [npc.respond(f"check a number is {end}").reason for end in ("prime", "not prime")] == ["unknown", None]


def test_a_remark_beside_a_question_is_passed_over_but_never_sure(npc, admin):
    reply = npc.respond("Where is my new card? It has been two weeks. I am furious.")
    assert (reply.intent, reply.sure, len(reply.unexplained)) == ("late", False, 2)
    assert admin.respond("List files. It has been two weeks since the outage.").sure is False


def test_inputs_that_differ_only_in_a_symbol_or_an_options_case_stay_apart(make_npc):
    inputs = [
        "what does $? mean",
        "what does $! mean",
        "what does ls -r do",
        "what does ls -R do",
        "what does ; do",
        "what does ? do",
    ]
    npc = make_npc(*({"input": [text], "output": text} for text in inputs))
    assert [npc.respond(text).response for text in inputs] == inputs
