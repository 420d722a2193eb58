"""The APIs that a config names."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from npcforge_core import NpcForgeError, Setup
from npcforge_http._secrets import VARIABLE

URL_MEND = 'Write one such as "https://api.example.org/v1". A query goes in "query", and a password in "headers".'

_API = {
    "type": "object",
    "properties": {
        "url": {"type": "string", "examples": ["https://api.example.org/v1"]},
        "headers": {"type": "object", "additionalProperties": {"type": "string"}},
        "query": {"type": "object", "additionalProperties": {"type": ["string", "number", "boolean"]}},
        "timeout": {"type": "number", "minimum": 0.01, "maximum": 600, "examples": [5]},
        "max_bytes": {"type": "integer", "minimum": 1, "maximum": 1_000_000_000, "examples": [1_000_000]},
        "trailing_slash": {"type": "boolean"},
    },
    "additionalProperties": False,
}
_SETTINGS = {
    "type": "object",
    "properties": {"apis": {"type": "object", "additionalProperties": _API, "default": {}}},
    "additionalProperties": False,
}


class Api(NamedTuple):
    """Its texts are as the config has them, with each `${VARIABLE}` still unread."""

    name: str
    url: str = ""
    headers: Mapping[str, str] = {}
    query: Mapping[str, Any] = {}
    timeout: float = 10
    max_bytes: int = 1_000_000
    trailing_slash: bool = False

    def error(self, predicate: str) -> NpcForgeError:
        """A gateway's client may read it. It has no number but a status, so that `error = *500*` means that."""
        return NpcForgeError(f'The API "{self.name}" {predicate}')


def read_apis(setup: Setup) -> dict[str, Api]:
    apis = {name: Api(name, **own) for name, own in setup.settings("http", _SETTINGS)["apis"].items()}
    if not apis:
        mend = 'Add "http": {"apis": {"shop": {"url": "https://api.example.org/v1"}}}.'
        raise setup.error(("http", "apis"), "The HTTP tools have no API to call.", mend)
    for api in apis.values():
        place = "http", "apis", api.name
        if not VARIABLE.match(api.url) and not is_a_base_url(VARIABLE.sub("1", api.url)):
            raise setup.error((*place, "url"), "The API needs a plain http or https URL.", URL_MEND)
        for name, value in api.headers.items():
            if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) or not fits_a_header(value):
                mend = "Write it in ASCII and on one line, with no space or colon in its name."
                raise setup.error((*place, "headers", name), "This cannot be sent as a header.", mend)
    return apis


def is_a_base_url(text: str) -> bool:
    try:
        url = urlsplit(text)
        is_plain = text.isprintable() and not re.search(r"[ ?#]", text) and "@" not in url.netloc
        return is_plain and url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        return False


def fits_a_header(text: str) -> bool:
    return text.isascii() and text.isprintable()
