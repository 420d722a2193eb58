import pytest


@pytest.mark.parametrize(
    ("kind", "typed", "value"),
    [
        ("number", "-3.5", "-3.5"),
        ("number", "1,200", "1200"),
        ("integer", "#1042", "1042"),
        ("number", "two hundred and forty-one", "241"),
        ("number", "three thousand twelve", "3012"),
        ("number", "many", None),
        ("number", "minus five", "-5"),
        ("number", "1.5 million", "1500000"),
        ("number", "50%", "50"),
        ("number", "21,5", "21.5"),
        ("duration", "half an hour", "1800"),
        ("duration", "two and a half minutes", "150"),
        ("duration", "an hour and a half", "5400"),
        ("duration", "1h30m", "5400"),
        ("duration", "a quarter of an hour", None),
        ("path", "报告.txt", "报告.txt"),
        ("integer", "2.5", None),
        ("port", "8080", "8080"),
        ("port", "70000", None),
        ("size", "1.5 KB", "1536"),
        ("size", "10mb", "10485760"),
        ("size", "10", None),
        ("duration", "a week", "604800"),
        ("duration", "1 hour and 30 minutes", "5400"),
        ("duration", "250ms", "0.25"),
        ("path", "~/My.Docs/Main.c?", "~/My.Docs/Main.c"),
        ("path", "'a b'", "a b"),
        ("path", "https://a.io/b", None),
        ("path", "please", None),
        ("glob", "*.py", "*.py"),
        ("url", "https://a.io/B?c=d", "https://a.io/B?c=d"),
        ("url", "Example.com", "Example.com"),
        ("url", "banana", None),
        ("host", "db-1", "db-1"),
        ("host", "-oProxyCommand", None),
        ("ip", "10.0.0.1", "10.0.0.1"),
        ("ip", "fe80::1", "fe80::1"),
        ("ip", "999.0.0.1", None),
        ("email", "A.b+c@d.org.", "A.b+c@d.org"),
        ("letter", "Q", "Q"),
        ("word", "feature/login", "feature/login"),
        ("quoted", "plain", None),
        ("text", "the End, of IT.", "the End, of IT."),
        ("text", "what now?", "what now"),
        ("text", "damn it, please", "damn it"),
        ("text", "f(x) (roughly)", "f(x) (roughly)"),
        ("text", '""', ""),
    ],
)
def test_built_in_types(make_npc, kind, typed, value):
    npc = make_npc({"patterns": [f"take {{x:{kind}}}"], "output": "<||x||>"})
    assert npc.respond(f"take {typed}").slots.get("x") == value


def test_an_authors_types(make_npc):
    types = {"<||order||>": r"^ord-\d+$", "colour": ["Dark Red", "blue"], "lang": {"js|javascript": "*.js"}}
    npc = make_npc({"patterns": ["take {order} {colour} {lang}"], "output": "ok"}, files={"dataset/types.json": types})
    assert npc.respond("take ORD-7 dark red js").slots == {"order": "ORD-7", "colour": "Dark Red", "lang": "*.js"}


@pytest.mark.parametrize(
    ("tag", "typed", "text"),
    [("size:short", "1.5 GB", "1536M"), ("size:short", "100 bytes", "1k"), ("duration:days", "36 hours", "2")],
)
def test_formats_round_up(make_npc, tag, typed, text):
    npc = make_npc({"patterns": [f"take {{{tag.partition(':')[0]}}}"], "output": f"<||{tag}||>"})
    assert npc.respond(f"take {typed}").response == text


@pytest.mark.parametrize(("lang", "typed"), [("zh", "二十一"), ("fr", "vingt et un"), ("en", "twenty one")])
def test_number_words_follow_the_language(make_npc, lang, typed):
    assert (
        make_npc({"patterns": ["take {number}"], "output": "<||number||>"}, lang=lang).respond(f"take {typed}").response
        == "21"
    )


def test_a_list_takes_plurals_and_a_selective_regex_its_own_words(make_npc):
    types = {"item": ["potion"], "weapon": "sword|axe"}
    npc = make_npc({"patterns": ["buy ({item}|{weapon})"], "output": "ok"}, files={"dataset/types.json": types})
    assert [npc.respond(f"buy {words}").slots for words in ("potions", "an axe")] == [
        {"item": "potion"},
        {"weapon": "axe"},
    ]
