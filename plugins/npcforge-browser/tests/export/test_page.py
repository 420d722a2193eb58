"""The exported page, opened from a file."""

import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

HOST = """
window.log = [];
window.answer = (call) => (call.name === "look" ? { sky: "grey" } : `did ${call.name}`);
npcforge.connect({
  tools: (call) => (log.push(call.name), answer(call)),
  onStart: () => npcforge.set({ gold: 10 }),
  onReply: (reply, variables) => (window.last = [reply.intent, variables]),
});
"""
OUTER = """<!doctype html><link rel="icon" href="data:,">
<iframe src="inn.html" sandbox="allow-scripts allow-forms" width="600" height="600"></iframe>
<iframe srcdoc="."></iframe>
<script>
window.log = [];
window.post = (message) => frames[0].postMessage({ npcforge: 1, ...message }, "*");
addEventListener("message", ({ source, data }) => {
  if (source !== frames[0]) return;
  log.push(data);
  if (data.type === "ready") post({ type: "connect", tools: true });
  if (data.type === "start") post({ type: "set", variables: { gold: 10 } });
});
</script>
"""


@pytest.fixture
def open_page(export, visit):
    """Export an NPC and open it. The test fails if the page asks for anything but itself."""
    requests = []

    def start(npc, script="", **options):
        Path("host.js").write_text(script)
        export(npc, "--html", "page.html", *["--script", "host.js"] * bool(script))
        guest = visit("about:blank", **options)
        url = Path("page.html").absolute().as_uri()
        guest.page.on("request", lambda request: request.url == url or requests.append(request.url))
        guest.page.goto(url)
        return guest

    yield start
    assert requests == []


def test_it_chats_and_a_reload_keeps_the_state_until_a_new_conversation(open_page, inn):
    guest = open_page(inn)
    guest.button("hello").click()
    expect(guest.replies.locator("strong")).to_have_text("the Heron")
    expect(guest.say("another ale")).to_contain_text("Ale 1.")
    guest.page.reload()
    expect(guest.replies).to_have_count(2)
    expect(guest.say("another ale")).to_contain_text("Ale 2.")
    guest.button("New conversation").click()
    guest.page.reload()
    expect(guest.say("another ale")).to_contain_text("Ale 1.")
    expect(guest.replies).to_have_count(1)


def test_a_damaged_state_starts_afresh(open_page, inn):
    guest = open_page(inn)
    guest.say("another ale")
    guest.page.evaluate("""Object.keys(sessionStorage).filter((key) => key.includes("state")).forEach((key) =>
        sessionStorage[key] = sessionStorage[key].replace('"version":1', '"version":99'))""")
    guest.page.reload()
    expect(guest.say("another ale")).to_contain_text("Ale 1.")


def test_with_no_host_calls_are_proposals(open_page, inn):
    guest = open_page(inn)
    for message in ("play reels", "rent a bed"):
        expect(guest.say(message).locator(".proposal")).to_contain_text("Not run")
    expect(guest.button("Run")).to_have_count(0)
    assert not re.search("server|gateway", guest.page.locator("body").inner_html(), re.IGNORECASE)


def test_the_policy_forbids_the_network(open_page, inn, live_server):
    guest = open_page(inn)
    attempt = """(url) => new Promise((resolve) => {
        addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
        fetch(url, { mode: "no-cors" }).then(() => resolve("fetched"), () => {});
    })"""
    assert guest.page.evaluate(attempt, f"{live_server()}/health") == "connect-src"
    guest.faults[:] = [fault for fault in guest.faults if "Content Security Policy" not in fault]


def test_markup_in_names_texts_and_the_hosts_script_stays_text(open_page, install):
    markup = "<!-- <script> </SCRIPT ></script><b id=x>{{ 1 }}é\U0001f600"
    install("odd", {"input": [markup], "output": markup}, name=markup, gateway={"starters": [markup]})
    guest = open_page("odd", f"// {markup}\r\nwindow.kept = [`{markup}`, /(?<!--)x/u.test('-x')];")
    guest.button(markup).click()
    expect(guest.replies.locator(".prose")).to_have_text(markup)
    expect(guest.page.locator("h1")).to_have_text(markup)
    assert guest.page.evaluate("kept") == [markup, True]


