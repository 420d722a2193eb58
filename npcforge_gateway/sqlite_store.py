"""The default session store: one SQLite file that all workers share. It is a plugin like any other store."""

import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from npcforge_core import SessionBackend, StoreError, hookimpl
from npcforge_core.paths import state_folder

_VERSION = 1
_APPLICATION = int.from_bytes(b"NPCF")
_BUSY_SECONDS = 2.0
_SWEEP_EVERY_SECONDS = 10.0
_SCHEMA = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB NOT NULL, expires REAL NOT NULL);
    CREATE INDEX IF NOT EXISTS by_expiry ON entries (expires);
    PRAGMA application_id = {_APPLICATION};
    PRAGMA user_version = {_VERSION};
    COMMIT;
"""
_INSERT = """
    INSERT INTO entries VALUES (:key, :new, :expires)
    ON CONFLICT (key) DO UPDATE SET value = :new, expires = :expires WHERE expires <= :now
"""
_UPDATE = "UPDATE entries SET value = :new, expires = :expires WHERE key = :key AND value = :old AND expires > :now"
_SWEEP = "DELETE FROM entries WHERE rowid IN (SELECT rowid FROM entries WHERE expires <= ? LIMIT 50000)"


class SqliteStore:
    """Each change is one statement, so a worker that is killed holds no lock and leaves nothing half done."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._connections: dict[int, sqlite3.Connection] = {}  # by process, since one must not cross a fork
        self._swept_at = 0.0
        with self._errors_named(), closing(self._connect()):
            pass

    def read(self, key: str) -> bytes | None:
        with self._database() as database:
            rows = database.execute("SELECT value FROM entries WHERE key = ? AND expires > ?", (key, time.time()))
            return next((bytes(value) for (value,) in rows.fetchall()), None)

    def swap(self, key: str, old: bytes | None, new: bytes, seconds: float) -> bool:
        with self._database() as database:
            now = time.time()
            if abs(now - self._swept_at) > _SWEEP_EVERY_SECONDS:
                self._swept_at = now
                database.execute(_SWEEP, (now,))
            values = {"key": key, "old": old, "new": new, "now": now, "expires": now + seconds}
            return database.execute(_INSERT if old is None else _UPDATE, values).rowcount == 1

    def delete(self, key: str) -> None:
        with self._database() as database:
            database.execute("DELETE FROM entries WHERE key = ?", (key,))

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        with self._errors_named(), self._lock:
            if (process := os.getpid()) not in self._connections:
                self._connections[process] = self._connect()
                weakref.finalize(self, self._connections[process].close)
            yield self._connections[process]

    @contextmanager
    def _errors_named(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            mend = "Check the disk and its permissions, or move the file away to start with no sessions."
            raise StoreError(f"{self._path} cannot be used: {getattr(error, 'strerror', error)}. {mend}") from error

    def _connect(self) -> sqlite3.Connection:
        if not self._path.exists():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
        database = sqlite3.connect(self._path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            self._prepare(database)
        except BaseException:
            database.close()
            raise
        return database

    def _prepare(self, database: sqlite3.Connection) -> None:
        application, version, tables = database.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and application != _APPLICATION:
            raise StoreError(f"{self._path} is another program's database. Give the sessions a file of their own.")
        if version > _VERSION:
            raise StoreError(f"{self._path} has format version {version}, not {_VERSION}. Upgrade NPC-Forge.")
        if not tables:
            database.executescript(_SCHEMA)
        _use_write_ahead_log(database)
        # A power cut may lose the last turns, but cannot damage the file; a crash of the process loses nothing.
        database.execute("PRAGMA synchronous = NORMAL")
        database.execute("PRAGMA secure_delete = ON")


def _use_write_ahead_log(database: sqlite3.Connection) -> None:
    """SQLite does not wait for its turn to change the mode, and workers may all start at once."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            database.execute("PRAGMA journal_mode = WAL").fetchall()
            return
        except sqlite3.OperationalError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.01)


class _Sqlite:
    name = "sqlite"

    def open(self, url: str) -> SqliteStore:
        """`sqlite:` is the default file, and `sqlite:PATH` or `sqlite:///PATH` another."""
        path = url.partition(":")[2].removeprefix("//")
        if path.endswith(":memory:"):
            raise StoreError("Workers cannot share a database in memory. Give the sessions a file: sqlite:PATH.")
        return SqliteStore(Path(path).expanduser().absolute() if path else state_folder() / "gateway.sqlite3")


@hookimpl
def register_session_stores() -> list[SessionBackend]:
    return [_Sqlite()]
