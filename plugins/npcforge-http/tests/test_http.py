import gzip
import json
import logging
import os
import socket
import ssl
import subprocess
import sys
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, quote, urlsplit

import pytest

import npcforge_core
from npcforge_core import Conversation, DatasetError, NpcForgeError

KEY = "k3y/with+signs"
WITH_KEY = {"headers": {"Authorization": "Bearer ${SHOP_KEY}"}, "query": {"key": "${SHOP_KEY}"}}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def respond(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(
            SimpleNamespace(method=self.command, path=self.path, headers=self.headers, body=self.body)
        )
        self.server.answer(self)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond  # noqa: N815

    def handle(self):
        with suppress(OSError):
            super().handle()

    def send(self, status=200, body=b"{}", **headers):
        self.send_response(status)
        for name, value in ({"Content_Length": len(body)} | headers).items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SHOP_KEY", KEY)


@pytest.fixture
def serve():
    servers = []

    def start(answer=Handler.send, tls=None):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.socket.listen(64)
        server.answer, server.seen = answer, []
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def api(serve):
    return serve()


@pytest.fixture
def shop(make_npc, api):
    def make(*intents, **settings):
        http = {"apis": {"shop": {"url": f"{api.url}/v1", "timeout": 60} | settings}}
        return make_npc(*intents or [{"input": ["hi"], "output": "Hi."}], tools=["http_get", "http_send"], http=http)

    return make


@pytest.fixture
def call(shop):
    """The output of one call, or the text of its failure."""

    def run(tool="http_get", settings=None, **arguments):
        try:
            return shop(**settings or {}).tools[tool].run(arguments, None).output
        except NpcForgeError as error:
            return str(error)

    return run


def workflow(pattern, tool, arguments, **more):
    failure = "<||if error = *404*||>No such order.<||else||><||error||><||/if||>"
    step = {"name": tool, "arguments": arguments, "as": "order", "on_failure": failure}
    return {"patterns": [pattern], "tools": [step], "permission": "yolo", "output": "Done."} | more


def say(npc, line):
    talk = Conversation(npc)
    return talk.say(line), talk.run()


def test_an_order_is_looked_up(shop, api):
    api.answer = lambda it: it.send(200, b'{"total": 9.50}') if "/12?" in it.path else it.send(404)
    path = {"api": "shop", "path": ["orders", "<||n||>"], "explanation": "Looks it up."}
    npc = shop(workflow("order {n:integer}", "http_get", path, output="It costs <||order.total||>."), **WITH_KEY)
    assert [say(npc, line)[1].response for line in ("order 12", "order 13")] == ["It costs 9.50.", "No such order."]
    assert api.seen[0].path == "/v1/orders/12?key=k3y%2Fwith%2Bsigns"
    assert api.seen[0].headers["Authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize("value", ["../admin", "a?key=b&c#d", "//x", "%2e%2e", "a\r\nX: y", "é \\;", "${SHOP_KEY}"])
def test_a_value_stays_in_its_place(call, api, value):
    assert call("http_send", path=["orders", value], query={"q": value}, body={"note": value}) == "{}"
    [seen] = api.seen
    assert urlsplit(seen.path).path == f"/v1/orders/{quote(value, safe='')}"
    assert (parse_qsl(urlsplit(seen.path).query), json.loads(seen.body)) == ([("q", value)], {"note": value})


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        *[("http_get", {"path": ["orders", segment]}, "cannot be empty") for segment in ("", ".", "..")],
        ("http_get", {"path": "orders/1"}, 'Write it as ["orders", '),
        ("http_get", {"path": [["a"]]}, "a list of segments"),
        ("http_get", {"path": ["\udc80"]}, "not valid Unicode"),
        ("http_get", {"query": "a=b"}, "must be an object"),
        ("http_get", {"query": {"a": {"b": 1}}}, "must be an object"),
        ("http_get", {"query": {"KEY": "mine"}}, "a call cannot give it"),
        ("http_get", {"api": "shops"}, 'must be "shop"'),
        ("http_get", {"method": "DELETE"}, 'must be "GET"'),
        ("http_get", {"body": {}}, 'no argument "body"'),
        ("http_get", {"params": {}}, 'no argument "params"'),
        ("http_send", {"method": "GET"}, 'must be "POST" or'),
        ("http_send", {"body": '{"a": 1}'}, "an object or a list"),
        *[("http_send", {"body": [{"$number": text}]}, "not a number") for text in ("nan", "1e999", "[1]", "9" * 400)],
        ("http_send", {"body": [{"$boolean": "maybe"}]}, "not true or false"),
    ],
)
def test_a_bad_call_sends_nothing(call, api, tool, arguments, words):
    assert words in call(tool, WITH_KEY, **arguments)
    assert api.seen == []


def test_unfilled_slots_are_left_out_and_marked_values_are_converted(shop, api):
    body = {"n": {"$number": "<||n||>"}, "text": "<||n||>", "at": [{"$number": "<||price||>"}], "none": None}
    arguments = {
        "query": {"price": "<||price||>", "tag": ["a", 0, False]},
        "body": body | {"gift": {"$boolean": "yes"}},
    }
    npc = shop(
        workflow("buy {n:integer} [at {price:number}]", "http_send", arguments, slots={"price": {"default": ""}})
    )
    assert [say(npc, line)[1].response for line in ("buy 3", "buy 3 at 2.5")] == ["Done.", "Done."]
    assert [seen.path for seen in api.seen] == ["/v1?tag=a&tag=0&tag=false", "/v1?price=2.5&tag=a&tag=0&tag=false"]
    assert api.seen[0].body == b'{"n": 3, "text": "3", "at": [], "none": null, "gift": true}'
    assert (json.loads(api.seen[1].body)["at"], api.seen[1].headers["Content-Type"]) == ([2.5], "application/json")


@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH", "DELETE"])
def test_methods_and_an_empty_answer(call, api, method):
    api.answer = lambda it: it.send(204, b"")
    assert call("http_send", {"trailing_slash": True}, method=method, path=["orders", 7]) == ""
    assert (api.seen[0].method, api.seen[0].path) == (method, "/v1/orders/7/")


def test_of_several_apis_a_call_must_name_one(make_npc, serve):
    one, two = serve(), serve()
    http = {"apis": {"one": {"url": one.url}, "two": {"url": two.url}}}
    npc = make_npc(
        workflow("go", "http_get", {"api": "two"}), workflow("stay", "http_get", {}), tools=["http_get"], http=http
    )
    assert [say(npc, line)[1].response for line in ("go", "stay")] == [
        "Done.",
        'The call\'s "api" must be "one" or "two".',
    ]
    assert (len(one.seen), len(two.seen)) == (0, 1)


def test_a_failure_gives_the_status_alone(call, api):
    api.answer = lambda it: it.send(500, b'{"trace": "private"}')
    assert call(path=["404"]) == 'The API "shop" answered with status 500.'


@pytest.mark.parametrize("body", [b"OK", b"\xff", b"[" * 100_000], ids=["text", "binary", "deep"])
def test_an_answer_that_is_not_json_fails_a_read_but_not_a_change(call, api, body):
    api.answer = lambda it: it.send(200, body)
    assert (call(), call("http_send")) == ('The API "shop" answered with status 200, but not with JSON.', "")


def test_an_api_that_is_down(call):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        settings = {"url": f"http://127.0.0.1:{deaf.getsockname()[1]}"}
        assert call(settings=settings) == 'The API "shop" could not be reached.'


@pytest.mark.parametrize(
    ("status", "method", "body"), [(303, "GET", b""), (307, "POST", b"[1]"), (308, "POST", b"[1]")]
)
def test_a_redirect_within_the_api_is_followed_with_the_configs_query(call, api, status, method, body):
    api.answer = lambda it: it.send() if "new" in it.path else it.send(status, Location="/new?key=other&a=%2F")
    assert call("http_send", WITH_KEY, body=[1]) == "{}"
    last = api.seen[-1]
    assert (last.method, last.path, last.body) == (method, "/new?a=%2F&key=k3y%2Fwith%2Bsigns", body)


def test_a_moved_post_does_not_pass_for_done(call, api):
    api.answer = lambda it: it.send() if "new" in it.path else it.send(301, Location="/new")
    assert (call(), call("http_send")) == ("{}", 'The API "shop" answered with status 301.')


@pytest.mark.parametrize("target", ["http://127.0.0.1:{other}", "https://127.0.0.1:{own}", "//localhost:{own}"])
def test_a_redirect_elsewhere_is_refused(call, api, serve, target):
    other = serve()
    api.answer = lambda it: it.send(302, Location=target.format(own=api.server_port, other=other.server_port))
    assert "status 302, a redirect elsewhere" in call()
    assert (len(api.seen), other.seen) == (1, [])


def test_a_redirect_loop_ends(call, api):
    api.answer = lambda it: it.send(302, Location="/v1")
    assert "too many times" in call()
    assert len(api.seen) == 6


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"], ids=["headers", "body"])
def test_a_server_that_drips_is_cut_off(call, api, start):
    was_cut = threading.Event()

    def drip(it):
        with suppress(OSError):
            it.wfile.write(start)
            while not was_cut.wait(0.02):
                it.wfile.write(b"1")
        was_cut.set()

    api.answer = drip
    assert call(settings={"timeout": 1}) == 'The API "shop" timed out.'
    assert was_cut.wait(60)


def test_nothing_is_sent_after_a_slow_name_lookup_has_timed_out(call, api, monkeypatch):
    gave_up, look_up, threads = threading.Event(), socket.getaddrinfo, []

    def slowly(*arguments):
        threads.append(threading.current_thread())
        gave_up.wait(60)
        return look_up(*arguments)

    monkeypatch.setattr(socket, "getaddrinfo", slowly)
    assert call("http_send", {"timeout": 0.5}) == 'The API "shop" timed out.'
    gave_up.set()
    threads[0].join()
    assert api.seen == []