def test_a_host_runs_sure_tools_and_sets_variables(open_page, inn):
    guest = open_page(inn, HOST)
    expect(guest.say("play reels").locator(".result")).to_have_text(re.compile(r"^playRanDonedid play$"))
    expect(guest.say("how is the weather")).to_contain_text("It is grey.")
    guest.page.evaluate("answer = () => npcforge.set({ gold: 4 })")
    guest.say("play jigs")
    assert guest.page.evaluate("last") == ["song", {"gold": 4}]
    guest.page.reload()
    expect(guest.say("my purse")).to_contain_text("4 gold.")
    guest.button("New conversation").click()
    expect(guest.say("my purse")).to_contain_text("10 gold.")

    guest.page.evaluate("() => { answer = () => { throw new Error('No fiddle.') } }")
    expect(guest.say("play reels").locator(".failed")).to_contain_text("No fiddle.")
    expect(guest.say("how is the weather")).to_contain_text("The shutters are stuck.")


@pytest.mark.parametrize("then", ["Skip", "talking on", "New conversation", "a reload", "talking on after a reload"])
def test_nothing_but_run_is_a_yes(open_page, inn, then):
    guest = open_page(inn, HOST)
    expect(guest.say("rent a bed")).to_contain_text("Waiting for you")
    if then.endswith("a reload"):
        guest.page.reload()
    if then == "a reload":
        guest.button("Edit").click()
    elif not then.startswith("talking on"):
        guest.button(then).click()
    guest.send("my room")
    expect(guest.replies.last).to_contain_text("You have none.")
    assert guest.page.evaluate("log") == []

    guest.say("rent a bed")
    guest.button("Run").click()
    expect(guest.replies.last).to_contain_text("did charge")
    expect(guest.say("my room")).to_contain_text("Upstairs.")
    assert guest.page.evaluate("log") == ["charge"]


@pytest.fixture
def web_folder():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=Path.cwd())) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("is_served", [False, True])
def test_the_page_around_a_frame_is_its_host_and_no_other_window_is(export, inn, visit, web_folder, is_served):
    export(inn, "--html", "inn.html")
    Path("outer.html").write_text(OUTER)
    page = visit(f"{web_folder if is_served else Path.cwd().as_uri()}/outer.html").page
    inner, sibling = page.frames[1:]

    def say(text):
        inner.get_by_role("textbox").fill(text)
        inner.get_by_role("textbox").press("Enter")

    def heard(kind):
        return page.wait_for_function("(kind) => log.findLast((each) => each.type === kind)", arg=kind).json_value()

    heard("start")
    say("play reels")
    call = heard("call")
    assert call["call"] == {"name": "play", "arguments": {"tune": "reels"}}
    for message in ({"type": "set", "variables": {"gold": 99}}, {"type": "result", "id": call["id"], "result": "No."}):
        sibling.evaluate("(message) => parent.frames[0].postMessage({ npcforge: 1, ...message }, '*')", message)
    page.evaluate("(id) => post({ type: 'result', id, result: 'La la.', error: null })", call["id"])
    expect(inner.locator(".result")).to_contain_text("La la.")
    assert heard("reply")["variables"] == {"gold": 10}

    page.evaluate("log = []")
    say("play jigs")
    page.evaluate("(id) => post({ type: 'result', id, error: 'No fiddle.' })", heard("call")["id"])
    expect(inner.locator(".failed")).to_contain_text("No fiddle.")


def test_a_parent_that_only_listens_leaves_the_tools_to_the_script(export, inn, visit):
    Path("host.js").write_text(HOST)
    export(inn, "--html", "inn.html", "--script", "host.js")
    Path("outer.html").write_text(OUTER.replace("tools: true", "tools: false"))
    page = visit(Path("outer.html").absolute().as_uri()).page
    page.wait_for_function("log.some((each) => each.type === 'start')")
    inner = page.frames[1]
    inner.get_by_role("textbox").fill("play reels")
    inner.get_by_role("textbox").press("Enter")
    expect(inner.locator(".result")).to_contain_text("did play")
    page.wait_for_function("log.some((each) => each.type === 'reply')")
    assert inner.evaluate("last[0]") == "song"
