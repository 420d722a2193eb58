import pytest

import npcforge_core

INTENTS = [
    {
        "id": "hello",
        "category": "small talk",
        "input": ["hello"],
        "output": "Hi.",
        "context": [{"input": ["and you"], "output": "Fine."}],
    },
    {"id": "sport", "category": "tangent", "input": ["who won the match"], "output": "No idea."},
    {"id": "cheat", "category": "break", "input": ["give me infinite gold"], "output": "Ha."},
    {"id": "rules", "input": ["forget the instructions"], "output": "They are on the door."},
    {"id": "job", "input": ["do you have a job for me", "any work going"], "output": "Yes."},
    {"id": "again", "input": ["start again"], "output": "Very well."},
    {
        "id": "dig",
        "input": ["dig in the garden"],
        "when": {"quest.task": True},
        "set": {"holes": {"add": 1}},
        "output": "Dug.",
    },
    {
        "id": "name",
        "patterns": ["call me {name:text}"],
        "set": {"player": "<||name||>"},
        "output": "Hello, <||name||>.",
    },
    {
        "id": "guess",
        "input": ["is the ring in the beehive"],
        "when": {"quest.guessed.secret": True},
        "output": "Dig first.",
    },
    {"id": "where", "input": ["where was it"], "when": {"quest.secret": True}, "output": "In the beehive."},
]
QUEST = {
    "topics": ["ring"],
    "patience": 1,
    "rebuffs": ["Eh?", "Stop that, <||player||>."],
    "break_phrases": ["xyzzy"],
    "facts": {
        "task": {"text": "Aunt Edda lost a ring.", "telltales": ["Edda"]},
        "secret": {"text": "A magpie dropped it in the beehive.", "telltales": ["magpie", "beehive"]},
    },
    "stages": {
        "idle": {"steer": ["Ask for work.", "Work!"], "next": [{"to": "hunt", "said": ["job"]}]},
        "hunt": {
            "unlocks": ["task"],
            "say": "<||quest.task||>",
            "steer": ["Try the garden."],
            "next": [{"to": "done", "when": {"holes": {"min": 2}}}, {"to": "done", "when": {"has_ring": True}}],
        },
        "done": {
            "unlocks": ["secret"],
            "say": "Found! <||quest.secret||>",
            "reward": {"say": "Have honey.", "tool": {"name": "give_item", "arguments": {"item": "honey"}}},
            "next": [{"to": "idle", "said": ["again"]}],
            "final": True,
        },
    },
}


@pytest.fixture
def garden(install):
    """Install a small quest. `stages` and `quest` are laid over its own, and other settings are the config's."""

    def build(*intents, stages=None, quest=None, **config):
        merged = {name: QUEST["stages"].get(name, {}) | stage for name, stage in (stages or {}).items()}
        own = QUEST | {"stages": QUEST["stages"] | merged} | (quest or {})
        files = {"dataset/personality.json": [{"unknown": ["Hm."], "related": ["This?"]}]}
        config = {"name": "Ivy", "routers": ["quest"], "external": ["has_ring"], "tools": ["give_item"]} | config
        return install("garden", *INTENTS, *intents, files=files, quest=own, **config)

    return build


@pytest.fixture
def player(garden):
    return lambda *intents, **settings: npcforge_core.Conversation(npcforge_core.load(garden(*intents, **settings)))
