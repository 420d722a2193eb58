from types import SimpleNamespace

import npcforge_core
from npcforge_core import Environment, hookimpl

INTENTS = [
    {"input": ["open the door"], "output": "Locked.", "context": [{"input": ["why"], "output": "Orders."}]},
    {"input": ["open the door"], "when": {"key": True}, "output": "Open."},
    {"input": ["open the door"], "when": {"platform": "macos", "key": False}, "output": "Sealed."},
    {"input": ["take the key"], "set": {"key": True}, "output": "Taken."},
    {"patterns": ["read {path}"], "slots": {"path": {"ask": "What?"}}, "output": "Reading <||path||>."},
]
LINES = ["why", "read it", "open the door", "why", "read a.txt", "read it", "read b.txt", "read it", "take the key"]


def test_what_was_asked_before_changes_no_reply(npc_folder):
    folder = npc_folder(*INTENTS)
    used = npcforge_core.load(folder)
    for platform in ("linux", "macos", "linux"):
        state, environment = None, Environment(platform=platform)
        for line in LINES * 2:
            reply = used.respond(line, state=state, environment=environment)
            assert reply == npcforge_core.load(folder).respond(line, state=state, environment=environment)
            state = reply.state


def test_a_request_is_matched_once_whatever_else_was_named(make_npc, talk):
    asked = []
    spy = SimpleNamespace(name="spy", match=lambda request: asked.append(request.text) or [])
    plugin = SimpleNamespace(register_matchers=hookimpl(lambda: [spy]))
    npc = make_npc(*INTENTS, matchers=["spy", "exact", "template"], plugins=[plugin])
    talk(npc, "read a.txt", "read b.txt", "read a.txt", "read b.txt")
    assert asked == ["read a.txt", "read b.txt"]


def test_a_caller_cannot_change_what_is_recalled(make_npc):
    npc = make_npc(*INTENTS)
    first = npc.respond("read a.txt purple")
    expected = first.to_dict()
    first.slots.clear()
    assert npc.respond("read a.txt purple").to_dict() == expected
