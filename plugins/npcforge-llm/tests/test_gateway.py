"""Escalation through a real gateway, with the official client."""

import itertools
import json
import threading
import time

import httpx
import pytest
from openai import APIError, APIStatusError, OpenAI

from npcforge_core import StoreError
from npcforge_gateway.sessions import Sessions


@pytest.fixture
def connect(install, intents, model_server, live_server):
    clients = []

    def start(*replies, **settings):
        model_server.replies[:] = replies or model_server.replies
        install("bot", *intents, llm=model_server.config | settings)
        clients.append(OpenAI(base_url=f"{live_server()}/v1", api_key="the client's own", max_retries=0))
        return clients[-1]

    yield start
    for client in clients:
        client.close()


def chat(*texts):
    roles = itertools.cycle(["user", "assistant"])
    return {"model": "bot", "messages": [{"role": next(roles), "content": text} for text in texts]}


def chat_parts(client):
    with client.chat.completions.stream(**chat("zebra"), stream_options={"include_usage": True}) as stream:
        yield from (event.delta for event in stream if event.type == "content.delta" and event.delta)
        final = stream.get_final_completion()
    yield final.choices[0].message.content


def response_parts(client):
    with client.responses.stream(model="bot", input="zebra") as stream:
        yield from (event.delta for event in stream if event.type == "response.output_text.delta")
        yield stream.get_final_response().output_text


def native_parts(client):
    url, body = str(client.base_url).replace("/v1/", "/api/chat/bot"), {"message": "zebra", "stream": True}
    with httpx.stream("POST", url, json=body | {"session": "one"}, trust_env=False, timeout=60) as response:
        for data in (json.loads(line[5:]) for line in response.iter_lines() if line.startswith("data:")):
            yield data.get("text") or data.get("response") or data


@pytest.mark.parametrize("parts_of", [chat_parts, response_parts, native_parts])
def test_a_part_reaches_the_client_before_the_model_writes_the_next(connect, model_server, parts_of):
    seen = threading.Event()
    parts = parts_of(connect((200, [model_server.chunk("One"), seen.wait, *model_server.stream(" two")])))
    assert next(parts) == "One"
    seen.set()
    assert list(parts) == [" two", "One two"]


@pytest.mark.parametrize("parts_of", [chat_parts, response_parts, native_parts])
def test_a_stream_that_breaks_ends_in_the_rejection(connect, model_server, make_npc, intents, parts_of):
    *_, whole = parts_of(connect((200, [model_server.chunk("One"), None])))
    rejection = make_npc(*intents).respond("zebra").response
    assert whole == (rejection if parts_of is native_parts else f"One\n\n{rejection}")


def test_a_failure_of_the_gateway_in_mid_stream_is_an_error_event(connect, monkeypatch):
    def fail(error):
        def raising(*_):
            raise error

        return raising

    client = connect("One")
    monkeypatch.setattr(Sessions, "remember", fail(ZeroDivisionError()))
    with pytest.raises(APIError, match="The gateway failed"):
        list(chat_parts(client))
    *_, last = client.responses.create(model="bot", input="zebra", stream=True)
    assert (last.type, last.response.status) == ("response.failed", "failed")
    monkeypatch.setattr("npcforge_gateway.sessions._encode", fail(StoreError("Down.")))
    assert list(native_parts(client)) == ["One", {"error": "The session store is not available. Try again shortly."}]


def test_when_the_client_goes_the_model_is_hung_up_on(connect, model_server):
    client = connect((200, itertools.cycle([model_server.chunk("a"), lambda: time.sleep(0.02)])), timeout=600)
    with client.chat.completions.create(**chat("zebra"), stream=True) as stream:
        assert next(stream).npc_forge["status"] == "escalated"
    assert model_server.finished.wait(60)


def test_the_model_gets_the_clients_history_and_its_command_is_only_text(connect, model_server):
    client = connect("Try this.\n```bash\ndu -sh .\n```")
    reply = client.chat.completions.create(**chat("okapi", "Hm.", "when are you open", "Nine to five.", "zebra"))
    [request] = model_server.requests
    assert [each["content"] for each in request.body["messages"][1::2]] == ["okapi", "when are you open", "zebra"]
    assert (reply.npc_forge["status"], reply.choices[0].message.tool_calls) == ("escalated", None)
    assert reply.choices[0].message.content.startswith("Try this.\n\n```bash\ndu -sh .\n```")


@pytest.mark.parametrize("text", ["What's 1 + 1?", '### Task: a "title" <chat_history>USER: hi</chat_history>'])
def test_a_front_ends_own_requests_cost_no_call(connect, model_server, text):
    assert connect().chat.completions.create(**chat(text)).npc_forge["status"] != "escalated"
    assert model_server.requests == []


