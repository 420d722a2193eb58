"""State on the OpenAI routes, which comes from the cache or from replay."""

import json
import re
from types import SimpleNamespace

import pytest

from npcforge_core import Answer, hookimpl

TERMINAL = [{"type": "function", "function": {"name": "bash", "parameters": {"properties": {"command": {}}}}}]
RESULT = {"role": "tool", "tool_call_id": "a", "content": "done"}


def assistant(text):
    return {"role": "assistant", "content": text}


def replayed(client):
    return sum(map(float, re.findall(r"replayed_turns_total\S+ (\S+)", client.get("/metrics").text)))


@pytest.mark.parametrize("fields", [{}, {"tools": TERMINAL}, {"tools": []}])
@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["is it safe", "why"], "Eels."),
        (["count", "hello", "count"], "2"),
        (["create", "a.txt"], "touch a.txt"),
        (["create a.txt", "print it"], "cat a.txt"),
        (["delete a.txt", "print it"], "cat a.txt"),
        (["hidden treasure", "1"], "ls -A"),
    ],
)
def test_replay_gives_what_the_cache_does(complete, client, make_client, fields, lines, expected):
    history = []
    for line in lines[:-1]:
        reply = complete(*history, line, **fields)
        history += [line, reply.message]
        if reply.calls:
            history += [RESULT, complete(*history, RESULT, **fields).message]
    cold = make_client(sessions="sqlite:empty.db")
    replies = [complete(*history, lines[-1], client=each, **fields) for each in (client, client, cold, cold)]
    assert expected in json.dumps(replies[0].message)
    assert all(reply == replies[0] for reply in replies)
    assert (replayed(client), replayed(cold)) == (0, len(lines) - 1)


def test_conversations_do_not_mix(complete):
    first, second = (complete(f"create {name}").message for name in ("a.txt", "b.txt"))
    assert complete("create a.txt", first, "print it").slots == {"path": "a.txt"}
    assert complete("create b.txt", second, "print it").slots == {"path": "b.txt"}
    assert complete("print it").calls == []


def test_a_different_reply_clears_the_question_and_the_referents(complete):
    assert complete("create", assistant("Which file?"), "a.txt").intent == "create"
    assert complete("create", assistant("What shall I print?"), "a.txt").status == "rejected"
    other = complete("create a.txt.bak").message
    for recorded in (assistant("I made b.txt."), other):
        assert complete("count", assistant("1"), "create a.txt", recorded, "print it").calls == []
    assert complete("count", assistant("many"), "count").text == "2"


def test_what_another_model_went_on_to_say_clears_them_too(complete):
    assert complete("create", complete("create").message, RESULT, assistant("Your name?"), "a.txt").calls == []
    ours, theirs = (complete(f"create {name}").message for name in ("a.txt", "b.txt"))
    assert complete("create a.txt", ours, RESULT, theirs, RESULT, "print it").calls == []


def test_the_cache_is_for_one_version_of_the_dataset(complete, install, make_client):
    ping = {"input": ["ping"], "output": "Pong."}
    install("bot", ping)
    history = ["ping", complete("ping", model="bot").message]
    install("bot", ping | {"context": [{"input": ["why"], "output": "Habit."}]})
    assert complete(*history, "why", model="bot", client=make_client()).text == "Habit."


def test_a_reply_may_come_back_a_little_changed(complete, client):
    message = complete("create a.txt").message
    function = message["tool_calls"][0]["function"]
    function["arguments"] = json.dumps(json.loads(function["arguments"]), separators=(",", ":"))
    assert complete("create a.txt", message | {"content": None}, "print it").slots == {"path": "a.txt"}
    assert replayed(client) == 0
    assert complete("create", assistant("<think>Hm.</think>\nWhich  file?"), "a.txt").intent == "create"


def test_only_the_unknown_end_is_replayed(complete, client):
    history = [each for n in range(1, 50) for each in ("count", assistant(str(n)))]
    assert complete(*history, "count").text == "50"
    assert complete(*history, "count", assistant("fifty"), "count").text == "51"
    assert replayed(client) == 49 + 1


def test_old_long_messages_are_not_replayed(complete):
    long = ["count" + " " * 9000, assistant("?")]
    assert complete("count", assistant("1"), *long * 5, "count").text == "4"


def test_replay_runs_no_tool_and_no_fallback(complete, make_client, shop, install):
    asked = []
    fallback = SimpleNamespace(
        name="guess", answer=lambda escalation: asked.append(escalation.text) or Answer("Maybe.")
    )
    install("guesser", {"input": ["hello"], "output": "Hi."}, fallbacks=["guess"])
    client = make_client([shop, SimpleNamespace(register_fallbacks=hookimpl(lambda: [fallback]))])
    reply = complete("where is order 1", assistant("Late."), "where is order 2", model="shop", client=client)
    assert (reply.text, shop.ran) == ("One moment.\n\nOrder 2 is late", [("look_up", "2")])
    reply = complete("purple", assistant("Maybe."), "green", model="guesser", client=client)
    assert (reply.status, asked) == ("escalated", ["green"])


def test_a_tool_that_is_not_idempotent_is_left_to_the_client(complete, make_client, shop):
    assert complete("refund order 1", model="shop", client=make_client([shop])).calls == [("refund", {"order": "1"})]
    assert shop.ran == []
