"""Sessions in Redis or Valkey, so that several gateways can carry one conversation."""

from typing import NamedTuple

from npcforge_core import SessionBackend, SessionStore, hookimpl

__all__ = ["register_session_stores"]

_SCHEMES = {"redis": "redis", "rediss": "rediss", "redis+unix": "unix"}
_SCHEMES |= {name.replace("redis", "valkey"): scheme for name, scheme in _SCHEMES.items()}


class _Backend(NamedTuple):
    name: str
    client_scheme: str

    def open(self, url: str) -> SessionStore:
        from npcforge_redis._store import RedisStore  # the client is slow to import, and only a gateway needs it

        return RedisStore(f"{self.client_scheme}:{url.partition(':')[2]}")


@hookimpl
def register_session_stores() -> list[SessionBackend]:
    return [_Backend(name, scheme) for name, scheme in _SCHEMES.items()]
