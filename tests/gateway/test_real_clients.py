"""The official clients and an API fuzzer, against `npc-forge serve`."""

import json
import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import openai
import pytest
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from openai.types.responses import Response, ResponseStreamEvent
from pydantic import TypeAdapter

PARAMETERS = {
    "type": "object",
    "properties": {"command": {"type": "string"}, "explanation": {"type": "string"}},
    "required": ["command", "explanation"],
    "additionalProperties": False,
}
FUNCTION = {"name": "run_in_terminal", "description": "Runs bash.", "parameters": PARAMETERS, "strict": True}
ARGUMENTS = {"command": "touch a.txt", "explanation": "Create a file."}
GREETING = "Hello.\nHow can I help?"


@pytest.fixture
def server(helper, start_gateway):
    return start_gateway()


def user(text):
    return {"role": "user", "content": text}


def test_chat_completions(server):
    for prefix in ("/api/v1", "/v1"):
        with openai.OpenAI(base_url=server.url + prefix, api_key="unused", max_retries=0) as client:
            check_models_and_errors(client)
            check_plain_and_streamed(client.chat.completions)
            check_tool_round_trip(client.chat.completions)


def check_models_and_errors(client):
    assert {"helper", "termy"} <= {model.id for model in client.models.list()}
    assert client.models.retrieve("helper").created > 0
    assert client.chat.completions.create(model="", messages=[user("create a.txt")]).model == "termy"
    with pytest.raises(openai.NotFoundError) as raised:
        client.chat.completions.create(model="gpt-4", messages=[user("hello")], stream=True)
    assert (raised.value.code, raised.value.param) == ("model_not_found", "model")
    with pytest.raises(openai.BadRequestError, match="messages"):
        client.chat.completions.create(model="helper", messages=[])


def check_plain_and_streamed(completions):
    request = {"model": "helper", "messages": [{"role": "system", "content": "Be brief."}, user("hello")]}
    plain = ChatCompletion.model_validate(completions.create(**request, max_completion_tokens=1).to_dict())
    with completions.stream(**request, stream_options={"include_usage": True}) as stream:
        chunks = [ChatCompletionChunk.model_validate(each.chunk.to_dict()) for each in stream if each.type == "chunk"]
        streamed = stream.get_final_completion()
    assert [bool(chunk.usage) for chunk in chunks] == [not chunk.choices for chunk in chunks]
    for each in (plain, streamed):
        [choice] = each.choices
        assert (choice.message.content, choice.message.reasoning_content) == (GREETING, "A greeting.")
        assert (each.usage.prompt_tokens, each.usage.completion_tokens, choice.finish_reason) == (3, 7, "stop")
        grade = [each.npc_forge[key] for key in ("status", "confidence", "intent", "permission")]
        assert grade == ["exact match", 1, "greet", "ask"]


def check_tool_round_trip(completions):
    messages = [user("create a.txt")]
    request = {"model": "helper", "messages": messages, "tools": [{"type": "function", "function": FUNCTION}]}
    with completions.stream(**request) as stream:
        [streamed] = stream.get_final_completion().choices
    [plain] = completions.parse(**request).choices
    for choice in (plain, streamed):
        [call] = choice.message.tool_calls
        assert (choice.finish_reason, call.function.parsed_arguments) == ("tool_calls", ARGUMENTS)
    messages += [streamed.message, {"role": "tool", "tool_call_id": call.id, "content": "made"}]
    [after] = completions.create(**request).choices
    assert (after.message.content, after.message.tool_calls, after.finish_reason) == ("made", None, "stop")
    messages += [after.message, user("print it")]
    assert "cat a.txt" in completions.create(**request).choices[0].message.tool_calls[0].function.arguments


