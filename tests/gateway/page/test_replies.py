"""What the chat page makes of a reply: tools, results, Markdown, and text that tries to be markup."""

import threading
from types import SimpleNamespace

from playwright.sync_api import expect

from npcforge_core import Answer, ToolCall, hookimpl

HOSTILE = "<img src=x onerror=alert(1)></textarea><script>alert(2)</script>\"'&lt;{{7*7}}"
CLIPBOARD = {"permissions": ["clipboard-read", "clipboard-write"]}


def roll(sides: int) -> str:
    if not sides:
        raise ValueError("no such die")
    return f"You rolled {sides}.\n"


def plugin(tools=(), fallbacks=()):
    return SimpleNamespace(
        __name__="test_plugin",
        register_tools=hookimpl(lambda: list(tools)),
        register_fallbacks=hookimpl(lambda: list(fallbacks)),
    )


def test_a_command_is_shown_with_its_risk_and_copied_exactly(meet, runs):
    command = "rm -r -- *.tmp `pwd`/**/a_b_ \u202e\x1b# old\necho  done"
    visitor = meet({"input": ["tidy"], "description": "Tidy up.", "tools": runs(command)}, browsing=CLIPBOARD)
    reply = visitor.say("tidy")
    expect(reply.locator(".prose")).to_have_text("Tidy up.")
    expect(reply.locator(".heading > *")).to_have_text(["Command", "Not run", "Cannot be undone"])
    assert reply.locator("pre").inner_text() == command.replace("\u202e\x1b", r"\u202e\x1b")
    visitor.button("Copy the command").click()
    expect(visitor.page.get_by_role("status")).to_have_text("Copied.")
    assert visitor.page.evaluate("navigator.clipboard.readText()") == command


def test_every_shape_of_tool_is_shown(meet):
    tools = [
        "ls -l",
        {"arguments": {"command": "pwd", "explanation": "Say where.", "goal": "Where", "mode": "sync"}},
        {"name": "write_file", "arguments": {"file_path": "a.py", "file_content": "if a:\n  b", "unique": True}},
        {"id": "1", "type": "function", "function": {"name": "Search", "arguments": '{"terms": ["anvil"]}'}},
        {"name": "Loose", "arguments": "not JSON"},
        {"name": "Bare"},
    ]
    calls = meet({"input": ["go"], "tools": tools}).say("go").locator(".call")
    assert [" ".join(text.split()) for text in calls.all_inner_texts()] == [
        "ls -l",
        "pwd Say where.",
        "write_file file_path a.py file_content if a: b unique true",
        'Search terms [ "anvil" ]',
        "Loose arguments not JSON",
        "Bare",
    ]


def test_what_the_server_ran_and_what_a_fallback_proposes(meet):
    guess = SimpleNamespace(name="guess", answer=lambda _: Answer("Try this.", [ToolCall("roll", {"sides": 2})]))
    visitor = meet(
        {
            "patterns": ["roll {integer}"],
            "permission": "yolo",
            "tools": [{"name": "roll", "arguments": {"sides": "<||integer||>"}}],
        },
        plugins=[plugin([roll], [guess])],
        tools=["roll"],
        fallbacks=["guess"],
        gateway={"tools": ["roll"]},
    )
    parts = ".heading > *, pre"
    expect(visitor.say("roll 6").locator(parts)).to_have_text(["roll", "Ran on the server", "Done", "You rolled 6."])
    expect(visitor.say("roll 0").locator(parts)).to_contain_text(["Failed with status 1", "no such die"])
    reply = visitor.say("zzz")
    expect(reply.locator(parts)).to_have_text(["Tool call", "Not run", "Makes changes", "2"])
    expect(reply.locator(".grade")).to_have_text("not sure escalated")


def test_hostile_text_stays_text_in_every_field(meet):
    visitor = meet(
        {"input": ["hello"], "output": "Hi."}, npc_name=HOSTILE, lang=HOSTILE, gateway={"starters": [HOSTILE]}
    )
    page, markup = visitor.page, "main img, body script, [onerror]"
    texts = ["response", "thinking", "status", "intent", "emoji"]
    reply = dict.fromkeys(texts, HOSTILE) | {
        "confidence": 1,
        "missing": [HOSTILE],
        "unexplained": [HOSTILE],
        "tools": [[{"name": HOSTILE, "arguments": {"command": HOSTILE, HOSTILE: HOSTILE}}]],
        "results": [{"name": HOSTILE, "output": HOSTILE, "exit_code": 0}],
        "related": [{"input": [HOSTILE], "description": f"{HOSTILE}."}],
    }
    expect(page).to_have_title(f"{HOSTILE} · NPC-Forge")
    page.route("**/api/chat/bot", lambda route: route.fulfill(json=reply), times=1)
    visitor.button(HOSTILE).click()
    expect(visitor.said).to_have_text(HOSTILE)
    assert visitor.replies.text_content().count(HOSTILE) == 16

    page.route("**/api/chat/bot", lambda route: route.fulfill(json={"error": HOSTILE}), times=1)
    visitor.send("again")
    expect(page.locator(".failure")).to_contain_text(HOSTILE)
    page.reload()
    assert visitor.replies.text_content().count(HOSTILE) == 16
    assert page.locator(markup).count() == 0


