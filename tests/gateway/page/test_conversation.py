"""Talking on the chat page: the keyboard, suggestions, order, failures and reloads."""

import pytest
from playwright.sync_api import expect

import npcforge_gateway.sessions
from npcforge_core import StoreError

ROUTE = "**/api/chat/example"


@pytest.fixture
def ferry(live_server, visit):
    return visit(f"{live_server()}/example/chat/")


def hold_requests(visitor):
    held = []
    visitor.page.route(ROUTE, lambda route: held.append(route))

    def next_one():
        while not held:
            visitor.page.wait_for_timeout(10)
        assert len(held) == 1
        return held.pop()

    return next_one


def test_a_conversation_by_keyboard(ferry):
    keyboard = ferry.page.keyboard
    expect(ferry.box).to_be_focused()
    keyboard.press("Enter")
    keyboard.type("how is the river today\n")
    expect(ferry.replies.locator(".thinking")).to_contain_text("She squints at the water.")
    expect(ferry.replies.locator(".grade")).to_have_text("sure exact match 100% river")
    keyboard.type("why\n")
    expect(ferry.page.get_by_role("log")).to_contain_text("Maren: The herons take it personally.")
    expect(ferry.page.get_by_role("log")).to_have_attribute("aria-live", "polite")

    keyboard.type("thanks, pay the fare")
    keyboard.press("Shift+Enter")
    keyboard.type("goodbye\n")
    expect(ferry.replies.last.locator(".emoji")).to_have_text("😁")
    assert ferry.said.all_inner_texts() == ["how is the river today", "why", "thanks, pay the fare\ngoodbye"]
    expect(ferry.box).to_be_focused()
    expect(ferry.box).to_have_value("")


def test_the_arrows_recall_messages_but_never_replace_a_draft(ferry):
    ferry.say("hello")
    ferry.say("bye")
    for key, text in [("Up", "bye"), ("Up", "hello"), ("Up", "hello"), ("Down", "bye"), ("Down", "")]:
        ferry.box.press(f"Arrow{key}")
        expect(ferry.box).to_have_value(text)
    ferry.box.fill("half a thought")
    ferry.box.press("ArrowUp")
    expect(ferry.box).to_have_value("half a thought")


def test_the_enter_that_ends_a_composition_sends_nothing(ferry):
    input_method = ferry.page.context.new_cdp_session(ferry.page)
    input_method.send("Input.imeSetComposition", {"text": "かわ", "selectionStart": 2, "selectionEnd": 2})
    input_method.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter"})
    input_method.send("Input.insertText", {"text": "川"})
    input_method.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    expect(ferry.box).to_have_value("川")
    assert ferry.said.count() == 0


def test_starters_questions_and_suggestions(ferry):
    ferry.button("what is the fare").click()
    expect(ferry.replies).to_contain_text("Two coppers")
    expect(ferry.button("ring the bell")).to_be_hidden()
    expect(ferry.box).to_be_focused()

    ferry.say("pay the fare")
    expect(ferry.say("take me across").locator(".grade")).to_contain_text("needs landing")
    expect(ferry.say("the mill")).to_contain_text("Next stop, the mill.")

    expect(ferry.say("bell tower history").locator(".grade")).to_have_text("rejected not understood")
    ferry.page.keyboard.press("Shift+Tab")
    expect(ferry.page.get_by_role("list", name="Suggestions").get_by_role("button").last).to_be_focused()
    ferry.button("ring the bell").press("Enter")
    expect(ferry.replies.last).to_contain_text("Cover your ears.")
    expect(ferry.box).to_be_focused()


def test_choosing_in_a_near_tie_keeps_the_values_of_the_request(meet):
    visitor = meet(
        *(
            {
                "description": f"Open a {kind}.",
                "patterns": [f"open {{{kind}}}"],
                "slots": {kind: {"type": "word"}},
                "output": f"{kind} <||{kind}||>",
            }
            for kind in ("document", "folder")
        )
    )
    expect(visitor.say("open notes").locator(".prose")).to_have_text("Which do you mean?")
    visitor.button("Open a folder.").dblclick()
    expect(visitor.replies.last).to_contain_text("folder notes")
    expect(visitor.said).to_have_text(["open notes", "2) Open a folder."])


