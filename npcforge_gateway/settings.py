"""How a gateway is set up."""

import ipaddress
import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from npcforge_core import NpcForgeError
from npcforge_core.errors import did_you_mean
from npcforge_core.registry import listings

_SWITCH = dict.fromkeys(["1", "true", "yes", "on"], True) | dict.fromkeys(["0", "false", "no", "off"], False)
_HOST = re.compile(r"\*|\.?[\w-]+(\.[\w-]+)*|\[?[\da-f]*:[\da-f.]*:[\da-f:.]*\]?", re.IGNORECASE)
_ORIGIN = re.compile(r"\*|null|[a-z][a-z\d+.-]*://[^/\s*]+/?", re.IGNORECASE)
_TEN_YEARS = 10 * 366 * 86_400


class Settings(NamedTuple):
    """Give them by name. Each has a variable: `api_key` is NPCFORGE_API_KEY."""

    host: str = "127.0.0.1"
    port: int = 5000
    workers: int = min(os.cpu_count() or 1, 4)
    api_key: str = ""
    allowed_hosts: Sequence[str] = ()
    """Names that clients may use for this server. `.example.org` takes in its subdomains, and `*` every name."""
    allowed_origins: Sequence[str] = ()
    """Sites whose pages may call it, beside those on loopback."""
    sessions: str = ""
    """The URL of a session store. Without one it is SQLite, in the state folder."""
    session_ttl: int = 86_400
    """The seconds for which an idle session is kept."""
    log_messages: bool = False
    npcs: Sequence[str] = ()
    """The names of those to serve. Without any, all that are installed are served."""

    def __repr__(self) -> str:
        return f"<Settings for {self.host}:{self.port}>"  # the key and the store's password stay out of logs

    @classmethod
    def from_environment(cls) -> Self:
        given = {name: os.environ.get(_variable(name), "").strip() for name in cls._fields}
        return cls(**{name: _parse(name, text, cls._field_defaults[name]) for name, text in given.items() if text})

    def check(self) -> None:
        """Raise `NpcForgeError` if a gateway should not start with these."""
        if not self.api_key and not is_loopback(self.host):
            raise NpcForgeError(
                f'Other machines could reach a gateway on "{self.host}", so it needs an API key. '
                "Set NPCFORGE_API_KEY to a long random text."
            )
        if not re.fullmatch(r"[!-~]*", self.api_key):
            raise NpcForgeError("The API key cannot go in a header. Use ASCII letters, digits and signs, and no space.")
        for name, least, most in (("port", 0, 65_535), ("workers", 1, 1024), ("session_ttl", 1, _TEN_YEARS)):
            if not least <= (value := getattr(self, name)) <= most:
                raise NpcForgeError(f"The setting {name} is {value}. Give a number from {least} to {most}.")
        for host in self.allowed_hosts:
            if not _HOST.fullmatch(host):
                raise NpcForgeError(f'"{host}" cannot be an allowed host. Give a name alone, as in bots.example.org.')
        for origin in self.allowed_origins:
            if not _ORIGIN.fullmatch(origin):
                raise NpcForgeError(f'"{origin}" is not an origin. Give a scheme and a host: https://example.org.')
        for name in self.npcs:
            _check_installed(name)


def is_loopback(host: str) -> bool:
    """`host` is a name or an address. No name is looked up."""
    host = host.lower().strip("[]").removeprefix("::ffff:")
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return f".{host}".removesuffix(".").endswith(".localhost")


def _check_installed(name: str) -> None:
    if name.lower() not in (installed := [listing.name for listing in listings()]):
        mend = f"{did_you_mean(name, installed)}Give --npcs or NPCFORGE_NPCS names that `npc-forge list` shows."
        raise NpcForgeError(f'"{name}" cannot be served, since it is not installed. {mend}')


def _variable(name: str) -> str:
    return f"NPCFORGE_{name.upper()}"


def _parse(name: str, text: str, default: object) -> Any:
    try:
        if isinstance(default, bool):
            return _SWITCH[text.lower()]
        if isinstance(default, int):
            return int(text)
    except (KeyError, ValueError):
        wanted = "true or false" if isinstance(default, bool) else "a whole number"
        raise NpcForgeError(f'{_variable(name)} is "{text}". Set it to {wanted}.') from None
    return tuple(text.replace(",", " ").split()) if isinstance(default, tuple) else text
