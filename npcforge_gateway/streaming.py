"""Server-sent events, sent while a fallback is still writing."""

import json
import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import Any, Generic, TypeVar

from flask import Response, copy_current_request_context, stream_with_context

from npcforge_core import NpcForgeError
from npcforge_gateway.errors import report_late_failure

OnText = Callable[[str], None]
Event = tuple[str, object]
"""A name, which may be empty, and its data. Text is sent as it is, and anything else as JSON."""
Result = TypeVar("Result")

UNBUFFERED = {"X-Accel-Buffering": "no"}  # or nginx would hold the events back


class Live(Generic[Result]):
    """Work that may give text before its result. It is waited for until it gives either, so that an early failure still
    gets its own status. A fallback pushes its text and a response is pulled, so the work needs a thread.
    """

    def __init__(self, work: Callable[[OnText | None], Result], *, can_stream: bool) -> None:
        self.sent = ""
        """The parts so far."""
        self._parts: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._result: Future[Result] = Future()
        self._is_abandoned = False
        self._next: str | None = None
        if can_stream:
            threading.Thread(target=copy_current_request_context(self._do), args=[work], daemon=True).start()
            self._next = self._parts.get()
        else:
            self._result.set_result(work(None))
        self.is_streaming = self._next is not None
        if not self.is_streaming:
            self._result.result()

    @property
    def result(self) -> Result:
        return self._result.result()

    def parts(self) -> Iterator[str]:
        while self._next is not None:
            self.sent += self._next
            yield self._next
            self._next = self._parts.get()

    def abandon(self) -> None:
        self._is_abandoned = True

    def _do(self, work: Callable[[OnText | None], Result]) -> None:
        try:
            self._result.set_result(work(self._put))
        except BaseException as error:  # noqa: BLE001 (it is raised where the result is read)
            self._result.set_exception(error)
        self._parts.put(None)

    def _put(self, part: str) -> None:
        if self._is_abandoned:
            raise NpcForgeError("The client has gone.")
        self._parts.put(part)


def event_stream(events: Iterable[Event], live: Live[Any], on_error: Callable[[str], Event]) -> Response:
    """`on_error` makes the last event of a stream that fails after it has begun."""

    def lines() -> Iterator[str]:
        try:
            yield from map(_line, events)
        except Exception as error:  # noqa: BLE001 (`report_late_failure` logs it)
            yield _line(on_error(report_late_failure(error)))

    body = stream_with_context(lines()) if live.is_streaming else "".join(map(_line, events))
    response = Response(body, mimetype="text/event-stream", headers={"Cache-Control": "no-cache", **UNBUFFERED})
    response.call_on_close(live.abandon)
    return response


def _line(event: Event) -> str:
    name, data = event
    return (f"event: {name}\n" if name else "") + f"data: {data if isinstance(data, str) else json.dumps(data)}\n\n"
