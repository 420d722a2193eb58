"""HTTP to an OpenAI-compatible server, within a time limit, with every failure put in words."""

import ipaddress
import json
import os
import queue
import ssl
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

import httpx

from npcforge_core import NpcForgeError
from npcforge_llm._settings import Settings

_CONNECT_SECONDS = 5.0
_ERROR_BYTES, _ERROR_CHARACTERS = 20_000, 200
_WAITING_PARTS = 256


class ModelError(NpcForgeError):
    """The server gave no usable answer."""

    def __init__(self, problem: str, status: int = 0) -> None:
        super().__init__(problem)
        self.status = status


class Call:
    """One request. A thread does the reading, because httpx limits only each wait and a server can drip for ever.

    With `is_total` the time limit is for all of the response, and otherwise for each part of it.
    """

    def __init__(self, settings: Settings, route: str, body: Mapping[str, Any], *, is_total: bool) -> None:
        self._settings = settings
        self._deadline = time.monotonic() + settings.timeout if is_total else None
        self._arrivals: queue.Queue[Any] = queue.Queue(_WAITING_PARTS)
        self._is_closed = False
        threading.Thread(target=self._fetch, args=[route, json.dumps(body), _headers(settings)], daemon=True).start()
        response: httpx.Response = self._next()
        self.status, self.headers = response.status_code, response.headers

    def __iter__(self) -> Iterator[bytes]:
        while (part := self._next()) is not None:
            yield part

    def close(self) -> None:
        """The connection is dropped at its next part, which tells the server to stop writing."""
        self._is_closed = True

    def raise_for_status(self) -> None:
        if self.status == httpx.codes.OK:
            return
        content = b""
        with suppress(ModelError):
            for part in self:
                if len(content := content + part) > _ERROR_BYTES:
                    break
        problem = f"{self._settings.base_url} answered {self.status}"
        with suppress(ValueError, RecursionError):
            problem += f": {complaint(json.loads(content), self._settings)}"
        if self.status in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
            problem += f" (the key is read from {self._settings.api_key_variable})"
        raise ModelError(problem, self.status)

    def _next(self) -> Any:
        seconds = self._settings.timeout if self._deadline is None else self._deadline - time.monotonic()
        arrival: Any = TimeoutError()
        with suppress(queue.Empty):
            arrival = self._arrivals.get(timeout=seconds) if seconds > 0 else arrival
        if isinstance(arrival, Exception):
            self.close()
            raise ModelError(f"{self._settings.base_url} {self._describe(arrival)}") from None
        return arrival

    def _describe(self, error: Exception) -> str:
        if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
            return f"cannot be reached ({error or 'no answer'}). Start the server, or mend llm.api_url."
        if isinstance(error, TimeoutError | httpx.TimeoutException):
            return f"took longer than llm.timeout, which is {self._settings.timeout:g} s."
        return f"broke off its answer ({type(error).__name__})."

    def _fetch(self, route: str, content: str, headers: Mapping[str, str]) -> None:
        settings = self._settings
        try:
            url = httpx.URL(f"{settings.base_url}/{route}{'?' * bool(settings.query)}{settings.query}")
            timeout = httpx.Timeout(settings.timeout, connect=min(settings.timeout, _CONNECT_SECONDS))
            verify, is_remote = _tls(url.scheme == "https"), not _is_loopback(url.host)
            with (
                httpx.Client(timeout=timeout, verify=verify, trust_env=is_remote) as client,
                client.stream("POST", url, content=content, headers=headers) as response,
            ):
                if self._hand_over(response) and all(map(self._hand_over, response.iter_bytes())):
                    self._hand_over(None)
        except Exception as error:  # noqa: BLE001 (it is raised in the thread that waits)
            self._hand_over(error)

    def _hand_over(self, arrival: object) -> bool:
        """Return whether anybody is still reading."""
        while not self._is_closed:
            with suppress(queue.Full):
                self._arrivals.put(arrival, timeout=0.1)
                return True
        return False


def complaint(body: Any, settings: Settings) -> str:
    """The message in an error's body, in any of the shapes that servers give it."""
    for key in ("error", "detail", "message"):
        body = body.get(key, body) if isinstance(body, dict) else body
    key = os.environ.get(settings.api_key_variable, "").strip()
    return (str(body).replace(key, "…") if key else str(body))[:_ERROR_CHARACTERS]


def _headers(settings: Settings) -> dict[str, str]:
    key = os.environ.get(settings.api_key_variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ModelError(f"{settings.api_key_variable} has characters that no key has. Set it again.")
    # By Via, a gateway that has been made its own model can tell, and does not go round in circles.
    headers = {"Content-Type": "application/json", "Accept-Encoding": "identity", "Via": "1.1 npc-forge"}
    return headers | ({"Authorization": f"Bearer {key}"} if key else {})


@cache
def _tls(is_needed: bool) -> ssl.SSLContext:
    """Loading the certificates takes longer than a local model's first word."""
    return httpx.create_ssl_context() if is_needed else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