def test_quick_messages_are_sent_one_at_a_time(ferry):
    next_request, texts = hold_requests(ferry), ["pay the fare", "take me across", "the island"]
    for text in texts:
        ferry.send(text)
    expect(ferry.page.get_by_text("Waiting to be sent")).to_have_count(2)
    for text in texts:
        route = next_request()
        assert route.request.post_data_json["message"] == text
        route.continue_()
    expect(ferry.replies).to_contain_text(["where shall I take you", "Where to", "Next stop, Heron Island."])


def test_a_reload_keeps_the_conversation_and_a_new_one_forgets_it(ferry):
    with ferry.page.expect_request(ROUTE) as sent:
        ferry.say("call me Ishmael")
    ferry.box.fill("hello")
    ferry.page.reload()
    expect(ferry.replies).to_contain_text(["Ishmael. I'll remember."])
    ferry.page.keyboard.press("Enter")
    expect(ferry.replies.last).to_contain_text("Back again, Ishmael?")

    with ferry.page.expect_response(lambda response: response.request.method == "DELETE"):
        ferry.button("New conversation").click()
    expect(ferry.box).to_be_focused()
    ferry.page.reload()
    expect(ferry.button("ring the bell")).to_be_visible()
    assert ferry.said.count() == 0
    body = sent.value.post_data_json | {"message": "hello", "stream": False}
    in_the_old_session = ferry.page.request.post(sent.value.url, data=body)
    assert "Well met" in in_the_old_session.json()["response"]


def test_a_late_reply_stays_out_of_a_new_conversation(ferry):
    next_request = hold_requests(ferry)
    ferry.send("call me Ishmael")
    late = next_request()
    ferry.button("New conversation").click()
    with ferry.page.expect_response(lambda response: response.request.method == "DELETE"):
        late.continue_()
    ferry.send("hello")
    next_request().continue_()
    expect(ferry.replies).to_have_count(1)
    expect(ferry.replies).to_contain_text("Well met")


def test_a_message_that_a_reload_interrupts_is_not_sent_again_unasked(ferry):
    next_request = hold_requests(ferry)
    ferry.send("what is the fare")
    next_request()
    ferry.page.reload()
    ferry.button("Retry").click()
    next_request().continue_()
    expect(ferry.replies).to_contain_text("Two coppers")
    ferry.forgive_failed_requests()


def test_no_failure_loses_a_message(ferry, monkeypatch):
    def store_is_down(*arguments, **options):
        raise StoreError("down")

    failure = ferry.page.locator(".failure")
    ferry.page.context.set_offline(True)
    ferry.send("pay the fare")
    expect(failure).to_contain_text("The gateway cannot be reached.")
    ferry.page.context.set_offline(False)

    ferry.page.route(ROUTE, lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"), times=1)
    ferry.send("pay the fare")
    expect(failure).to_contain_text("HTTP 502")

    with monkeypatch.context() as patch:
        patch.setattr(npcforge_gateway.sessions.Sessions, "advance", store_is_down)
        ferry.send("to the mill")
        expect(failure).to_contain_text("The session store is not available.")
    expect(ferry.said).to_have_text(["pay the fare", "to the mill"])
    ferry.button("Retry").click()
    expect(ferry.replies).to_contain_text(["where shall I take you", "Next stop, the mill."])
    expect(ferry.box).to_be_focused()

    ferry.page.context.set_offline(True)
    ferry.send("goodbye")
    ferry.button("Edit").click()
    expect(ferry.box).to_have_value("goodbye")
    expect(ferry.said).to_have_count(2)
    ferry.forgive_failed_requests()


@pytest.mark.parametrize(
    "script",
    [
        "for (const area of ['localStorage', 'sessionStorage']) "
        "Object.defineProperty(window, area, {get() { throw new DOMException('', 'SecurityError') }})",
        """Storage.prototype.getItem = (key) => key.includes("draft") ? "{" : '{"session": "a", "turns": [7]}'""",
    ],
    ids=["blocked", "damaged"],
)
def test_the_page_does_without_storage(live_server, visit, script):
    visitor = visit(f"{live_server()}/example/chat/", script)
    visitor.button("Dark theme").click()
    expect(visitor.say("hello")).to_contain_text("Well met")
