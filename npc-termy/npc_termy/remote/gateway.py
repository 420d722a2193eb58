"""The native routes of a gateway, which may be slow, broken or something else altogether."""

import ipaddress
import json
import os
import queue
import re
import threading
import urllib.request
from contextlib import suppress
from http import HTTPStatus
from http.client import HTTPException
from typing import Any
from urllib.parse import quote, urlsplit

from npc_termy.exits import USAGE, TermyError

_SECONDS = 0.5  # which leaves time to answer in-process within the second
_SECONDS_FOR_A_MODEL = 60.0
_LARGEST = 256 << 10  # bytes
_PLATFORMS = ("linux", "macos", "windows")


class GatewayError(Exception):
    """Its text completes "The gateway at URL ..."."""


class Gateway:
    def __init__(self, url: str, npc: str) -> None:
        self.url = _checked(url)
        self.npc = npc
        self._route = f"{self.url}/api/chat/{quote(npc, safe='')}"
        self.is_patient = False
        """Whether the next reply is expected from a language model."""
        self._timeout = _timeout()
        self._has_timed_out = False
        self._headers = {"Content-Type": "application/json", "Accept": "application/json"}
        if key := os.environ.get("NPCFORGE_API_KEY", "").strip():
            if not re.fullmatch(r"[!-~]+", key):
                raise TermyError("NPCFORGE_API_KEY cannot go in a header. It takes ASCII, and no space.", USAGE)
            self._headers["Authorization"] = f"Bearer {key}"

    def say(self, message: str, session: str | None, platform: str) -> Any:
        body = {"message": message} | ({"session": session} if session else {})
        body |= {"platform": platform} if platform in _PLATFORMS else {}
        content = self._call("POST", self._route, json.dumps(body).encode())
        try:
            return json.loads(content)
        except (ValueError, RecursionError):
            raise GatewayError("sent something that is not JSON") from None

    def forget(self, session: str) -> None:
        self._call("DELETE", f"{self._route}/sessions/{quote(session, safe='')}", None)

    @property
    def _seconds(self) -> float:
        return self._timeout or (_SECONDS_FOR_A_MODEL if self.is_patient else _SECONDS)

    def _call(self, method: str, url: str, body: bytes | None) -> bytes:
        """A socket's timeout bounds neither a name's look-up nor a reply that drips, so a thread does the waiting."""
        outcome: queue.SimpleQueue[bytes | GatewayError] = queue.SimpleQueue()

        def work() -> None:
            try:
                outcome.put(self._exchange(urllib.request.Request(url, body, self._headers, method=method)))
            except GatewayError as error:
                outcome.put(error)

        result = None
        if not self._has_timed_out:  # one run waits in vain only once
            threading.Thread(target=work, daemon=True).start()
            with suppress(queue.Empty):
                result = outcome.get(timeout=self._seconds)
        if result is None:
            self._has_timed_out = True
            raise GatewayError("did not answer in time")
        if isinstance(result, GatewayError):
            raise result
        return result

    def _exchange(self, request: urllib.request.Request) -> bytes:
        try:
            with _opener(self.url).open(request, timeout=self._seconds + 1) as response:
                status, content = response.status, bytes(response.read(_LARGEST + 1))
        except OSError as error:
            cause = getattr(error, "reason", error)
            raise GatewayError(f"cannot be reached ({getattr(cause, 'strerror', None) or cause})") from error
        except (HTTPException, ValueError) as error:
            raise GatewayError("sent something that is not HTTP") from error
        if status not in (HTTPStatus.OK, HTTPStatus.NO_CONTENT):
            raise GatewayError(f"answered with status {status}{_explanation(status, content)}")
        if len(content) > _LARGEST:
            raise GatewayError(f"sent more than the limit of {_LARGEST >> 10} KB")
        return content


def _opener(url: str) -> urllib.request.OpenerDirector:
    """It has no handler for redirects, which would take the message and the key to another place."""
    opener, handlers = urllib.request.OpenerDirector(), urllib.request
    opener.add_handler(handlers.HTTPHandler())
    opener.add_handler(handlers.UnknownHandler())
    is_local = _is_loopback(urlsplit(url).hostname or "")
    if not is_local:
        opener.add_handler(handlers.ProxyHandler())
    if not is_local or url.lower().startswith("https"):  # it may read every certificate that the system trusts
        opener.add_handler(handlers.HTTPSHandler())
    return opener


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host.removeprefix("::ffff:"))
    except ValueError:
        return f".{host}".removesuffix(".").endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def _explanation(status: int, content: bytes) -> str:
    if status == HTTPStatus.UNAUTHORIZED:
        return " (set NPCFORGE_API_KEY to its key)"
    if HTTPStatus.MULTIPLE_CHOICES <= status < HTTPStatus.BAD_REQUEST:
        return " (a redirect, which is not followed)"
    try:
        return f" ({' '.join(json.loads(content)['error'].split())[:200].rstrip('.')})"
    except (ValueError, RecursionError, TypeError, KeyError, AttributeError):
        return ""


def _checked(url: str) -> str:
    if "@" in url:
        raise TermyError("A gateway's URL takes no name or password. Put its key in NPCFORGE_API_KEY.", USAGE)
    try:
        parts = urlsplit(url)
        is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_usable = False
    if not is_usable or re.search(r"[^!-~]|[?#]", url):
        raise TermyError(f'"{url}" is not a gateway\'s URL. Give one such as http://127.0.0.1:5000, or "off".', USAGE)
    return url.rstrip("/")


def _timeout() -> float | None:
    text = os.environ.get("TERMY_GATEWAY_TIMEOUT", "").strip()
    if text and not (re.fullmatch(r"\d{1,4}(\.\d+)?", text) and float(text)):
        raise TermyError(f'TERMY_GATEWAY_TIMEOUT is "{text}". Set it to a number of seconds.', USAGE)
    return float(text) if text else None
