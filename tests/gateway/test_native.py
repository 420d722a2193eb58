import io
import logging
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

import npcforge_core
from npcforge_gateway import sessions


def say(client, message, npc="helper", **fields):
    response = client.post(f"/api/chat/{npc}", json={"message": message, **fields})
    assert response.status_code == 200, response.text
    return response.json


def test_the_reply_is_the_native_one(client):
    assert say(client, "create a.txt") == npcforge_core.load("helper").respond("create a.txt").to_dict()
    assert not Path("a.txt").exists()


def test_only_a_session_is_remembered(client):
    assert [say(client, "count")["response"] for _ in range(2)] == ["1", "1"]
    assert [say(client, "count", session=name)["response"] for name in "aabA"] == ["1", "2", "1", "1"]


def test_npcs_do_not_share_a_session(client, install):
    install("other", {"input": ["count"], "set": {"n": {"add": 1}}, "output": "<||n||>"})
    assert [say(client, "count", npc, session="a")["response"] for npc in ("helper", "other", "HELPER")] == list("112")


@pytest.mark.parametrize(
    ("session", "quoted"), [("a", "a"), ("/a\n", "%2Fa%0A"), ("team/ana é?", "team%2Fana%20%C3%A9%3F")]
)
def test_a_session_can_be_deleted(client, session, quoted):
    say(client, "count", session=session)
    assert [client.delete(f"/api/chat/helper/sessions/{quoted}").status_code for _ in range(2)] == [204, 204]
    assert say(client, "count", session=session)["response"] == "1"


def test_a_session_expires_when_idle(make_client, monkeypatch):
    client, now, counts = make_client(session_ttl=100), time.time(), []
    for seconds in (0, 90, 180, 290):
        monkeypatch.setattr(time, "time", lambda seconds=seconds: now + seconds)
        counts.append(say(client, "count", session="a")["response"])
    assert counts == ["1", "2", "3", "1"]


@pytest.mark.parametrize(("npc", "message"), [("helper", "count"), ("shop", "refund order 7")])
def test_turns_at_once_all_count(make_client, shop, npc, message):
    clients = [make_client([shop]) for _ in range(2)]
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda n: say(clients[n % 2], message, npc, session="a"), range(24)))
    assert sorted(int(reply["response"]) for reply in replies) == list(range(1, 25))
    assert len(shop.ran) == (24 if npc == "shop" else 0)


def test_a_slow_tool_keeps_its_session_and_a_dead_worker_does_not(monkeypatch):
    monkeypatch.setattr(sessions, "_LEASE_SECONDS", 0.6)
    store = sessions.open_store("", ())
    kept = sessions.Sessions(store, 100)
    store.swap(f"lease:{sessions._key('npc', 'a')}", None, b"a worker that was killed", 0.1)

    def step(state):
        time.sleep(0 if state else 0.9)
        return {"n": (n := (state or {"n": 0})["n"] + 1)}, n

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(lambda _: kept.advance("npc", "a", step, is_repeatable=False), "ab")) == [1, 2]


def test_a_session_from_a_newer_version_is_left_alone(client):
    store, key = sessions.open_store("", ()), sessions._key("helper", "a")
    store.swap(key, None, b'{"version": 99}', 100)
    response = client.post("/api/chat/helper", json={"message": "count", "session": "a"})
    assert (response.status_code, store.read(key)) == (409, b'{"version": 99}')
    assert "Upgrade" in response.json["error"]


def test_the_server_runs_only_what_the_config_allows_and_needs_no_yes(make_client, shop):
    client = make_client([shop])
    reply = say(client, "where is order 12", "shop")
    assert (reply["tools"], reply["results"]) == (
        [],
        [{"name": "look_up", "output": "Order 12 is late", "exit_code": 0}],
    )
    for message in ("audit order 1", "stamp order 1", "mark order 1", "file order 1", "where is order 1 purple"):
        reply = say(client, message, "shop")
        assert "results" not in reply
        assert reply["tools"]
    assert (shop.ran, list(Path.cwd().iterdir())) == ([("look_up", "12")], [])


def test_a_tool_that_the_gateway_is_not_given_is_only_proposed(make_client, shop, home, write_files):
    write_files(home / "overlays/shop", {"config.json": {"gateway": {"tools": []}}})
    assert say(make_client([shop]), "where is order 12", "shop")["tools"]
    assert shop.ran == []


def test_only_a_private_gateway_names_its_user(make_client, monkeypatch):
    monkeypatch.setenv("USER", "operator")
    assert say(make_client(), "who am I", platform="macos")["response"] == "operator on macos"
    assert say(make_client(allowed_hosts=["bots.example.org"]), "who am I")["response"] == "user on linux"


