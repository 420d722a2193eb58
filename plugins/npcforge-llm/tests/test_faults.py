"""Whatever a server does, the user gets the NPC's own rejection and the log gets the reason."""

import itertools
import threading
import time

import pytest

PART = 'data: {"choices": [{"delta": {"content": "Well"}}]}\n\n'


def ending(reason):
    return f'data: {{"choices": [{{"delta": {{}}, "finish_reason": "{reason}"}}]}}\n\n'


@pytest.fixture
def reason(converse, make_npc, intents, caplog):
    def find(*replies, **settings):
        reply = converse(*replies, **settings).say("when do zebras sleep")
        assert reply.to_dict() == make_npc(*intents, name="Ada").respond("when do zebras sleep").to_dict()
        [record] = [each for each in caplog.records if each.name == "npcforge"]
        return record.getMessage()

    return find


@pytest.mark.parametrize(
    ("reply", "logged"),
    [
        ((429, {"error": {"message": "Slow down.", "code": "rate_limit"}}), "answered 429: Slow down."),
        ((500, ["<html>Oops</html>"]), "answered 500"),
        ((503, {"error": "queue is full"}), "answered 503: queue is full"),
        ((404, {"detail": "no such\x1b model"}), "answered 404: no such\\x1b model"),
        ((400, {"error": {"code": 400, "message": "exceeds the context size", "n_ctx": 512}}), "context size"),
        ((302, []), "answered 302"),
        ((200, [PART, None]), "broke off"),
        ((200, [PART]), "before the answer was whole"),
        ((200, [PART, 'data: {"choices": [{"del']), "OpenAI's format"),
        ((200, [PART, 'data: {"error": {"message": "out of memory"}}\n\n']), "out of memory"),
        ((200, ["data: not JSON\n\n"]), "OpenAI's format"),
        ((200, ["data: [1]\n\n"]), "OpenAI's format"),
        ((200, ['data: {"choices": [{"delta": {"content": 5}}]}\n\n']), "OpenAI's format"),
        ((200, ["<html>Log in</html>"]), "OpenAI's format"),
        ((200, {"status": "ok"}), "before the answer was whole"),
        ((200, [PART, ending("length")]), "ran out of tokens"),
        ((200, [PART, ending("content_filter")]), "filter"),
        ((200, {"choices": [{"message": {"content": None, "refusal": "No."}}]}), "refused"),
        ((200, {"choices": [{"message": {"content": "", "reasoning": "Hm."}}]}), "reasoning_effort"),
        ("<think>and on, and on", "empty"),
        (" \n ", "empty"),
        ("```bash\n\n```", "command is empty"),
        ((200, itertools.repeat(PART * 100)), "limit of 20,000 characters"),
    ],
)
def test_a_bad_response(reason, reply, logged):
    assert logged in reason(reply)


def test_a_server_that_is_down(reason, unused_port):
    assert "cannot be reached" in reason(api_url=f"http://127.0.0.1:{unused_port()}")


def test_a_server_that_hangs(reason):
    done = threading.Event()
    assert "llm.timeout, which is 0.2 s" in reason((200, [PART, done.wait]), timeout=0.2)
    done.set()


def test_a_server_that_drips_for_ever_is_hung_up_on(reason, model_server):
    assert "llm.timeout" in reason((200, itertools.cycle([": ping\n\n", lambda: time.sleep(0.02)])), timeout=0.3)
    assert model_server.finished.wait(30)


def test_the_key_is_not_logged(reason, monkeypatch):
    monkeypatch.setenv("NPCFORGE_LLM_API_KEY", "hunter2")
    logged = reason((401, {"error": {"message": "Wrong key: hunter2"}}))
    assert "hunter2" not in logged
    assert "NPCFORGE_LLM_API_KEY" in logged


@pytest.mark.parametrize("text", ["the first one", '{"option": 99}', '{"option": "1"}', '{"option": 1', "[1]", "{}"])
def test_a_choice_that_is_not_one(reason, text):
    assert "The answer" in reason(text, mode="route")
