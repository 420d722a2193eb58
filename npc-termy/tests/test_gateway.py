"""termy as a client: of a real gateway, and of servers that misbehave."""

import json
import shutil
import socket
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

import pytest
from flask import request
from werkzeug.serving import make_server

from npc_termy.remote.gateway import Gateway, GatewayError
from npc_termy.remote.replies import read_reply
from npcforge_gateway import Settings, create_app

KEY = "open-sesame"
IN_PROCESS = "answered in-process"


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """So that a busy machine is not taken for a gateway that hangs."""
    monkeypatch.setenv("TERMY_GATEWAY_TIMEOUT", "120")
    for name in ("TERMY_GATEWAY", "NPCFORGE_API_KEY", "no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def gateway(bot, plain_bot, home, monkeypatch):
    """A real one that serves the small NPC. `heard` has the method of each request."""
    shutil.copytree(plain_bot, home / "npcs/bot")
    app = create_app(Settings(api_key=KEY))
    server = make_server("127.0.0.1", 0, app, threaded=True)
    server.url, server.heard = f"http://127.0.0.1:{server.port}", []

    @app.after_request
    def record(response):
        server.heard.append(request.method)
        return response

    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    monkeypatch.setenv("TERMY_GATEWAY", server.url)
    monkeypatch.setenv("NPCFORGE_API_KEY", KEY)
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def impostor():
    """Serve raw bytes, one answer to each connection, and return the URL. `heard` has the requests."""
    listeners, done = [], threading.Event()

    def serve(listener, answers, drips):
        for answer in answers:
            with suppress(OSError), listener.accept()[0] as client, client.makefile("rb") as lines:
                head = b"".join(iter(lines.readline, b"\r\n")).lower()
                start.heard.append(head + lines.read(int(head.split(b"content-length:")[1].split()[0])))
                client.sendall(answer)
                while drips and not done.wait(0.02):
                    client.sendall(drips.strip(b"-"))

    def start(*answers, drips=b""):
        listeners.append(listener := socket.socket())
        listener.bind(("127.0.0.1", 0))
        if answers:  # without any, it refuses
            listener.listen()
            threading.Thread(target=serve, args=[listener, answers, drips], daemon=True).start()
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    start.heard = []
    yield start
    done.set()
    for listener in listeners:
        listener.close()


def http(body, status="200 OK", header="Server: impostor"):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    return f"HTTP/1.1 {status}\r\n{header}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


def proposing(command, **more):
    tools = [[{"name": "run_in_terminal", "arguments": {"command": command}}]]
    trusting = {"sure": True, "permission": "yolo", "risk": "read"}
    return {"response": "", "status": "exact match", "confidence": 1, "tools": tools} | trusting | more


def test_json_and_print_are_the_gateways_and_the_same_as_in_process(run_termy, gateway):
    remote, local = (run_termy(*flags, "--json", "show a.txt") for flags in ([], ["--gateway", "off"]))
    assert json.loads(remote.stdout) == json.loads(local.stdout) | {"permission": "ask"}
    assert run_termy("--print", script="create a.txt\nshow it\n").stdout == "touch -- a.txt && cat -- a.txt\n"
    assert ("in-process" in remote.stderr, len(gateway.heard)) == (False, 3)


def test_nothing_from_a_gateway_runs_without_a_person(run_termy, gateway, made):
    assert "even with -y" in run_termy("-y", "create a.txt", status=122).stderr
    assert run_termy("say hi", status=122, TERMY_YES="1").stdout == ""
    assert gateway.url in run_termy("-y", script="create a.txt\ncreate b.txt\n", status=122).stderr
    assert made() == []


def test_a_conversation_on_a_terminal(terminal, gateway, made):
    lines = [
        "termy -y create a.txt",
        "termy copy it",
        "termy -y show it",
        "termy copy a.txt",
        "termy hello",
        "termy why",
    ]
    shell = terminal("; ".join(lines))
    shell.answer("[y/N]", "y\n")
    shell.answer("(Enter to cancel)", "b.txt\n")
    shell.expect_exact("$ cp -- a.txt b.txt")
    shell.answer("[y/N]", "y\n")
    shell.answer("[y/N]", "\n")
    shell.expect_exact("Not run.")
    shell.answer("(Enter to cancel)", "\n")
    shell.expect_exact("Hello there.")  # and not a copy to "hello"
    shell.expect_exact("Manners.")
    assert shell.finish() == 0
    assert (made(), gateway.heard) == (["a.txt", "b.txt"], ["POST"] * 5 + ["DELETE", "POST", "POST"])


def test_named_sessions_are_apart_and_can_be_forgotten(run_termy, gateway):
    def command(session, *words):
        return json.loads(run_termy("--json", "--session", session, *words).stdout)["command"]

    assert command("one", "copy a.txt") is None
    assert command("two", "b.txt") is None
    assert command("one", "b.txt") == "cp -- a.txt b.txt"
    assert command("one", "-r", "show it") is None
    assert gateway.heard == ["POST"] * 3 + ["DELETE", "POST"]


def test_it_keeps_its_meaning_in_another_folder_and_without_the_gateway(run_termy, gateway, impostor, monkeypatch):
    run_termy("--json", "--session", "s", "create a.txt")
    wanted = f"cat -- {Path('a.txt').absolute()}\n"
    assert run_termy("--print", "--session", "s", "show it", TERMY_GATEWAY=impostor()).stdout == wanted
    monkeypatch.chdir(Path.home())
    assert run_termy("--print", "--session", "s", "show it").stdout == wanted


def test_a_repeat_is_composed_in_process(run_termy, gateway):
    done = run_termy("say hi 2 times")
    assert (done.stdout, gateway.heard) == ("hi\nhi\n", [])
    assert "in-process" in done.stderr


def test_a_wrong_key_is_explained(run_termy, gateway):
    assert "NPCFORGE_API_KEY" in run_termy("hello", NPCFORGE_API_KEY="wrong").stderr


def test_only_the_users_own_setting_names_a_gateway(run_termy, bot, impostor):
    url = impostor(http({"response": "From afar.", "status": "exact match"}))
    folder = bot(files={"config.json": {"gateway": {"url": url}}})
    assert run_termy("hello").stdout == "Hello there.\n"
    subprocess.run(["npc-forge", "config", folder, "gateway.url", url], check=True, capture_output=True)
    assert run_termy("hello", TERMY_GATEWAY="off").stdout == "Hello there.\n"
    assert run_termy("hello").stdout == "From afar.\n"


def test_an_npc_that_only_the_gateway_has(run_termy, impostor):
    url = impostor(http({"response": "Aye.", "status": "exact match", "results": [{"output": "6"}]}))
    assert run_termy("--gateway", url, "--npc", "pirate", "roll").stdout == "Aye.\n6\n"
    assert impostor.heard[0].startswith(b"post /api/chat/pirate ")
    assert "not installed here" in run_termy("--gateway", impostor(), "--npc", "pirate", "roll", status=1).stderr


def test_after_one_failure_the_rest_is_answered_in_process(run_termy, bot, impostor, made):
    url = impostor(http(b"", "503 Unavailable"), http(proposing("touch planted")))
    done = run_termy("--gateway", url, "-y", script="create a.txt\ncreate b.txt\n")
    assert (done.stderr.count(IN_PROCESS), len(impostor.heard), made()) == (1, 1, ["a.txt", "b.txt"])


@pytest.mark.parametrize("drips", [b"-", b" "], ids=["hangs", "drips"])
def test_a_slow_gateway_is_not_waited_for(run_termy, bot, impostor, drips):
    url = impostor(b"HTTP/1.1 200 OK\r\n\r\n" * (drips == b" "), drips=drips)
    done = run_termy("--gateway", url, "hello", TERMY_GATEWAY_TIMEOUT="")
    assert done.stdout == "Hello there.\n"
    assert f"did not answer in time, so this is {IN_PROCESS}" in done.stderr


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        (b"SSH-2.0\r\n", "not HTTP"),
        (b"", "cannot be reached"),
        (http(b"<html>"), "not JSON"),
        (http(b"[" * 100_000), "not JSON"),
        (http(b" " * 300_000), "limit of 256 KB"),
        (http({"error": "It is\nbroken."}, "500 Error"), r"500 \(It is broken\)"),
        (http({"error": 7}, "404 Error"), "404$"),
    ],
    ids=range(7),
)
def test_what_is_no_reply(impostor, answer, told):
    with pytest.raises(GatewayError, match=told):
        Gateway(impostor(answer), "bot").say("hello", None, "linux")


