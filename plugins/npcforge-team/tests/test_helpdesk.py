"""A helpdesk team on a real gateway, with orders from a real API."""

import threading

import pytest
from flask import Flask, abort, request
from openai import OpenAI
from werkzeug.serving import make_server

ORDERS = {1234: {"state": "on its way", "carrier": "owl", "card": "4111"}}


@pytest.fixture
def shop_url():
    app = Flask("shop")

    @app.get("/orders/<int:number>")
    def order(number):
        if request.headers.get("Authorization") != "Bearer open-sesame":
            abort(401)
        return ORDERS.get(number) or abort(404)

    app.get("/carriers/owl")(lambda: {"name": "Owl Post"})
    server = make_server("127.0.0.1", 0, app)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()
    server.server_close()


def test_a_helpdesk(desk, shop_url, start_gateway, home, write_files, eventually):
    look_up = {
        "patterns": ["where is [my] order [{number}]"],
        "slots": {"number": {"type": "integer", "ask": "Which order?"}},
        "tools": [
            {
                "name": "http_get",
                "arguments": {"path": ["orders", "<||number||>"]},
                "as": "order",
                "on_failure": "I cannot find order <||number||>.",
            },
            {"name": "http_get", "arguments": {"path": ["carriers", "<||order.carrier||>"]}, "as": "carrier"},
        ],
        "output": "Order <||number||> is <||order.state||> with <||carrier.name||>.",
        "permission": "yolo",
    }
    api = {"url": shop_url, "headers": {"Authorization": "Bearer ${SHOP_KEY}"}}
    allowed = {"tools": ["http_get"], "idempotent_tools": ["http_get"]}
    desk(look_up, bo={"tools": ["http_get"], "http": {"apis": {"shop": api}}, "gateway": allowed})
    gateway = start_gateway(SHOP_KEY="open-sesame")
    found = "Order 1234 is on its way with Owl Post."

    def say(message):
        status, reply = gateway.send("/api/chat/desk", {"message": message, "session": "one"})
        assert (status, reply["tools"], "4111" in str(reply)) == (200, [], False)
        return reply["npc"], reply["response"]

    assert [say(line) for line in ("can I get a refund", "where is my order?", "1234", "when", "where is order 9")] == [
        ("Ada", "Yes."),
        ("Bo", "Which order?"),
        ("Bo", found),
        ("Ada", "Friday."),
        ("Bo", "I cannot find order 9."),
    ]

    with OpenAI(base_url=f"{gateway.url}/v1", api_key="unused") as client:

        def complete(*texts):
            messages = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]
            return client.chat.completions.create(model="desk", messages=messages)

        # The gateway has not seen this history, so it replays it.
        reply = complete("where is my order?", "Bo: Which order?", "1234")
        assert (reply.choices[0].message.content, reply.npc_forge["npc"]) == (f"Bo: {found}", "Bo")

        # An edit of a member is picked up. Without the server's tools, a step that waits for another goes to no client.
        write_files(home / "overlays/shipping", {"config.json": {"gateway": {"idempotent_tools": []}}})
        eventually(lambda: "cannot be run from here" in complete("where is order 1234").choices[0].message.content)
