"""Intents whose steps use each other's results."""

import json
from pathlib import Path

import pytest


def step(command, **more):
    return {"name": "run_in_terminal", "arguments": {"command": command}} | more


@pytest.fixture(autouse=True)
def workflows(bot):
    stamp = [step("echo a.txt", **{"as": "chosen"}), step("echo x >> <||chosen||>")]
    count = [step("echo x >> log; grep -c x log", **{"as": "lines"})]
    bot(
        {},
        {"input": ["stamp"], "tools": stamp, "output": "Stamped <||chosen||>."},
        {"input": ["tally"], "tools": count, "output": "Lines: <||lines||>."},
        {"input": ["stumble"], "tools": [step("(exit 3)", on_failure="It fell over.")], "output": "Fine."},
    )


def test_its_reply_follows_its_steps(run_termy, made):
    assert run_termy("-y", "stamp").stdout == "Stamped a.txt.\n"
    assert made() == ["a.txt"]
    done = run_termy("-y", "stumble", status=3)
    assert (done.stdout, "It fell over." in done.stderr) == ("", True)


def test_steps_survive_composing(run_termy):
    assert run_termy("-y", "tally 2 times").stdout == "Lines: 1. Lines: 2.\n"
    assert run_termy("-y", "wait 1 ms then stamp").stdout == "Stamped a.txt.\n"
    assert run_termy("-y", script="stamp\ntally\n").stdout == "Stamped a.txt.\nLines: 3.\n"


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["--print", "stamp"], 122),
        (["--shell", "zsh", "say hi; stamp"], 122),
        (["stamp 2 times"], 121),
        (["unless b.txt exists, stamp"], 121),
        (["unless b.txt exists, tally"], 121),
        (["go to /tmp; stamp"], 122),
    ],
)
def test_what_would_not_do_as_it_says_is_refused(run_termy, made, arguments, status):
    done = run_termy("-y", *arguments, status=status)
    assert (done.stdout, "workflow" in done.stderr, made()) == ("", True, [])


def test_json_has_no_command_with_a_placeholder(run_termy):
    reply = json.loads(run_termy("--json", "stamp").stdout)
    assert (reply["command"], reply["tools"][0][1]["waits_for"]) == (None, ["chosen"])


def test_it_cannot_be_edited(terminal):
    child = terminal("termy stamp")
    child.answer("Run it? (o: other) ", "y\r")
    assert (child.finish(), Path("a.txt").read_text()) == (0, "x\n")


def test_it_stays_out_of_the_history(run_termy, tmp_path):
    (changes := tmp_path / "changes").touch()
    run_termy("-y", "stamp", TERMY_HANDOFF=f"1:bash:{tmp_path}")
    run_termy("-y", "say hi", TERMY_HANDOFF=f"1:bash:{tmp_path}")
    assert changes.read_text() == "history\0\0echo hi\0"
