import shutil
from pathlib import Path

import pytest

from npcforge_core import Conversation, StateError

pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")


def outcome(npc, message, **options):
    conversation = Conversation(npc)
    conversation.say(message)
    return conversation.run(capture_output=True, **options)


@pytest.mark.parametrize(
    ("permission", "message", "options", "ran"),
    [
        ("yolo", "make the marker file", {}, True),
        ("yolo", "make the marker file somewhere", {"assume_yes": True}, False),
        ("ask", "make the marker file", {}, False),
        ("ask", "make the marker file", {"assume_yes": True}, True),
        ("ask", "make the marker file", {"confirm": lambda reply: False}, False),
        ("ask", "make the marker file somewhere", {"confirm": lambda reply: True}, True),
    ],
)
def test_the_gate(make_npc, runs, permission, message, options, ran):
    npc = make_npc({"patterns": ["make the marker file"], "tools": runs("touch marker"), "permission": permission})
    assert outcome(npc, message, **options).status == ("succeeded" if ran else "not permitted")
    assert Path("marker").exists() == ran


def test_destroying_is_sure_only_of_a_target_that_is_plainly_one(make_npc, runs, talk):
    npc = make_npc({"patterns": ["remove {path}"], "tools": runs("rm <||path||>")})
    assert npc.respond("remove a.txt").risk == "destroy"
    assert [talk(npc, "remove a.txt", f"remove {target}").sure for target in ("b.txt", '"docker"', "docker", "it")] == [
        True,
        True,
        False,
        False,
    ]


def test_respond_runs_nothing_and_run_runs_once(make_npc, runs):
    npc = make_npc({"input": ["go"], "tools": runs("echo x >> log"), "permission": "yolo"})
    npc.respond("go")
    conversation = Conversation(npc)
    conversation.say("go")
    assert [conversation.run().status for _ in range(2)] == ["succeeded", "nothing to run"]
    assert Path("log").read_text() == "x\n"


def test_commands_share_a_shell_with_the_npcs_scripts_and_stop_at_a_failure(make_npc, runs):
    commands = {"one": "x=1", "two": "twice $x # a comment", "three": "(exit 7)", "four": "echo never"}
    scripts = {"scripts/b.sh": 'twice() { once "$1"; once "$1"; }', "scripts/a.sh": 'once() { echo "$1"; }'}
    npc = make_npc(*({"input": [name], "tools": runs(command)} for name, command in commands.items()), files=scripts)
    result = outcome(npc, "one; two; three; four", assume_yes=True)
    assert (result.status, result.exit_code, result.results[0].output) == ("failed", 7, "1\n1\n")


@pytest.mark.parametrize(
    ("command", "yes", "kept"), [("true", True, True), ("false", True, False), ("true", False, False)]
)
def test_what_a_turn_sets_stands_only_if_its_tools_succeed(make_npc, runs, command, yes, kept):
    conversation = Conversation(make_npc({"patterns": ["use {path}"], "set": {"used": True}, "tools": runs(command)}))
    conversation.say("use a.txt")
    conversation.run(assume_yes=yes)
    assert (bool(conversation.state["variables"]), bool(conversation.state["referents"])) == (kept, kept)


def test_write_file(make_npc):
    def saving(name, **arguments):
        return {
            "patterns": [f"{name} {{text}}"],
            "tools": [
                {"name": "write_file", "arguments": {"file_path": "d/a.py", "file_content": "<||text||>"} | arguments}
            ],
        }

    conversation = Conversation(
        make_npc(saving("save"), saving("keep", unique=True, explanation="x"), saving("spoil", file_path="d"))
    )
    for message in ("save $(one)", "save two", "keep three"):
        conversation.say(message)
        assert conversation.run(assume_yes=True).status == "succeeded"
    assert {file.name: file.read_text() for file in Path("d").iterdir()} == {"a.py": "two", "a-2.py": "three"}
    assert conversation.state["variables"] == {"active_file": str(Path("d/a-2.py").absolute())}
    conversation.say("spoil four")
    assert "not a regular file" in conversation.run(assume_yes=True).results[0].output


def test_a_tool_that_the_config_leaves_out_does_not_run(make_npc, runs):
    result = outcome(make_npc({"input": ["go"], "tools": runs("touch marker")}, tools=[]), "go", assume_yes=True)
    assert (result.exit_code, "not enabled" in result.results[0].output, Path("marker").exists()) == (127, True, False)


def test_a_session_is_kept_on_disk(make_npc, home):
    npc = make_npc({"input": ["knock"], "set": {"n": {"add": 1}}, "output": "<||n||>"})
    assert [Conversation(npc, session=name).say("knock").response for name in ("a", "a", "b", None)] == [
        "1",
        "2",
        "1",
        "1",
    ]
    file = home / "state/sessions/bot/a.json"
    file.write_text("{")
    with pytest.raises(StateError, match=r"a\.json"):
        Conversation(npc, session="a")
    with pytest.raises(StateError, match="cannot name a session"):
        Conversation(npc, session="../a")
