"""What a gateway needs from the place where it keeps conversations."""

from typing import Protocol


class SessionStore(Protocol):
    """Bytes by key, shared by threads and processes. Each method raises `StoreError` soon if the store is down."""

    def read(self, key: str) -> bytes | None:
        """None if there is no such key, or it has expired."""

    def swap(self, key: str, old: bytes | None, new: bytes, seconds: float) -> bool:
        """In one step: if `read` would give `old`, keep `new` for `seconds` and return True."""

    def delete(self, key: str) -> None: ...


class SessionBackend(Protocol):
    @property
    def name(self) -> str:
        """The scheme of the URLs that it opens."""

    def open(self, url: str) -> SessionStore:
        """Raise `StoreError` if `url` can never work. The process may fork afterwards, so connect on first use."""
