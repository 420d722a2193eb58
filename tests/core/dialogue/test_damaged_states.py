"""A state comes back from a client or a file, and may have been changed on the way."""

import json
from contextlib import suppress

import pytest

from npcforge_core import Session, StateError

_ODD = [None, True, -1, 1.5, 10**400, "", "rejected", "\ud800", [], [[]], {}, {"a": None}]


def mutants(value):
    """Every copy of `value` that has one part replaced by something odd."""
    yield from _ODD
    if isinstance(value, dict):
        yield from (value | {key: each} for key in value for each in mutants(value[key]))
    elif isinstance(value, list):
        yield from ([*value[:at], each, *value[at + 1 :]] for at, part in enumerate(value) for each in mutants(part))


def test_a_damaged_state_is_continued_or_refused(make_npc, talk):
    npc = make_npc(
        {"patterns": "show {file}", "set": {"shown": {"add": 1}}, "output": "<||file||>"},
        {"patterns": "copy {file} [to {path}]", "slots": {"path": {"ask": "Where?"}}, "output": "<||path||>"},
        {"input": ["again"], "when": {"shown": {"min": 1}}, "output": "Again."},
    )
    asked, replies = talk(npc, "show a.txt", "show b.txt; copy it"), []
    assert asked.missing
    for state in mutants(json.loads(json.dumps(asked.state))):
        with suppress(StateError):
            replies += [npc.respond(text, state=state).response for text in ("c.txt", "again")]
    assert "b.txt c.txt" in replies


@pytest.mark.parametrize("content", [b"", b'{"version": 1', b"\xff", b"[" * 200_000], ids=len)
def test_a_damaged_session_file_is_named(home, content):
    (session := Session("bot", "one")).write({"version": 1})
    next(home.rglob("one.json")).write_bytes(content)
    with pytest.raises(StateError, match=r"one\.json cannot be read"):
        session.read()
