import pytest

from npcforge_core import Conversation


@pytest.fixture
def intents(runs):
    return [
        {"id": "hours", "description": "Opening times.", "input": ["when are you open"], "output": "Nine to five."},
        {"id": "list", "input": ["list the files"], "tools": runs("ls"), "permission": "yolo"},
        {
            "id": "remove",
            "patterns": ["delete {path}"],
            "slots": {"path": {"type": "path", "ask": "Which?"}},
            "tools": runs("rm <||path||>"),
            "permission": "yolo",
        },
        {
            "id": "stale",
            "input": ["is the build stale"],
            "output": "No.",
            "context": [{"input": ["yes"], "tools": runs("make")}],
        },
        {"id": "secret", "input": ["open the vault"], "when": {"has_key": True}, "output": "Gold."},
    ]


@pytest.fixture
def converse(make_npc, intents, model_server):
    """A conversation with an NPC that has these `llm` settings, whose model gives these replies."""

    def start(*replies, **settings):
        model_server.replies[:] = replies or model_server.replies
        return Conversation(make_npc(*intents, name="Ada", llm=model_server.config | settings))

    return start
