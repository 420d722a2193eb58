"""Fixtures for every package's tests."""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.request
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from hypothesis import settings
from werkzeug.serving import make_server

import npcforge_core
from npcforge_gateway import Settings, create_app

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch, shared_cache):
    """Each test has its own data folder, home and working folder. They share a cache, to build termy only once."""
    root = tmp_path_factory.mktemp("user")
    for name in ("forge", "home", "work"):
        (root / name).mkdir()
    (root / "forge" / "cache").symlink_to(shared_cache)
    monkeypatch.setenv("NPCFORGE_HOME", str(root / "forge"))
    monkeypatch.setenv("HOME", str(root / "home"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTHONUTF8", "1")
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(shared_cache / "bytecode"))
    for name in [name for name in os.environ if name.startswith("NPCFORGE_") and name != "NPCFORGE_HOME"]:
        monkeypatch.delenv(name)
    for name in ("TERMY_GATEWAY", "TERMY_YES", "NO_COLOR", "PYTHONDONTWRITEBYTECODE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(root / "work")
    return root / "forge"


@pytest.fixture
def write_files():
    """Write `{relative path: content}` under a folder. Content that is not text or bytes is written as JSON."""

    def write(folder, files):
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            content = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder

    return write


@pytest.fixture
def npc_folder(tmp_path, write_files):
    def make(*intents, files=None, **config):
        own = {"config.json": config, "dataset/dataset_main.json": list(intents)}
        return write_files(tmp_path / "bot", own | (files or {}))

    return make


@pytest.fixture
def make_npc(npc_folder):
    def make(*intents, files=None, plugins=(), **config):
        return npcforge_core.load(npc_folder(*intents, files=files, **config), plugins=plugins)

    return make


@pytest.fixture
def runs():
    """The `tools` of an intent that runs a shell command."""
    return lambda command: [{"name": "run_in_terminal", "arguments": {"command": command}}]


@pytest.fixture
def talk():
    """Say each line in turn, with no tool run, and return the last reply."""

    def say(npc, *lines):
        reply = None
        for line in lines:
            reply = npc.respond(line, state=reply and reply.state)
        return reply

    return say


@pytest.fixture
def install(home, write_files):
    """Put an NPC folder in the registry."""

    def put(name, /, *intents, files=None, **config):
        own = {"config.json": config, "dataset/dataset_main.json": list(intents)}
        return write_files(home / "npcs" / name, own | (files or {}))

    return put


@pytest.fixture(scope="session")
def require():
    """Skip a test whose programs are not installed, except in CI, where they must be."""

    def check(*programs):
        if (missing := [name for name in programs if not shutil.which(name)]) and not os.environ.get("CI"):
            pytest.skip(f"needs {', '.join(missing)}")

    return check


@pytest.fixture(scope="session")
def eventually():
    """Return what `attempt` returns once that is true."""

    def wait(attempt, seconds=180):
        deadline = time.monotonic() + seconds
        while not (result := attempt()):
            assert time.monotonic() < deadline, "it never came true"
            time.sleep(0.05)
        return result

    return wait


@pytest.fixture(scope="session")
def unused_port():
    def find():
        with socket.create_server(("127.0.0.1", 0)) as listener:
            return listener.getsockname()[1]

    return find


@pytest.fixture
def start_gateway(tmp_path, eventually, unused_port):
    """Run `npc-forge serve` with these variables. The result's `send` gives a status and a body."""
    processes = []

    def start(workers=2, **variables):
        port = unused_port()
        url, log = f"http://127.0.0.1:{port}", tmp_path / f"gateway-{port}.log"
        command = ["npc-forge", "serve", "--foreground", f"--port={port}", f"--workers={workers}"]
        with log.open("w") as output:
            process = subprocess.Popen(command, stdout=output, stderr=output, env=os.environ | variables)
        processes.append(process)

        def send(path, body=None, method=None):
            data = None if body is None else json.dumps(body).encode()
            request = urllib.request.Request(url + path, data, {"Content-Type": "application/json"}, method=method)
            try:
                response = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=120)
            except urllib.error.HTTPError as refusal:
                response = refusal
            with response:
                text = response.read().decode()
            return response.status, json.loads(text) if text.startswith("{") else text

        def is_up():
            assert process.poll() is None, log.read_text()
            with suppress(OSError):
                return send("/health")

        eventually(is_up)
        return SimpleNamespace(url=url, process=process, log=log, send=send)

    yield start
    for process in processes:
        process.terminate()
    for process in processes:
        process.wait()


@pytest.fixture
def live_server():
    """Start a gateway in a thread of this process, so that it can be given plugins, and return its URL."""
    servers = []

    def start(plugins=(), **settings):
        server = make_server("127.0.0.1", 0, create_app(Settings(**settings), plugins=plugins), threaded=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        servers.append(server)
        return f"http://127.0.0.1:{server.port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


class _ModelHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        fake = self.server.fake
        fake.requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
        reply = fake.replies.pop(0) if len(fake.replies) > 1 else fake.replies[0]
        status, parts = reply if isinstance(reply, tuple) else (200, fake.stream(reply))
        is_json = isinstance(parts, dict)
        self.close_connection = True
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json" if is_json else "text/event-stream")
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
            for part in [json.dumps(parts)] if is_json else parts:
                if part is None:
                    return
                if callable(part):
                    part()
                else:
                    self.wfile.write(b"%x\r\n%s\r\n" % (len(part.encode()), part.encode()))
            self.wfile.write(b"0\r\n\r\n")
        fake.finished.set()

    def log_message(self, *_):
        pass


@pytest.fixture
def model_server():
    """A stand-in for a language model's server. `config` is an NPC's `llm` object, and `requests` is what it was sent.

    It gives `replies` in order, and the last for ever. Each is a text to stream, or a status with a JSON object or with
    parts. A part is raw text, a function to call at that point, or None to drop the connection.
    """

    def chunk(text=None, finish=None, **delta):
        choice = {"index": 0, "delta": {"content": text, **delta}, "finish_reason": finish}
        return f"data: {json.dumps({'choices': [choice]})}\n\n"

    def stream(text):
        return [*(chunk(text[at : at + 4]) for at in range(0, len(text), 4)), chunk(finish="stop"), "data: [DONE]\n\n"]

    with ThreadingHTTPServer(("127.0.0.1", 0), _ModelHandler) as server:
        config = {"enabled": True, "api_url": f"http://127.0.0.1:{server.server_port}/v1", "model": "fake"}
        server.fake = SimpleNamespace(config=config, replies=["Hello."], requests=[], chunk=chunk, stream=stream)
        server.fake.finished = threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server.fake
        server.shutdown()


_OFF_THE_NETWORK = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # gateway.test stands for a host on plain http, which a browser trusts less than loopback.
    "--host-resolver-rules=MAP gateway.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_BROWSER_PATIENCE = 60_000


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running, so it must not outlive the tests that use it."""
    from playwright.sync_api import expect, sync_playwright  # slow, and most tests need no browser

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium")
    expect.set_options(timeout=_BROWSER_PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_OFF_THE_NETWORK)


class Visitor:
    """A person at a page. Whatever the browser complains of is collected in `faults`."""

    def __init__(self, page, url):
        self.page, self.faults = page, []
        self.box = page.get_by_role("textbox", name="Message")
        self.replies, self.said = page.locator(".reply"), page.locator(".said [dir]")
        self._port = urlsplit(url).port
        page.on("console", self._hear)
        page.on("pageerror", self.faults.append)
        page.on("request", lambda request: urlsplit(request.url).port == self._port or self.faults.append(request.url))

    def _hear(self, message):
        if message.type in ("error", "warning"):
            self.faults.append(f"{message.text} {message.location['url']}")

    def send(self, text):
        self.box.fill(text)
        self.box.press("Enter")

    def say(self, text):
        from playwright.sync_api import expect

        before = self.replies.count()
        self.send(text)
        expect(self.replies).to_have_count(before + 1)
        return self.replies.nth(before)

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def forgive_failed_requests(self):
        self.faults[:] = [fault for fault in self.faults if not str(fault).startswith("Failed to load resource")]


@pytest.fixture
def visit(browser):
    """Open a URL in a new profile. The test fails on any console error, and on any request to another origin."""
    visitors = []

    def open_page(url, script="", **options):
        context = browser.new_context(reduced_motion="reduce", **options)
        context.set_default_timeout(_BROWSER_PATIENCE)
        if script:
            context.add_init_script(script)
        visitors.append(Visitor(context.new_page(), url))
        visitors[-1].page.goto(url)
        return visitors[-1]

    yield open_page
    faults = [fault for visitor in visitors for fault in visitor.faults]
    for visitor in visitors:
        visitor.page.context.close()
    assert faults == []
