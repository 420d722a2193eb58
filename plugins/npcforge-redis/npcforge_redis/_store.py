"""The store itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil
from typing import cast

from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from npcforge_core import StoreError

_PREFIX = "npcforge:1:"  # the number is the version of this layout
_PATIENCE_SECONDS = 0.75
_SWAP = """
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3])
return 1
"""


class RedisStore:
    def __init__(self, url: str) -> None:
        try:
            # No retries: a swap whose answer was lost may have happened, and a client is better told at once.
            self._redis = Redis.from_url(
                url,
                socket_connect_timeout=_PATIENCE_SECONDS,
                socket_timeout=_PATIENCE_SECONDS,
                retry=Retry(NoBackoff(), 0),
            )
            pool = self._redis.connection_pool
            pool.connection_class(**pool.connection_kwargs)  # it does not connect, but it refuses a misspelt option
        except (ValueError, TypeError, RedisError):
            # The error's own text could quote the password.
            raise StoreError("The Redis URL cannot be read. Write it as redis://:PASSWORD@HOST:6379/0.") from None

    def read(self, key: str) -> bytes | None:
        with _as_store_error():
            return cast(bytes | None, self._redis.get(_PREFIX + key))

    def swap(self, key: str, old: bytes | None, new: bytes, seconds: float) -> bool:
        milliseconds = ceil(seconds * 1000)
        with _as_store_error():
            if old is None:
                return bool(self._redis.set(_PREFIX + key, new, px=milliseconds, nx=True))
            return bool(self._redis.eval(_SWAP, 1, _PREFIX + key, old, new, milliseconds))

    def delete(self, key: str) -> None:
        with _as_store_error():
            self._redis.delete(_PREFIX + key)


@contextmanager
def _as_store_error() -> Iterator[None]:
    try:
        yield
    except RedisError as error:
        raise StoreError(f"Redis cannot be used: {error}") from error