def test_responses(server):
    def both(**request):
        with client.responses.stream(model="helper", **request) as stream:
            list(stream)
            streamed = stream.get_final_response()
        events = list(client.responses.create(model="helper", stream=True, **request))
        assert [event.sequence_number for event in events] == list(range(len(events)))
        TypeAdapter(list[ResponseStreamEvent]).validate_python([event.to_dict() for event in events])
        plain = Response.model_validate(client.responses.create(model="helper", **request).to_dict())
        deltas = "".join(event.delta for event in events if event.type == "response.output_text.delta")
        assert (plain.output_text, plain.output_text, plain.npc_forge) == (
            streamed.output_text,
            deltas,
            streamed.npc_forge,
        )
        return plain

    with openai.OpenAI(base_url=f"{server.url}/v1", api_key="unused", max_retries=0) as client:
        greeting = both(input="hello", instructions="Be brief.")
        assert (greeting.output_text, greeting.usage.total_tokens, greeting.npc_forge["intent"]) == (
            GREETING,
            10,
            "greet",
        )

        tools, items = [{"type": "function", **FUNCTION}], [user([{"type": "input_text", "text": "create a.txt"}])]
        [call] = both(input=items, tools=tools).output
        assert json.loads(call.arguments) == ARGUMENTS
        items += [call, {"type": "function_call_output", "call_id": call.call_id, "output": "made"}]
        after = both(input=items, tools=tools)
        assert after.output_text == "made"
        assert "cat a.txt" in both(input=[*items, *after.output, user("print it")], tools=tools).output[0].arguments

        with pytest.raises(openai.BadRequestError, match="whole conversation"):
            client.responses.create(model="helper", input="why", previous_response_id=greeting.id)


def test_a_body_that_is_too_large_gets_its_answer(server):
    assert server.send("/api/chat/helper", {"message": "a" * (20 << 20)})[0] == 413


def test_the_examples_in_the_docs(server, require):
    def example(page, language):
        text = (Path(__file__).parents[2] / "docs" / page).read_text()
        return re.search(f"```{language}\n(.*?)```", text, re.DOTALL)[1].replace("http://127.0.0.1:5000", server.url)

    exec(example("openai.md", "python"), {})
    require("curl")
    assert json.loads(subprocess.check_output(example("gateway.md", "sh"), shell=True))["intent"] == "fare"


def test_langchain(server):
    from langchain_core.messages import HumanMessage, ToolMessage
    from langchain_openai import ChatOpenAI

    for use_responses_api in (False, True):
        model = ChatOpenAI(
            model="helper", base_url=f"{server.url}/v1", api_key="unused", use_responses_api=use_responses_api
        )
        assert model.invoke("hello").text == "".join(chunk.text for chunk in model.stream("hello")) == GREETING

        agent, messages = model.bind_tools([FUNCTION]), [HumanMessage("create a.txt")]
        first, *rest = agent.stream(messages)
        messages.append(sum(rest, first))
        [call] = messages[-1].tool_calls
        assert call["args"] == ARGUMENTS
        messages.append(ToolMessage("made", tool_call_id=call["id"]))
        messages += [agent.invoke(messages), HumanMessage("print it")]
        assert agent.invoke(messages).tool_calls[0]["args"]["command"] == "cat a.txt"

        with pytest.raises(openai.BadRequestError, match="format"):
            model.with_structured_output({"title": "Plan", **PARAMETERS}).invoke("hello")
    model.root_client.close()


def test_sessions_survive_killed_workers(server, eventually, require):
    require("pgrep")

    def count(_=None):
        with suppress(OSError):
            return server.send("/api/chat/helper", {"message": "count", "session": "a"})[1]["response"]

    def workers():
        found = subprocess.run(["pgrep", "-P", str(server.process.pid)], capture_output=True, text=True)
        return list(map(int, found.stdout.split()))

    with ThreadPoolExecutor(16) as pool:
        assert sorted(map(int, pool.map(count, range(64)))) == list(range(1, 65))
    eventually(lambda: len(workers()) == 2)
    for worker in workers():
        os.kill(worker, signal.SIGKILL)
    assert eventually(count) == "65"
    assert 'npcforge_replies_total{npc="helper",status="exact match"} 65.0' in server.send("/metrics")[1]


def test_schemathesis_finds_no_failure(server, write_files, tmp_path):
    # Left to itself it would seldom name an NPC that exists, and would get little but 404.
    document = server.send("/openapi.json")[1]
    document["components"]["schemas"]["Name"] |= {"enum": ["helper", "example"]}
    write_files(tmp_path, {"openapi.json": document})
    checks = "not_a_server_error,response_schema_conformance,content_type_conformance"
    options = ["--url", server.url, "--checks", checks, "--seed=1", "--max-examples=30", "--generation-database=none"]
    command = [sys.executable, "-m", "schemathesis.cli", "run", tmp_path / "openapi.json", *options]
    done = subprocess.run([*command, "--suppress-health-check=all"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert 'npcforge_replies_total{npc="helper"' in server.send("/metrics")[1]
