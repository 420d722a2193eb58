"""Who may talk to the gateway: the Host, the Origin and the key."""

import hmac
import re
from functools import lru_cache
from urllib.parse import urlsplit

from flask import Flask, Request, Response, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, Unauthorized

from npcforge_gateway.settings import Settings, is_loopback

_NEEDS_NO_KEY = "/health"
_ADDRESS = re.compile(r"[\d.]+|[\da-f]*:[\da-f:.]+")


class Guard:
    def __init__(self, settings: Settings) -> None:
        self._key = settings.api_key.encode()
        self._hosts = {name.lower().strip("[]") for name in settings.allowed_hosts}
        self._origins = {origin.lower().removesuffix("/") for origin in settings.allowed_origins}
        # DNS rebinding gives a stranger's page our address but never our key, so with a key the name is free.
        self._takes_any_host = "*" in self._hosts or (not is_loopback(settings.host) and not self._hosts)

    def protect(self, app: Flask) -> None:
        app.before_request(self._admit)
        app.after_request(self._add_headers)

    def _admit(self) -> Response | None:
        environ = request.environ
        if not self._allows_host(environ.get("HTTP_HOST", "localhost")):
            raise Forbidden("The gateway does not answer to this Host. Add the name to NPCFORGE_ALLOWED_HOSTS.")
        if "HTTP_ORIGIN" in environ and not self._allows_origin(environ["HTTP_ORIGIN"]):
            raise Forbidden("Pages from this Origin may not call the gateway. Add it to NPCFORGE_ALLOWED_ORIGINS.")
        if environ["REQUEST_METHOD"] == "OPTIONS" and "HTTP_ACCESS_CONTROL_REQUEST_METHOD" in environ:
            return _preflight(request)
        if request.path == _NEEDS_NO_KEY:
            return None
        if self._key:
            self._check_key()
        elif not _is_local(environ.get("REMOTE_ADDR") or "localhost"):  # another server may have bound it anywhere
            raise Forbidden("Without an API key the gateway serves only its own machine. Set NPCFORGE_API_KEY.")
        return None

    def _allows_host(self, header: str) -> bool:
        name = _host_name(f"//{header}")
        if self._takes_any_host or _is_local(name) or self._is_listed(name):
            return True
        return bool(self._key and _ADDRESS.fullmatch(name))  # as a load balancer's probe calls it

    def _is_listed(self, name: str) -> bool:
        return any(name == each or (each[0] == "." and f".{name}".endswith(each)) for each in self._hosts)

    def _allows_origin(self, origin: str) -> bool:
        origin = origin.lower()
        is_own_page = origin.partition("://")[2] == request.environ.get("HTTP_HOST", "?").lower()
        return is_own_page or _is_local(_host_name(origin)) or bool({origin, "*"} & self._origins)

    def _check_key(self) -> None:
        given = request.authorization
        secret = "" if given is None else given.token or given.password or ""
        if given is not None and given.type == "bearer":  # Werkzeug reads a token with "=" in it as parameters
            secret = request.headers["Authorization"].partition(" ")[2].strip()
        if hmac.compare_digest(secret.encode(errors="replace"), self._key):
            return
        # A browser then asks its user for a password, and sends it for the page's scripts and requests too.
        is_from_a_browser = request.referrer or "text/html" in request.headers.get("Accept", "")
        scheme = "basic" if is_from_a_browser and (given is None or given.type == "basic") else "bearer"
        raise Unauthorized(
            'The API key is wrong or missing. Send "Authorization: Bearer KEY"; in a browser it is the password.',
            www_authenticate=WWWAuthenticate(scheme, {"realm": "NPC-Forge"}),
        )

    def _add_headers(self, response: Response) -> Response:
        response.headers.extend([("X-Content-Type-Options", "nosniff"), ("Vary", "Origin")])
        origin = request.environ.get("HTTP_ORIGIN")
        if origin and self._allows_origin(origin):
            response.headers["Access-Control-Allow-Origin"] = origin
        return response


def _preflight(asked: Request) -> Response:
    headers = {
        "Access-Control-Allow-Methods": "GET, POST, DELETE",
        "Access-Control-Allow-Headers": asked.headers.get("Access-Control-Request-Headers", ""),
        "Access-Control-Allow-Private-Network": "true",
        "Access-Control-Max-Age": "600",
    }
    return Response(status=204, headers=headers)


_is_local = lru_cache(256)(is_loopback)


@lru_cache(256)
def _host_name(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    return "" if "@" in parts.netloc else parts.hostname or ""
