import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import SimpleNamespace

import pytest
import redis

from npcforge_core import StoreError
from npcforge_redis import register_session_stores

BACKENDS = {backend.name: backend for backend in register_session_stores()}


@pytest.fixture
def server(require, unused_port, eventually):
    require("redis-server")
    port, processes = unused_port(), []
    client = redis.Redis("127.0.0.1", port, password="secret", retry=None)

    def is_up():
        with suppress(redis.RedisError):
            return client.ping()

    def start():
        options = ["--bind", "127.0.0.1", "--port", str(port), "--save", "", "--requirepass", "secret"]
        processes.append(subprocess.Popen(["redis-server", *options], stdout=subprocess.DEVNULL))
        eventually(is_up)
        return processes[-1]

    yield SimpleNamespace(url=f"redis://:secret@127.0.0.1:{port}/0", process=start(), start=start, client=client)
    client.close()
    for process in processes:
        process.kill()
        process.wait()


@pytest.fixture
def counter(install):
    install("counter", {"input": ["count"], "set": {"n": {"add": 1}}, "output": "<||n||>"})
    return lambda gateway: gateway.send("/api/chat/counter", {"message": "count", "session": "a"})


def test_a_swap_needs_the_current_value(server, eventually):
    store = BACKENDS["valkey"].open(server.url.replace("redis", "valkey"))
    swaps = [(b"x", b"0"), (None, b"1"), (None, b"2"), (b"2", b"3"), (b"1", b"\xff")]
    assert [store.swap("key", old, new, 100) for old, new in swaps] == [False, True, False, False, True]
    assert store.read("key") == b"\xff"
    assert store.swap("key", b"\xff", b"brief", 0.001)
    eventually(lambda: store.read("key") is None)


@pytest.mark.parametrize(
    "url", ["redis://:secret@localhost:port", "redis://:secret@localhost?timout=1", "redis:secret"]
)
def test_a_bad_url_is_refused_without_its_password(url):
    with pytest.raises(StoreError, match="cannot be read") as raised:
        BACKENDS["redis"].open(url)
    assert "secret" not in str(raised.value)


def test_two_gateways_carry_one_conversation(server, start_gateway, counter):
    gateways = [start_gateway(NPCFORGE_SESSIONS=server.url, NPCFORGE_SESSION_TTL="500") for _ in range(2)]
    assert [counter(gateways[n % 2])[1]["response"] for n in range(4)] == ["1", "2", "3", "4"]
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(counter, gateways * 20))
    assert sorted(int(reply["response"]) for _, reply in replies) == list(range(5, 45))
    [key] = server.client.keys()
    assert 0 < server.client.ttl(key) <= 500
    assert gateways[0].send("/api/chat/counter/sessions/a", method="DELETE")[0] == 204
    assert counter(gateways[1])[1]["response"] == "1"


def test_with_redis_hung_or_down_clients_get_503_until_it_is_back(server, start_gateway, counter):
    gateway = start_gateway(NPCFORGE_SESSIONS=server.url)
    assert counter(gateway)[0] == 200
    for fault in (signal.SIGSTOP, signal.SIGKILL):
        server.process.send_signal(fault)
        assert (counter(gateway)[0], gateway.send("/health")[0]) == (503, 503)
    server.process.wait()
    server.start()
    assert counter(gateway)[0] == 200
    assert "Redis cannot be used" in gateway.log.read_text()
    assert "secret" not in gateway.log.read_text()