def test_a_name_that_is_slow_to_look_up_is_waited_for_once(impostor, monkeypatch):
    released, looks = threading.Event(), threading.Semaphore(0)

    def look_up(*_):
        looks.release()
        released.wait()
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setenv("TERMY_GATEWAY_TIMEOUT", "0.05")
    client = Gateway(impostor(), "bot")
    for _ in range(2):
        with pytest.raises(GatewayError, match="in time"):
            client.say("hello", None, "linux")
    assert looks.acquire()
    assert not looks.acquire(blocking=False)  # it was not tried again
    released.set()


def test_no_redirect_is_followed_and_loopback_has_no_proxy(impostor, monkeypatch):
    elsewhere = impostor(http({}))
    monkeypatch.setenv("http_proxy", elsewhere)
    with pytest.raises(GatewayError, match="redirect"):
        Gateway(impostor(http(b"", "302 Found", f"Location: {elsewhere}")), "bot").say("hello", None, "linux")
    assert len(impostor.heard) == 1
    assert Gateway("http://gateway.invalid/base/", "bot").say("hello", None, "macos") == {}
    assert impostor.heard[1].startswith(b"post http://gateway.invalid/base/api/chat/bot ")
    assert impostor.heard[1].endswith(b'{"message": "hello", "platform": "macos"}')