@pytest.mark.parametrize(
    ("encoding", "pack"), [("identity", bytes), ("gzip", gzip.compress), ("deflate", zlib.compress)]
)
def test_the_size_is_bounded_once_unpacked(call, api, encoding, pack):
    api.answer = lambda it: it.send(200, pack(b"[1]".ljust(5000)), Content_Encoding=encoding)
    assert call(settings={"max_bytes": 5000}) == "[1]"
    assert 'more than its "max_bytes"' in call(settings={"max_bytes": 4999})


def test_an_endless_answer_is_dropped(call, api):
    def flood(it):
        it.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        while True:
            it.wfile.write(b" " * 65536)

    api.answer = flood
    assert 'more than its "max_bytes"' in call()


@pytest.mark.parametrize(
    "answer",
    [
        lambda it: it.send(200, gzip.compress(b"12345")[:-8], Content_Encoding="gzip"),
        lambda it: it.send(200, b"12345", Content_Encoding="br"),
        lambda it: it.send(200, b"123", Content_Length=5, Connection="close"),
        lambda it: it.wfile.write(f"nonsense {KEY}\r\n\r\n".encode()),
    ],
)
def test_a_broken_answer(call, api, answer):
    api.answer = answer
    assert call() == 'The API "shop" sent a broken answer.'


def test_a_secret_that_the_api_repeats_appears_nowhere(shop, api, caplog):
    def echo(it):
        if "new" not in it.path:
            return it.send(302, Location=it.path.replace("v1", "new"))
        repeated = json.dumps({"next": it.path, "you": it.headers["Authorization"]})
        return it.send(200, repeated.replace("/", "\\/").encode())

    caplog.set_level(logging.DEBUG)
    api.answer = echo
    npc = shop(workflow("go", "http_get", {}, output="<||order.next||>, <||order.you||>"), **WITH_KEY)
    reply, outcome = say(npc, "go")
    assert outcome.response == "/new?key=[secret], Bearer [secret]"
    assert "k3y" not in f"{reply.to_dict()} {outcome} {caplog.text} {npc.tools}"


def test_variables_are_read_at_each_call(shop, api, monkeypatch):
    npc = shop(workflow("go", "http_get", {}), url="${SHOP_URL}/v2", **WITH_KEY)
    assert "variable SHOP_URL, which is not set" in say(npc, "go")[1].response
    monkeypatch.setenv("SHOP_URL", "nonsense")
    assert "no usable URL" in say(npc, "go")[1].response
    monkeypatch.setenv("SHOP_URL", api.url)
    assert say(npc, "go")[1].response == "Done."
    monkeypatch.setenv("SHOP_KEY", "k3y\nX: y")
    assert say(npc, "go")[1].response.endswith("SHOP_KEY, which holds a character that cannot be sent.")
    assert len(api.seen) == 1


def test_only_a_remote_api_goes_through_the_proxy(call, api, serve, monkeypatch):
    proxy, look_up = serve(), socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *rest: look_up("127.0.0.1", *rest))
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "near.test")
    for host in ("127.0.0.1", "localhost", "[::1]", "near.test", "far.test"):
        assert call(settings={"url": f"http://{host}:{api.server_port}"}) == "{}"
    assert (len(api.seen), [urlsplit(seen.path).hostname for seen in proxy.seen]) == (4, ["far.test"])


def test_certificates_are_checked_and_read_once(call, serve, require, monkeypatch, tmp_path):
    require("openssl")
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
    names = ["-subj", "/CN=shop", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command.split(), *names], cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    settings = {"url": serve(tls=tls).url}
    assert "certificate that is not trusted" in call(settings=settings)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
    assert call(settings=settings) == "{}"
    (tmp_path / "cert.pem").unlink()
    assert call(settings=settings) == "{}"


def test_threads_get_their_own_answers(shop, api):
    api.answer = lambda it: it.send(200, it.path.rpartition("/")[2].encode())
    tool = shop().tools["http_get"]
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(lambda n: int(tool.run({"path": [n]}, None).output), range(64))) == list(range(64))


@pytest.mark.parametrize(
    ("settings", "place"),
    [
        *[
            ({"url": url}, "shop.url")
            for url in ("", "shop.test", "ftp://a", "http://a/?b=c", "http://me:pw@a", "http://a:b")
        ],
        ({"headers": {"X-Key:": "a"}}, "X-Key:"),
        ({"timeout": "5"}, "shop.timeout"),
        ({"timeuot": 5}, 'Did you mean "timeout"'),
    ],
)
def test_a_bad_config_names_the_place(shop, settings, place):
    with pytest.raises(DatasetError) as caught:
        shop(**settings)
    assert "config.json" in str(caught.value)
    assert place in str(caught.value)


def test_the_tools_need_an_api(npc_folder):
    [found] = npcforge_core.validate(npc_folder({"input": ["hi"], "output": "Hi."}, tools=["http_get"]))
    assert "no API" in found.problem


def test_httpx_is_not_imported_until_a_call_is_made(shop):
    folder = shop(workflow("go", "http_get", {})).folders[0]
    script = (
        "import sys, npcforge_core as c; assert c.load(sys.argv[1]).respond('go').calls; print('httpx' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, folder], text=True) == "False\n"
