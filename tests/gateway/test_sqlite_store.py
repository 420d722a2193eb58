import sqlite3
import stat
import time
from contextlib import closing
from pathlib import Path

import pytest

from npcforge_core import StoreError
from npcforge_gateway.sessions import open_store


def execute(statement):
    with closing(sqlite3.connect("a.db", isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def test_a_swap_needs_the_current_value():
    store = open_store("sqlite:a.db", ())
    swaps = [(b"x", b"0"), (None, b"1"), (None, b"2"), (b"2", b"3"), (b"1", b"4")]
    assert [store.swap("key", old, new, 100) for old, new in swaps] == [False, True, False, False, True]
    assert open_store(f"sqlite://{Path('a.db').absolute()}", ()).read("key") == b"4"
    assert stat.S_IMODE(Path("a.db").stat().st_mode) == 0o600


def test_what_has_expired_is_absent_and_then_removed(monkeypatch):
    store, now = open_store("sqlite:a.db", ()), time.time()
    store.swap("old", None, b"1", 100)
    monkeypatch.setattr(time, "time", lambda: now + 200)
    assert store.read("old") is None
    store.swap("new", None, b"1", 100)
    assert execute("SELECT key FROM entries") == [("new",)]


@pytest.mark.parametrize(
    ("prepare", "words"),
    [
        (lambda: Path("a.db").write_text("not a database, but somebody's notes"), "move the file away"),
        (lambda: execute("CREATE TABLE orders (id)"), "another program's"),
        (lambda: (open_store("sqlite:a.db", ()), execute("PRAGMA user_version = 2")), "version 2, not 1"),
    ],
)
def test_a_file_that_is_not_ours_is_left_alone(prepare, words):
    prepare()
    before = Path("a.db").read_bytes()
    with pytest.raises(StoreError, match=words):
        open_store("sqlite:a.db", ())
    assert Path("a.db").read_bytes() == before
