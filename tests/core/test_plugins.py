import re
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import npcforge_core
from npcforge_core import Answer, Candidate, Conversation, PluginError, ToolCall, hookimpl
from npcforge_core.plugins import Plugins

INTENTS = [
    {"id": "a", "input": ["hello"], "output": "A"},
    {"id": "b", "input": ["bye"], "when": {"x": True}, "output": "B"},
    {"id": "c", "input": ["other"], "output": "C"},
]
SOURCE = """
from types import SimpleNamespace
from npcforge_core import Candidate, hookimpl

@hookimpl
def {hook}():
    return [SimpleNamespace(name="{name}", match=lambda request: [Candidate("{intent}", 1.0)])]
"""


def plugin(hook, **part):
    return SimpleNamespace(**{hook: hookimpl(lambda: [SimpleNamespace(**part)])})


@pytest.fixture
def install(tmp_path, monkeypatch, write_files):
    """Put a distribution on the import path."""
    modules = []

    def install(name, source):
        files = {
            f"plugin_{name}.py": source,
            f"{name}-1.dist-info/METADATA": f"Name: {name}\nVersion: 1\n",
            f"{name}-1.dist-info/entry_points.txt": f"[npcforge]\n{name} = plugin_{name}\n",
        }
        monkeypatch.syspath_prepend(write_files(tmp_path / f"site-{name}", files))
        modules.append(f"plugin_{name}")

    yield install
    for module in modules:
        sys.modules.pop(module, None)


def matcher_source(name, intent="c", hook="register_matchers"):
    return SOURCE.format(name=name, intent=intent, hook=hook)


def test_an_installed_plugin_is_not_even_imported_until_a_config_names_it(install, make_npc):
    install("one", matcher_source("always"))
    assert make_npc(*INTENTS).respond("hello").intent == "a"
    assert "plugin_one" not in sys.modules


@pytest.mark.parametrize(("matchers", "intent"), [(["always", "exact"], "c"), (["exact", "always"], "a")])
def test_the_config_orders_the_matchers(install, make_npc, matchers, intent):
    install("one", matcher_source("always"))
    assert make_npc(*INTENTS, matchers=matchers).respond("hello").intent == intent


def test_a_broken_plugin_is_named_and_leaves_the_others_working(install, make_npc):
    install("crashes", "raise SystemExit('no licence')")
    install("misspelt", matcher_source("x", hook="register_matcher"))
    install("works", matcher_source("always"))
    assert make_npc(*INTENTS, matchers=["always"]).respond("hello").intent == "c"
    assert [
        (each.name, bool(each.error))
        for each in Plugins().all()
        if not each.origin.startswith(("npcforge-", "npc-example"))
    ] == [
        ("builtin", False),
        ("crashes", True),
        ("misspelt", True),
        ("works", False),
    ]
    with pytest.raises(
        PluginError, match=r'npcforge-x\b.*"crashes" failed to load: SystemExit: no licence \(\w+, line 1'
    ):
        make_npc(*INTENTS, matchers=["x"])


def test_a_shared_name_needs_its_plugin_and_a_built_in_cannot_be_taken_over(install, make_npc):
    install("one", matcher_source("same", "a"))
    install("two", matcher_source("same", "c"))
    install("thief", matcher_source("exact", "c"))
    with pytest.raises(PluginError, match='"one:same" or "two:same"'):
        make_npc(*INTENTS, matchers=["same"])
    assert make_npc(*INTENTS, matchers=["exact", "two:same"]).respond("hello").intent == "a"
    assert make_npc(*INTENTS, matchers=["two:same"]).respond("hello").intent == "c"


def test_the_engine_holds_a_matcher_to_conditions_and_the_threshold(make_npc):
    eager = plugin("register_matchers", name="m", match=lambda request: [Candidate("b", 1.0), Candidate("a", 0.5)])
    assert make_npc(*INTENTS, matchers=["m"], plugins=[eager]).respond("x").reason == "unknown"


def test_a_fallback_streams_sees_only_the_unknown_and_is_never_sure(make_npc):
    def answer(escalation):
        escalation.emit("par")
        return Answer(f"after {len(escalation.history)}", [ToolCall("run_in_terminal", {"command": "rm x"})])

    npc = make_npc(*INTENTS, fallbacks=["f"], plugins=[plugin("register_fallbacks", name="f", answer=answer)])
    assert npc.respond("zebra").status == "rejected"
    conversation, parts = Conversation(npc), []
    assert [conversation.say(text).status for text in ("hello", "hello except this", "a" * 10_001)] == [
        "exact match",
        "rejected",
        "rejected",
    ]
    reply = conversation.say("zebra", on_text=parts.append)
    assert (reply.status, reply.response, reply.sure, reply.risk, parts) == (
        "escalated",
        "after 2",
        False,
        "destroy",
        ["par"],
    )
    assert conversation.run(assume_yes=True).status == "not permitted"


def test_a_failing_fallback_is_logged_and_the_rejection_stands(make_npc, caplog):
    npc = make_npc(*INTENTS, fallbacks=["f"], plugins=[plugin("register_fallbacks", name="f", answer=lambda _: 1 / 0)])
    assert Conversation(npc).say("zebra").reason == "unknown"
    assert "ZeroDivisionError" in caplog.text


def test_a_matcher_is_asked_about_packs_only_if_it_reads_them(npc_folder, home, write_files):
    pack = [{"id": "packed", "input": ["zebra facts"], "output": "Stripes."}]
    write_files(home / "overlays/bot/packs", {"animals/dataset_main.json": pack})

    def asked_about(**attributes):
        seen = []
        spy = plugin(
            "register_matchers", name="m", match=lambda request: seen.extend(request.intents) or [], **attributes
        )
        npc = npcforge_core.load(npc_folder(*INTENTS, matchers=["m", "exact"]), plugins=[spy])
        assert npc.respond("zebra facts").response == "Stripes."
        return len(set(seen))

    assert (asked_about(), asked_about(reads_packs=True)) == (3, 4)


def test_a_proposal_is_examined_by_its_id(make_npc):
    def match(request):
        return [request.examine("order", 0.9)] if request.allows("order") else []

    order = {"id": "order", "patterns": ["order {n:integer} teas"], "output": "<||n||>"}
    npc = make_npc(order, matchers=["m"], plugins=[plugin("register_matchers", name="m", match=match)])
    assert npc.respond("order 3 teas").slots == {"n": "3"}


def test_the_public_names_exist_and_are_in_the_docs():
    docs = Path(__file__).parents[2] / "docs"
    words = set(re.findall(r"\w+", (docs / "python.md").read_text() + (docs / "plugins.md").read_text()))
    assert all(hasattr(npcforge_core, name) for name in npcforge_core.__all__)
    assert set(npcforge_core.__all__) - words == set()
