"""A load generator that does little, since whatever it spends on a request would make a slow server look better."""

import asyncio
import json
import re
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import count

from traffic import Line, Talk

_PATIENCE_SECONDS = 60
_LENGTH = re.compile(rb"\r\nContent-Length: (\d+)")
_numbers = count()

Post = Callable[[str, bytes], Awaitable[str]]


@dataclass
class Tally:
    latencies: list[float] = field(default_factory=list)
    seconds: float = 0.0
    own_seconds: float = 0.0
    """The processor time of the generator itself."""
    errors: int = 0
    """Requests that failed, or whose reply was not the one expected."""
    crossed: int = 0
    """Replies with a value from another conversation."""


@asynccontextmanager
async def connection(port: int) -> AsyncIterator[Post]:
    """It is kept alive. Any status but 200 raises `OSError`."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    head = f"HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nContent-Type: application/json\r\nContent-Length:"

    async def post(path: str, body: bytes) -> str:
        writer.write(f"POST {path} {head} {len(body)}\r\n\r\n".encode() + body)
        headers = await reader.readuntil(b"\r\n\r\n")
        if not (headers.startswith(b"HTTP/1.1 200") and (length := _LENGTH.search(headers))):
            raise OSError(headers.splitlines()[0].decode())
        return (await reader.readexactly(int(length[1]))).decode()

    try:
        yield post
    finally:
        writer.close()


class Crowd:
    """Clients that each send a line as soon as the last is answered. Each `run` goes on where they left off."""

    def __init__(self, port: int, kind: type[Talk], size: int) -> None:
        self._port = port
        self._clients = [_script(kind, client) for client in range(size)]

    async def run(self, seconds: float, tally: Tally) -> None:
        started, own = time.perf_counter(), time.process_time()
        async with asyncio.timeout(seconds + _PATIENCE_SECONDS):
            await asyncio.gather(*(self._talk(client, started + seconds, tally) for client in self._clients))
        tally.seconds += time.perf_counter() - started
        tally.own_seconds += time.process_time() - own

    async def _talk(self, client: Iterator[tuple[Talk, Line]], deadline: float, tally: Tally) -> None:
        while time.perf_counter() < deadline:
            try:
                async with connection(self._port) as post:
                    while time.perf_counter() < deadline:
                        await _exchange(post, *next(client), tally)
            except (OSError, EOFError) as error:
                _note_error(tally, repr(error))


def _script(kind: type[Talk], client: int) -> Iterator[tuple[Talk, Line]]:
    for number in _numbers:
        talk = kind(client, number)
        yield from ((talk, line) for line in talk.lines())


async def _exchange(post: Post, talk: Talk, line: Line, tally: Tally) -> None:
    body, sent = json.dumps(talk.body(line.text)).encode(), time.perf_counter()
    reply = await post(talk.path, body)
    tally.latencies.append(time.perf_counter() - sent)
    tally.crossed += talk.is_crossed(reply)
    if not talk.hear(line, reply):
        _note_error(tally, f"{line} was answered with {reply}")


def _note_error(tally: Tally, problem: str) -> None:
    if not tally.errors:
        print(f"The first error: {problem}", file=sys.stderr)
    tally.errors += 1