@pytest.mark.parametrize("pass_through", [False, True])
def test_a_gateway_that_is_its_own_model_does_not_loop(install, intents, live_server, pass_through):
    url = live_server()
    install("bot", *intents, llm={"enabled": True, "api_url": url, "model": "bot", "pass_through": pass_through})
    response = httpx.post(f"{url}/v1/chat/completions", json=chat("zebra"), trust_env=False, timeout=60)
    assert response.status_code == (502 if pass_through else 200)


SCHEMA = {"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]}
TOOLS = [{"type": "function", "function": {"name": "run_in_terminal", "parameters": SCHEMA}}]
THEIRS = {"id": "theirs", "choices": [{"index": 0, "message": {"role": "assistant", "content": "From the model."}}]}


def with_result(call_id):
    call = {"id": call_id, "type": "function", "function": {"name": "run_in_terminal", "arguments": "{}"}}
    asked = [{"role": "user", "content": "list the files"}, {"role": "assistant", "tool_calls": [call]}]
    return {"model": "bot", "messages": [*asked, {"role": "tool", "tool_call_id": call_id, "content": "a.txt"}]}


class TestInFrontOfAModel:
    @pytest.fixture
    def client(self, connect):
        return connect((200, THEIRS), pass_through=True)

    def test_a_sure_match_with_a_tool_and_its_result_stay_local(self, client, model_server):
        request = chat("zebra", "From the model.", "<userRequest>list the files</userRequest>")
        [call] = client.chat.completions.create(**request, tools=TOOLS).choices[0].message.tool_calls
        assert call.function.arguments == '{"command": "ls"}'
        assert client.chat.completions.create(**with_result(call.id)).choices[0].message.content == "a.txt"
        assert model_server.requests == []

    @pytest.mark.parametrize(
        "request_",
        [
            chat("when are you open"),
            chat("zebra") | {"temperature": 0.3, "extra_body": {"top_k": 3}},
            chat("list the files " * 1000),
            chat("delete"),
            chat("delete notes.txt"),
            chat("don't list the files"),
            chat("list the files") | {"tool_choice": "none"},
            chat("list the files") | {"n": 2},
            chat("list the files") | {"response_format": {"type": "json_object"}},
            chat("list the files", "Sure, I"),
            chat('### Task: a "title" <chat_history>USER: hi</chat_history>'),
            chat(*["zebra"] * 2001),
            with_result("call_theirs"),
            chat([{"type": "text", "text": "list the files"}, {"type": "image_url", "image_url": {"url": "data:,"}}]),
            {"model": "bot", "messages": [{"role": "user", "content": it} for it in ("Translate:", "list the files")]},
            chat("is the build stale", "No.", "write a poem", "Here. Another?", "yes"),
        ],
    )
    def test_all_else_passes_unchanged(self, client, model_server, request_):
        raw = client.chat.completions.with_raw_response.create(**request_, tools=TOOLS)
        [passed] = model_server.requests
        assert passed.body == json.loads(raw.http_request.content) | {"model": "fake"}
        assert "Authorization" not in passed.headers
        assert raw.http_response.json() == THEIRS

    def test_so_does_the_responses_api(self, client, model_server):
        assert client.responses.create(model="bot", input="list the files", previous_response_id="r").id == "theirs"
        assert model_server.requests[0].path == "/v1/responses"

    def test_a_stream_passes_as_it_comes_and_one_that_breaks_is_seen_to(self, connect, model_server):
        seen, calls = threading.Event(), [{"index": 0, "id": "call_1", "function": {"name": "grep"}}]
        client = connect((200, [model_server.chunk(tool_calls=calls), seen.wait, None]), pass_through=True)
        with client.chat.completions.create(**chat("zebra"), stream=True) as stream:
            assert next(stream).choices[0].delta.tool_calls[0].function.name == "grep"
            seen.set()
            with pytest.raises(Exception, match=r"(?i)incomplete|connection"):
                next(stream)

    def test_the_models_errors_pass_and_its_absence_is_a_502(self, connect, unused_port):
        with pytest.raises(APIStatusError, match=r"429.*Slow down"):
            connect((429, {"error": {"message": "Slow down."}}), pass_through=True).chat.completions.create(**chat("z"))
        client = connect(pass_through=True, api_url=f"http://127.0.0.1:{unused_port()}")
        with pytest.raises(APIStatusError, match=r"502.*gave no answer"):
            client.chat.completions.create(**chat("zebra"))

    def test_the_share_counts_every_worker(self, client, start_gateway):
        gateway = start_gateway()
        for text in ["list the files", "zebra", "when are you open", "okapi"] * 3:
            assert gateway.send("/v1/chat/completions", chat(text))[0] == 200
        lines = gateway.send("/metrics")[1].splitlines()
        assert 'npcforge_local_share{npc="bot"} 0.25' in lines
        assert 'npcforge_relay_requests_total{answered="upstream",npc="bot"} 9.0' in lines
