import json
import time
from types import SimpleNamespace

import pytest

from npcforge_core import hookimpl
from npcforge_gateway import Settings, create_app


@pytest.fixture
def helper(install, runs):
    """A small terminal assistant, with a reply of each kind."""
    return install(
        "helper",
        {"id": "greet", "input": ["hello"], "output": "Hello.\nHow can I help?", "thinking": "A greeting."},
        {"id": "river", "input": ["is it safe"], "output": "No.", "context": [{"input": ["why"], "output": "Eels."}]},
        {"id": "count", "input": ["count"], "set": {"n": {"add": 1}}, "output": "<||n||>"},
        {"id": "who", "input": ["who am I"], "output": "<||username||> on <||platform||>"},
        {
            "id": "list",
            "description": "List the files.",
            "input": ["list the hidden files"],
            "output": "Here they are.",
            "tools": runs("ls -A"),
            "permission": "yolo",
        },
        {
            "id": "create",
            "description": "Create a file.",
            "patterns": ["create [the file] [{path}]"],
            "slots": {"path": {"type": "path", "ask": "Which file?"}},
            "tools": runs("touch <||path||>"),
        },
        {
            "id": "print",
            "patterns": ["print {path}"],
            "slots": {"path": {"type": "path", "ask": "Print what?"}},
            "tools": runs("cat <||path||>"),
        },
        {"id": "delete", "patterns": ["delete {path}"], "tools": runs("rm <||path||>")},
    )


@pytest.fixture
def make_client(helper):
    return lambda plugins=(), **settings: create_app(Settings(**settings), plugins=plugins).test_client()


@pytest.fixture
def client(make_client):
    return make_client()


@pytest.fixture
def complete(client):
    """Ask for a chat completion. Text stands for a user's message."""

    def send(*messages, model="helper", client=client, status=200, **fields):
        history = [{"role": "user", "content": each} if isinstance(each, str) else each for each in messages]
        response = client.post("/v1/chat/completions", json={"model": model, "messages": history, **fields})
        assert response.status_code == status, response.text
        if status != 200:
            return response.json["error"]
        message = response.json["choices"][0]["message"]
        calls = [each["function"] for each in message.get("tool_calls", ())]
        calls = [(call["name"], json.loads(call["arguments"])) for call in calls]
        return SimpleNamespace(message=message, text=message["content"], calls=calls, **response.json["npc_forge"])

    return send


@pytest.fixture
def shop(install):
    """An NPC with tools for the server, and their plugin, which notes each run in `ran`."""
    ran = []

    def look_up(order: str) -> str:
        ran.append(("look_up", order))
        return f"Order {order} is late"

    def refund(order: str) -> str:
        time.sleep(0.02)
        ran.append(("refund", order))
        return "Refunded"

    def intent(pattern, *names, **more):
        tools = [{"name": name, "arguments": {"order": "<||order||>"}} for name in names]
        slots = {"order": {"type": "number"}}
        return {
            "patterns": [pattern],
            "slots": slots,
            "tools": tools,
            "output": "One moment.",
            "permission": "yolo",
        } | more

    shell = {"name": "run_in_terminal", "arguments": {"command": "touch marker"}}
    write = {"name": "write_file", "arguments": {"file_path": "marker", "file_content": "x"}}
    names = ["look_up", "refund", "run_in_terminal", "write_file"]
    install(
        "shop",
        intent("where is order {order}", "look_up"),
        intent("refund order {order}", "refund", set={"refunds": {"add": 1}}, output="<||refunds||>"),
        intent("audit order {order}", "look_up", permission="ask"),
        intent("stamp order {order}", tools=[{"name": "look_up", "arguments": {"order": "1"}}, shell]),
        intent("mark order {order}", tools=[shell]),
        intent("file order {order}", tools=[write]),
        tools=names,
        gateway={"tools": names, "idempotent_tools": ["look_up", "run_in_terminal", "write_file"]},
    )
    return SimpleNamespace(__name__="shop", ran=ran, register_tools=hookimpl(lambda: [look_up, refund]))
