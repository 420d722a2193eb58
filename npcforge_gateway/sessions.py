"""Conversation states in a store, changed so that turns taken at the same time all count."""

import hashlib
import json
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from werkzeug.exceptions import Conflict

from npcforge_core import PluginError, SessionStore, StateError, StoreError
from npcforge_core.plugins import Plugins
from npcforge_gateway import sqlite_store

StateJson = Mapping[str, Any]
Result = TypeVar("Result")
Step = Callable[[StateJson | None], tuple[StateJson, Result]]

_LEASE_SECONDS = 3.0
_PATIENCE_SECONDS = 60.0
_BUSY = "The session is busy with other messages. Send this one again."


def open_store(url: str, plugins: Sequence[object]) -> SessionStore:
    scheme, colon, _ = (url := url or "sqlite:").partition(":")
    if not colon or not scheme.replace("+", "").isalnum():
        raise PluginError("The session store is not a URL. Give one such as sqlite:PATH or redis://HOST:6379/0.")
    store: SessionStore = Plugins([sqlite_store, *plugins]).select("sessions", scheme.lower()).open(url)
    return store


class Sessions:
    def __init__(self, store: SessionStore, seconds: float) -> None:
        self._store = store
        self._seconds = seconds

    def advance(self, npc: str, session: str, step: Step[Result], *, is_repeatable: bool) -> Result:
        """Take `step` from the session's state, and keep the state that it returns."""
        take = self._take_until_it_counts if is_repeatable else self._take_once
        return take(_key(npc, session), step, time.monotonic() + _PATIENCE_SECONDS)

    def forget(self, npc: str, session: str) -> None:
        self._store.delete(_key(npc, session))

    def recall(self, digest: str) -> StateJson | None:
        """The state after a history of messages. It is only a cache, so one that cannot be read is a miss."""
        with suppress(StateError):
            return _decode(self._store.read(f"history:{digest}"))
        return None

    def remember(self, digest: str, state: StateJson) -> None:
        key, new = f"history:{digest}", _encode(state)
        if not self._store.swap(key, None, new, self._seconds) and (old := self._store.read(key)) != new:
            self._store.swap(key, old, new, self._seconds)

    def check(self) -> None:
        """Raise `StoreError` if the store is down."""
        self._store.read("health")

    def _take_until_it_counts(self, key: str, step: Step[Result], deadline: float) -> Result:
        """It takes no lock: if another step got in first, this one is taken again from the newer state."""
        while time.monotonic() < deadline:
            state, result = step(_decode(old := self._store.read(key)))
            if self._store.swap(key, old, _encode(state), self._seconds):
                return result
        raise Conflict(_BUSY)

    def _take_once(self, key: str, step: Step[Result], deadline: float) -> Result:
        with self._lease(f"lease:{key}", deadline):
            state, result = step(_decode(old := self._store.read(key)))
            # The session may have expired meanwhile.
            if any(self._store.swap(key, each, _encode(state), self._seconds) for each in (old, None)):
                return result
        raise Conflict(_BUSY)

    @contextmanager
    def _lease(self, key: str, deadline: float) -> Iterator[None]:
        """It is short and renewed, so that a slow tool keeps it and a killed worker does not."""
        token, done = os.urandom(16), threading.Event()
        while not self._store.swap(key, None, token, _LEASE_SECONDS):
            if time.monotonic() > deadline:
                raise Conflict(_BUSY)
            time.sleep(0.01)

        def renew() -> None:
            while not done.wait(_LEASE_SECONDS / 4):
                with suppress(StoreError):
                    self._store.swap(key, token, token, _LEASE_SECONDS)

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            done.set()
            with suppress(StoreError):
                self._store.swap(key, token, b"released", 0.001)  # not `delete`: it may be another's by now


def _key(npc: str, session: str) -> str:
    """Whoever knows a session's name can continue it, so the store does not hold the name."""
    return f"session:{npc}:{hashlib.sha256(session.encode(errors='surrogatepass')).hexdigest()}"


def _encode(state: StateJson) -> bytes:
    return json.dumps(state, separators=(",", ":")).encode()


def _decode(stored: bytes | None) -> StateJson | None:
    try:
        state: StateJson | None = json.loads(stored or b"null")
    except ValueError as error:
        raise StateError("The stored state is damaged.") from error
    return state
