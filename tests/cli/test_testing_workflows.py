"""Conversation tests with stand-ins for a workflow's steps."""

from pathlib import Path

import pytest

FAILURE = "<||if error = *404*||>No order <||n||>.<||else||>Try later.<||/if||>"
ORDER = {
    "id": "order",
    "patterns": ["order {n:integer}"],
    "tools": [
        {"arguments": {"command": "touch ran"}, "as": "order", "on_failure": FAILURE},
        {"name": "write_file", "arguments": {"file_path": "ran", "file_content": "a"}},
        {"name": "write_file", "arguments": {"file_path": "ran", "file_content": "<||order.status||>"}},
    ],
    "set": {"last": "<||order.status||>", "asked": {"add": 1}},
    "output": "It is <||order.status||>.",
    "permission": "yolo",
}
AGAIN = {"id": "again", "input": ["and the last one"], "output": "Still <||last||>.", "tools": ["touch ran"]}
LATE = {"order": {"status": "late"}}


@pytest.fixture
def play(forge, npc_folder):
    def run(*turns, status=0, **config):
        files = {"tests/test_a.json": {"conversations": [{"name": "a", "turns": turns}]}}
        output = forge("test", npc_folder(ORDER, AGAIN, files=files, **config), "--quick", status=status).output
        assert not Path("ran").exists()
        return output

    return run


def test_a_workflow_speaks_and_sets_from_stand_ins(play, caplog):
    output = play(
        {"say": "order 1", "results": LATE, "response": "It is late.", "variables": {"last": "late", "asked": 1}},
        {"say": "order 2", "fails": {"order": "status 404"}, "response": "No order 2.", "variables": {"asked": 1}},
        {"say": "order 3", "results": {"order": {}}, "response": "Try later."},
        {"say": "order 4", "results": {"order": '{"status": 9.50}'}, "fails": {"3": "full"}, "variables": {"asked": 1}},
        {"say": "and the last one", "response": "Still late."},
        {"say": "and the last one; order 5", "results": LATE, "response": "Still late. It is late."},
        {"say": "order 6", "results": LATE, "tool": "write_file", "arguments": {"file_content": "late"}},
    )
    assert "ok    conversation: a" in output
    assert caplog.text == ""


@pytest.mark.parametrize(
    ("turn", "words"),
    [
        ({"results": LATE, "response": "on time"}, 'got:      "It is late."'),
        ({"results": {"order": {}}, "response": "is late"}, 'The result "order" has no "status".'),
        ({"results": {"ordre": {}}}, 'no result "ordre". Did you mean "order"?'),
        ({"results": LATE, "fails": {"4": "x"}}, 'no step "4"'),
        ({"results": {}}, 'Give "order" a stand-in'),
        ({"response": "late"}, "A workflow speaks once it has run."),
        ({"say": "and the last one", "results": LATE}, "The reply has no workflow"),
        ({"fails": {"order": 404}}, "Write text in quotes"),
    ],
)
def test_what_is_wrong_is_shown(play, turn, words):
    assert words in play({"say": "order 1"} | turn, status=1)


def test_a_tool_that_is_not_enabled_has_no_stand_in(play):
    turn = {"say": "order 1", "results": LATE, "response": "late"}
    assert '"write_file" is not enabled' in play(turn, status=1, tools=["run_in_terminal"])
    assert "not enabled" not in play(turn, tools=["run_in_terminal"], host_tools=["write_file"])