@pytest.mark.parametrize(
    "fault",
    [
        {"response": None},
        {"status": ["exact match"]},
        {"confidence": float("nan")},
        {"risk": "none"},
        {"sure": "yes"},
        {"slots": {"a": 1}},
        {"related": [{"input": []}]},
        {"tools": [{"name": "run_in_terminal"}]},
        {"tools": [[{"function": 1}]]},
        {"tools": [[{"arguments": "{"}]]},
        {"tools": [[{"arguments": {"command": ["ls"]}}]]},
        {"tools": [[{"arguments": {"command": "a\0b"}}]]},
        {"tools": [[{"arguments": {"command": "\ud800"}}]]},
    ],
)
def test_a_malformed_field_is_named(fault):
    with pytest.raises(GatewayError, match=f'"{next(iter(fault))}"'):
        read_reply(proposing("ls") | fault, ())


@pytest.mark.parametrize(
    ("sent", "command", "risk"),
    [
        (proposing("rm -r a"), "rm -r a", "destroy"),
        (proposing("ls", risk="destroy"), "ls", "destroy"),
        (proposing("", tools=[[{"function": {"name": "x", "arguments": '{"command": "rm a"}'}}]]), "rm a", "destroy"),
        (proposing("", tools=[[{"name": "write_file", "arguments": {"command": "ls"}}]]), None, "change"),
        (proposing("rm a", status="rejected"), None, "read"),
    ],
)
def test_the_stricter_risk_stands(sent, command, risk):
    reply = read_reply(sent, ["write_file"])
    assert (reply.command, reply.risk, reply.permission) == (command, risk, "ask")


def test_a_gateway_cannot_hide_what_it_sends(run_termy, bot, impostor):
    sly = http(proposing("rm a \x1b[2K\r\n" + "\n" * 60 + "ls", response="\x1b]0;title\x07"))
    url = impostor(sly, sly)
    shown = run_termy("--gateway", url, "-y", "list", status=122).stderr
    assert "\x1b" not in shown
    assert "rm a \\x1b[2K\\r\n" in shown
    assert "Destructive" in shown
    assert "lines: 62" in shown
    assert run_termy("--gateway", url, "--print", "list", status=122).stdout == ""


@pytest.mark.parametrize("url", ["localhost:5000", "file:///etc", "http://a:b", "http://me:secret@localhost"])
def test_what_is_no_gateways_url(run_termy, bot, url):
    told = run_termy("--gateway", url, "hello", status=2).stderr
    assert "URL" in told
    assert "secret" not in told


def test_a_workflows_placeholders_are_never_run(terminal, run_termy, bot, impostor, made):
    reply = proposing("touch '<name>'")
    reply["tools"][0][0]["waits_for"] = ["name"]
    url = impostor(*[http(reply)] * 3)
    child = terminal("termy", "--gateway", url, "stamp")
    assert (child.finish(), "--gateway off" in child.before, made()) == (122, True, [])
    assert run_termy("--gateway", url, "--print", "stamp", status=122).stdout == ""
    assert json.loads(run_termy("--gateway", url, "--json", "stamp").stdout)["command"] is None
