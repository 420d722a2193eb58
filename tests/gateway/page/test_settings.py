"""The pages in other settings: themes, a phone, a voice, an API key, a proxy and plain http."""

import re
import threading

import pytest
from playwright.sync_api import expect
from werkzeug.exceptions import NotFound
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.serving import make_server

from npcforge_gateway import Settings, create_app

HELLO = {"input": ["hello"], "output": "Hi."}
PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
RECORDED_VOICE = "window.spoken = []; speechSynthesis.speak = (each) => spoken.push([each.text, each.lang])"
COLOUR = """(name) => {
  document.body.style.outlineColor = `var(--${name})`;
  return getComputedStyle(document.body).outlineColor;
}"""


@pytest.fixture(autouse=True)
def only_folders(monkeypatch):
    """The index loads every NPC, and termy is slow to build."""
    monkeypatch.setattr("npcforge_core.registry.entry_points", lambda group: [])


def luminance(page, name):
    channels = [int(each) / 255 for each in re.findall(r"\d+", page.evaluate(COLOUR, name))]
    red, green, blue = (each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def test_the_theme_follows_the_system_until_another_is_chosen(meet):
    visitor = meet(HELLO, browsing={"color_scheme": "dark"})
    page, toggle = visitor.page, visitor.button("Dark theme")

    def check(is_dark):
        expect(toggle).to_have_attribute("aria-pressed", str(is_dark).lower())
        assert (luminance(page, "page") < 0.1) == is_dark
        grounds = [luminance(page, name) + 0.05 for name in ("page", "raised", "sunken")]
        for ink in ("text", "muted", "accent", "good", "caution", "danger"):
            own = luminance(page, ink) + 0.05
            assert min(max(own / ground, ground / own) for ground in grounds) >= 4.5, ink

    check(is_dark=True)
    toggle.click()
    page.reload()
    check(is_dark=False)
    toggle.click()
    expect(toggle).to_have_attribute("aria-pressed", "true")
    page.emulate_media(color_scheme="light")
    expect(toggle).to_have_attribute("aria-pressed", "false")


def test_nothing_overflows_a_phone(meet, runs):
    word = "x" * 200
    tools = [*runs(f"rm {word}"), {"name": word, "arguments": {word: word[:70]}}]
    output = f"{word} `{word}`\n- https://a.test/{word}\n```\n{word}\n```"
    intent = {"id": word, "input": [f"go {word}"], "output": output, "thinking": word, "tools": tools}
    visitor = meet(intent, npc_name=word, tts=True, gateway={"starters": [f"go {word}"]}, browsing=PHONE)
    page = visitor.page

    def check():
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        too_wide = "(nodes) => nodes.filter((node) => node.getBoundingClientRect().right > 360).map((n) => n.outerHTML)"
        assert page.locator("body *:not(.sample pre *)").evaluate_all(too_wide) == []

    check()
    visitor.button(f"go {word}").tap()
    expect(visitor.replies).to_have_count(1)
    check()
    expect(visitor.said).to_be_in_viewport()  # a long reply is shown from its start
    expect(visitor.box).to_be_in_viewport(ratio=1)
    expect(visitor.box).not_to_be_focused()
    page.get_by_role("link", name="All NPCs").tap()
    expect(visitor.button("Copy the base URL")).to_be_attached()
    check()


def test_a_voice_reads_the_prose_until_it_is_switched_off(meet):
    intent = {"input": ["salut"], "output": "**Bonjour.**\n```\nls\n```"}
    visitor = meet(intent, tts=True, lang="fr-FR", browsing={"script": RECORDED_VOICE})
    visitor.say("salut")
    assert visitor.page.evaluate("spoken") == [["Bonjour.", "fr-FR"]]
    visitor.button("Read replies aloud").click()
    visitor.page.reload()
    visitor.say("salut")
    assert visitor.page.evaluate("spoken") == []


def test_a_speech_program_is_not_a_browser_voice(meet):
    visitor = meet(HELLO, tts="espeak-ng", browsing={"script": RECORDED_VOICE})
    visitor.say("hello")
    expect(visitor.button("Read replies aloud")).to_be_hidden()
    assert visitor.page.evaluate("spoken") == []


@pytest.mark.parametrize("is_in_address", [False, True], ids=["typed", "in the address"])
def test_the_api_key_is_the_password(install, live_server, visit, is_in_address):
    install("bot", HELLO)
    url = f"{live_server(api_key='sesame')}/bot/chat/"
    if is_in_address:
        visitor = visit(url.replace("//", "//me:sesame@"))
    else:
        visitor = visit(url, http_credentials={"username": "me", "password": "sesame"})
    assert visitor.faults == []
    expect(visitor.say("hello")).to_contain_text("Hi.")
    visitor.page.get_by_role("link", name="All NPCs").click()
    expect(visitor.button("Copy the base URL")).to_be_visible()
    expect(visitor.page.locator(".sample")).to_contain_text("Bearer $NPCFORGE_API_KEY")
    assert "sesame" not in visitor.page.content()


def test_behind_a_proxy_with_a_path_prefix_on_plain_http(install, visit, runs):
    install("bot", {"input": ["where"], "tools": runs("pwd")}, npc_name="name <img src=x>")
    app = create_app(Settings(allowed_hosts=["gateway.test"]))
    # As a proxy does, it strips the prefix and does not tell the gateway.
    proxy = DispatcherMiddleware(NotFound(), {"/a/b": lambda environ, start: app(environ | {"SCRIPT_NAME": ""}, start)})
    server = make_server("127.0.0.1", 0, proxy, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    try:
        visitor = visit(root := f"http://gateway.test:{server.port}/a/b/")
        assert visitor.page.evaluate("isSecureContext") is False
        expect(visitor.page.locator(".settings pre")).to_have_text(f"{root}v1")
        visitor.page.get_by_role("link", name="name <img src=x>").click()
        expect(visitor.box).to_be_focused()
        visitor.say("where")
        visitor.button("Copy the command").click()
        expect(visitor.page.get_by_role("status")).to_have_text("Copied.")
        visitor.box.press("ControlOrMeta+v")
        expect(visitor.box).to_have_value("pwd")
    finally:
        server.shutdown()
        server.server_close()


def test_grades_can_be_hidden_from_customers(meet):
    visitor = meet(HELLO, gateway={"grades": False})
    visitor.say("hello")
    expect(visitor.page.locator(".prose")).to_have_text("Hi.")
    expect(visitor.page.locator(".grade")).to_be_hidden()


def test_a_customer_hears_a_workflow_and_not_its_steps(meet, shop):
    step = {"name": "look_up", "arguments": {"order": "1"}, "as": "order"}
    intent = {"input": ["where is my parcel today"], "tools": [step], "output": "<||order||>.", "permission": "yolo"}
    gateway = {"tools": ["look_up"], "grades": False}
    visitor = meet(intent, plugins=[shop], tools=["look_up"], gateway=gateway, threshold=0.3, sure_threshold=1)
    visitor.say("where is my parcel today")
    visitor.say("parcel today")
    expect(visitor.page.locator(".prose")).to_contain_text(["Order 1 is late.", "I am not sure"])
    expect(visitor.page.locator(".result")).to_have_count(1)
    expect(visitor.page.locator(".result")).to_be_hidden()