def test_markdown(meet):
    def link(address, label):
        return f'<a href="{address}" title="{address}" target="_blank" rel="noopener noreferrer">{label}</a>'

    wiki = "https://a.test/Forge_(tool)"
    rendered = {
        "Use **low `heat`**, ``a ` b``": "<p>Use <strong>low <code>heat</code></strong>, <code>a ` b</code></p>",
        "a\nb\r\n\r\n## c": "<p>a\nb</p><h2>c</h2>",
        "Do:\n- a\n  * b\n- c": "<p>Do:</p><ul><li>a<ul><li>b</li></ul></li><li>c</li></ul>",
        "- a\n3. b": '<ul><li>a</li></ul><ol><li value="3">b</li></ol>',
        f"[this]({wiki}) (or {wiki}).": f"<p>{link(wiki, 'this')} (or {link(wiki, wiki)}).</p>",
        "`https://a.test/**b**`": "<p><code>https://a.test/**b**</code></p>",
    }
    untouched = [
        "rm *.py *.pyc **/*.js src/**/a/** __init__.py a_b_c C:\\*\\_",
        "f(*args, **kwargs) and g(**more), 2**3**4, a ** b ** c, ls **.py **",
        "* 5 * * * backup",
        "# a comment\n$ echo `date`\n    echo `date`",
        "-rf --all, a ` alone",
        "[a](javascript:alert(1)) [b](data:text/html,x) [c](//a.test)",
    ]
    cases = rendered | {text: f"<p>{text}</p>" for text in untouched}
    fences = "Run:\n```sh\n- a `b` **c**\n\n  d\n```\nThen:\n```\nnever closed"
    visitor = meet(*({"input": [f"case {n}"], "output": text} for n, text in enumerate([*cases, fences])))
    for number, expected in enumerate(cases.values()):
        html = visitor.say(f"case {number}").locator(".prose").inner_html()
        assert html.replace(' dir="auto"', "").replace(' translate="no"', "") == expected
    blocks = visitor.say(f"case {len(cases)}").locator(".prose > p, pre").all_inner_texts()
    assert blocks == ["Run:", "- a `b` **c**\n\n  d", "Then:", "never closed"]


def test_what_the_user_wrote_is_never_markdown(meet):
    value = "**a** `b` [c](https://a.test)"
    visitor = meet(
        {"patterns": ["note {text}"], "set": {"note": "<||text||>"}, "output": "**Noted:** <||text||>"},
        {"input": ["recall"], "output": "**Noted:** <||note||>"},
    )
    for message in (f'note "{value}"', "recall"):
        assert visitor.say(message).locator(".prose p").inner_html() == f"<strong>Noted:</strong> {value}"


def test_a_models_answer_grows_as_it_is_written(meet, model_server):
    seen = threading.Event()
    model_server.replies[:] = [(200, [model_server.chunk("<b>One"), seen.wait, *model_server.stream(" two")])]
    visitor = meet({"input": ["hello"], "output": "Hello."}, llm=model_server.config)
    visitor.send("zebra")
    expect(visitor.page.locator(".draft")).to_have_text("<b>One")
    seen.set()
    expect(visitor.replies.locator(".prose")).to_have_text("<b>One two")
    expect(visitor.replies.locator(".grade")).to_have_text("not sure escalated")
    expect(visitor.page.locator(".draft")).to_have_count(0)


def test_a_team_shows_who_spoke(meet, install):
    install("cook", {"input": ["lunch"], "output": "Soup."}, name="Ada")
    visitor = meet({"input": ["hello"], "output": "Hello."}, routers=["team"], team={"members": ["cook"]})
    expect(visitor.say("lunch").locator(".speaker")).to_have_text("Ada")
    expect(visitor.say("hello").locator(".speaker")).to_have_count(0)
