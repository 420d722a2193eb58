"""The log of rejected messages."""

import os
import stat
import subprocess
import sys

import pytest

from npcforge_core import Conversation, StateError, misses
from npcforge_core.dialogue.state import State
from npcforge_core.misses import MissLog

HELLO = {"id": "hello", "input": ["hello"], "output": "Hi.", "set": {"met": True, "essay": "x" * 500}}


def logged():
    return [miss.text for miss in MissLog("bot").read()]


def test_only_rejections_are_logged_and_privately(make_npc):
    conversation = Conversation(make_npc(HELLO, log_misses=True))
    for text in ["hello", "sing a song", " ", "x" * 10_001, "two\nlines \udc80"]:
        conversation.say(text)
    assert logged() == ["sing a song", "two\nlines \udc80"]
    assert next(MissLog("bot").read()).variables == {"met": True}
    assert stat.S_IMODE(MissLog("bot").path.stat().st_mode) == 0o600


def test_probes_are_not_logged(make_npc):
    npc = make_npc(HELLO, log_misses=True)
    npc.respond("sing")
    Conversation(npc).alternatives("sing")
    Conversation(npc).say("sing", escalate=True)
    assert logged() == []


def test_it_is_off_by_default_and_then_not_imported(npc_folder):
    code = "import sys, npcforge_core as c; c.Conversation(c.load(sys.argv[1])).say('sing'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, npc_folder(HELLO)], text=True).split()
    assert "npcforge_core.conversation" in modules
    assert "npcforge_core.misses" not in modules
    assert logged() == []


@pytest.mark.parametrize("obstacle", [os.mkdir, os.mkfifo, lambda path: path.symlink_to(path.with_name("elsewhere"))])
def test_a_log_that_cannot_be_written_fails_no_turn(make_npc, obstacle):
    (path := MissLog("bot").path).parent.mkdir(parents=True)
    obstacle(path)
    assert Conversation(make_npc(HELLO, log_misses=True)).say("sing").reason == "unknown"
    assert logged() == []


def test_the_oldest_give_way(monkeypatch):
    monkeypatch.setattr(misses, "_FILE_BYTES", 1000)
    for number in range(200):
        MissLog("bot").note(f"message {number}", "unknown", State())
    assert 10 < len(logged()) < 30
    assert logged() == [f"message {number}" for number in range(200 - len(logged()), 200)]
    MissLog("bot").clear()
    assert logged() == []


def test_processes_lose_nothing_even_as_the_file_turns_over():
    code = (
        "import sys; from npcforge_core.misses import MissLog, State\n"
        "for n in range(300): MissLog('bot').note(f'{sys.argv[1]} {n} ' + 'x' * 300, 'unknown', State())"
    )
    writers = [subprocess.Popen([sys.executable, "-c", code, name]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert len(list(MissLog("bot").path.parent.glob("older.jsonl"))) == 1
    assert len(set(logged())) == 900


def test_damaged_lines_are_passed_over_and_a_newer_version_is_refused():
    (log := MissLog("bot")).note("sing", "unknown", State())
    sound = log.path.read_bytes()
    log.path.write_bytes(b'{"version": 1, "te\n[]\n\xff\n' + sound.replace(b'"sing"', b"5") + sound)
    assert logged() == ["sing"]
    log.path.write_bytes(sound.replace(b'"version": 1', b'"version": 2'))
    with pytest.raises(StateError, match="format version 2"):
        logged()
