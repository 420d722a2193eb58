"""One call's connections: how they are routed, and how they are cut when its time is up.

Calls share no socket, so threads and forked workers need no care, and cutting one call off harms no other.
"""

import ipaddress
import logging
import os
import socket
import ssl
import threading
import urllib.request
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from typing import Any

import httpx

_THREAD = "npcforge-http"

# At DEBUG these log the headers of a response, where a redirect may repeat a secret.
for _name in ("http11", "proxy", "socks"):
    logging.getLogger(f"httpcore.{_name}").addFilter(lambda record: threading.current_thread().name != _THREAD)


class Connection:
    """It uses httpx's transport without its client, which would log each URL, keep cookies and follow redirects."""

    def __init__(self, origin: httpx.URL, seconds: float) -> None:
        trusted = os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")
        tls = _tls_context(*trusted) if origin.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._transport = httpx.HTTPTransport(verify=tls, proxy=_proxy_for(origin))
        self._seconds = seconds
        self._sockets: list[socket.socket] = []
        self._is_over = False
        self._lock = threading.Lock()

    def send(self, request: httpx.Request) -> httpx.Response:
        request.extensions = {"timeout": httpx.Timeout(self._seconds).as_dict(), "trace": self._note_socket}
        return self._transport.handle_request(request)

    def within_deadline(self, work: Callable[[], str]) -> str:
        """httpx's timeouts start again with each byte and do not cover looking up a name, hence the thread."""
        outcome = Future[str]()

        def run() -> None:
            try:
                with self._transport:
                    outcome.set_result(work())
            except Exception as error:  # noqa: BLE001 (it is raised in the caller's thread)
                outcome.set_exception(error)

        threading.Thread(target=run, name=_THREAD, daemon=True).start()
        try:
            return outcome.result(self._seconds)
        finally:
            self._cut()

    def _note_socket(self, event: str, details: Mapping[str, Any]) -> None:
        if event.endswith(".connect_tcp.complete"):
            with self._lock:  # a copy, since TLS takes the original over
                self._sockets.append(details["return_value"].get_extra_info("socket").dup())
            if self._is_over:  # nothing may be sent once the caller has been told that the call failed
                self._cut()

    def _cut(self) -> None:
        with self._lock:
            self._is_over = True
            while self._sockets:
                with self._sockets.pop() as each, suppress(OSError):
                    each.shutdown(socket.SHUT_RDWR)


@cache
def _tls_context(*trusted: str | None) -> ssl.SSLContext:
    """Reading the certificates takes longer than most calls. httpx reads the variables that are this cache's key."""
    return httpx.create_ssl_context()


def _proxy_for(origin: httpx.URL) -> str | None:
    if _is_loopback(origin.host) or urllib.request.proxy_bypass(origin.netloc.decode()):
        return None
    proxies = urllib.request.getproxies()
    proxy = proxies.get(origin.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified
