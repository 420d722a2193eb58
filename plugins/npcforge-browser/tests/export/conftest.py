import pytest
from click.testing import CliRunner

from npcforge_cli.main import main


@pytest.fixture
def export():
    def invoke(*arguments, status=0):
        result = CliRunner().invoke(main, ["export", *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return invoke


@pytest.fixture
def inn(install):
    """It has a tool that runs unasked, one that needs a yes, and a workflow."""
    install(
        "inn",
        {"id": "hello", "input": ["hello"], "output": "Welcome to **the Heron**."},
        {"id": "count", "input": ["another ale"], "set": {"ales": {"add": 1}}, "output": "Ale <||ales||>."},
        {"id": "purse", "input": ["my purse"], "when": {"gold": True}, "output": "<||gold||> gold."},
        {"id": "poor", "input": ["my purse"], "output": "Empty."},
        {"id": "guest", "input": ["my room"], "when": {"lodging": True}, "output": "Upstairs."},
        {"id": "stranger", "input": ["my room"], "output": "You have none."},
        {
            "id": "song",
            "patterns": ["play {tune:text}"],
            "tools": [{"name": "play", "arguments": {"tune": "<||tune||>"}}],
            "output": "Gladly.",
            "permission": "yolo",
        },
        {
            "id": "room",
            "input": ["rent a bed"],
            "tools": [{"name": "charge", "arguments": {"gold": 5}}],
            "set": {"lodging": True},
            "output": "Five gold.",
        },
        {
            "id": "weather",
            "input": ["how is the weather"],
            "tools": [{"name": "look", "arguments": {}, "as": "outside", "on_failure": "The shutters are stuck."}],
            "output": "It is <||outside.sky||>.",
            "permission": "yolo",
        },
        name="Marta",
        gateway={"starters": ["hello"]},
    )
    return "inn"
