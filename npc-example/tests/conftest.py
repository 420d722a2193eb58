import json
from pathlib import Path

import pytest

import npc_example


@pytest.fixture
def walkthrough():
    """The player's lines, from the NPC's own conversation test. The last but one solves the mystery."""
    tests = json.loads(Path(npc_example.__file__).with_name("tests").joinpath("test_mystery.json").read_bytes())
    return [turn["say"] for turn in tests["conversations"][0]["turns"]]