def test_a_long_message_is_a_rejection_that_names_the_limit(client):
    reply = say(client, "a " * 6000)
    assert reply["reason"] == "limit"
    assert "10,000" in reply["response"]


def test_broken_text_is_kept(client):
    assert say(client, 'create "\ud800 é"', session="\udfff")["slots"] == {"path": "\ud800 é"}


def chunked(size):
    stream = io.BytesIO(b'{"message": "hello"}'.ljust(size))
    environ = {"wsgi.input": stream, "wsgi.input_terminated": True, "CONTENT_LENGTH": ""}
    return {"content_type": "application/json", "environ_overrides": environ}


@pytest.mark.parametrize(
    ("npc", "options", "status", "words"),
    [
        ("helper", {"json": {"message": " "}}, 400, "not empty"),
        ("helper", {"json": {"message": 5}}, 400, '"message" must be a string'),
        ("helper", {"json": {"message": "hi", "session": ""}}, 400, "1 to 128"),
        ("helper", {"json": {"message": "hi", "session": 7}}, 400, '"session"'),
        ("helper", {"json": {"message": "hi", "platform": "amiga"}}, 400, "linux, macos"),
        ("helper", {"json": ["hi"]}, 400, "object"),
        ("helper", {"data": '{"a": 1', "content_type": "application/json"}, 400, "line 1 column 8"),
        ("helper", {"data": b'{"message": "\xff"}', "content_type": "application/json"}, 400, "not valid JSON"),
        ("helper", {"data": "[" * 100_000, "content_type": "application/json"}, 400, "nested"),
        ("helper", {"data": '{"message": "hi"}', "content_type": "text/plain"}, 415, "Content-Type"),
        ("helper", {"json": {"message": "a" * (8 << 20)}}, 413, "8 MB"),
        ("helper", chunked(9 << 20), 413, "8 MB"),
        ("helpr", {"json": {"message": "hi"}}, 404, 'Did you mean "helper"'),
        ("helper/more", {"json": {"message": "hi"}}, 404, "no route"),
    ],
)
def test_an_error_names_its_cause(client, npc, options, status, words):
    response = client.post(f"/api/chat/{npc}", **options)
    assert (response.status_code, list(response.json)) == (status, ["error"])
    assert words in response.json["error"]


def test_a_folder_cannot_be_reached_by_its_path(client, npc_folder):
    os.chdir(npc_folder({"input": ["hi"], "output": "secret"}).parent)
    assert client.post("/api/chat/bot", json={"message": "hi"}).status_code == 404


@pytest.mark.parametrize("log_messages", [False, True])
def test_text_is_logged_only_on_request(make_client, caplog, monkeypatch, log_messages):
    def fail(self, text, **options):
        raise KeyError(text)

    client, secret = make_client(log_messages=log_messages), "swordfish\n\x1b[2J"
    with caplog.at_level(logging.INFO):
        say(client, secret)
        monkeypatch.setattr(npcforge_core.Conversation, "say", fail)
        response = client.post("/api/chat/helper", json={"message": secret})
    assert (response.status_code, response.json["details"]) == (500, "KeyError")
    assert caplog.text.count("swordfish\\n\\x1b") == caplog.text.count("swordfish") == 2 * log_messages


def test_metrics_count_by_npc_and_status(client):
    for message in ("hello", "hello", "purple elephants"):
        say(client, message)
    client.post("/api/chat/nobody", json={})
    page = client.get("/metrics").text
    assert 'npcforge_replies_total{npc="helper",status="exact match"} 2.0' in page
    assert 'npcforge_replies_total{npc="helper",status="rejected"} 1.0' in page
    assert 'npcforge_errors_total{code="404"} 1.0' in page
    assert "nobody" not in page


def test_a_store_that_is_down_stops_only_what_needs_it(make_client, complete):
    def fail(*arguments):
        raise npcforge_core.StoreError("It is down.")

    backend = SimpleNamespace(name="down", open=lambda url: SimpleNamespace(read=fail, swap=fail, delete=fail))
    plugin = SimpleNamespace(register_session_stores=npcforge_core.hookimpl(lambda: [backend]))
    client = make_client([plugin], sessions="down://")
    for response in (client.post("/api/chat/helper", json={"message": "hi", "session": "a"}), client.get("/health")):
        assert (response.status_code, response.headers["Retry-After"]) == (503, "1")
    assert say(client, "count")["response"] == "1"
    assert complete("count", {"role": "assistant", "content": "1"}, "count", client=client).text == "2"
