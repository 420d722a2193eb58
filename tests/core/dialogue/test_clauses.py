"""Messages that hold two orders, or an order and its background."""

import pytest


@pytest.fixture
def npc(make_npc):
    return make_npc(
        {"id": "mkdir", "patterns": ["make [a] folder {directory}"], "tools": ["mkdir <||directory||>"]},
        {"id": "cd", "patterns": ["go into {directory}"], "tools": ["cd <||directory||>"]},
        {"id": "port", "patterns": ["what is using [port] {port}"], "tools": ["lsof -i :<||port||>"], "risk": "read"},
        {"id": "space", "input": ["how much space is free"], "tools": ["df -h"]},
        {"id": "rm", "patterns": ["delete {file}"], "tools": ["rm <||file||>"]},
        {"id": "peek", "patterns": ["list {file!}"], "tools": ["unzip -l <||file||>"], "risk": "read"},
        {"id": "restart", "patterns": ["restart {word}"], "tools": ["service <||word||> restart"]},
    )


@pytest.mark.parametrize("joint", ["and", "then", ", and then"])
def test_two_orders_are_both_done(npc, joint):
    reply = npc.respond(f"make a folder build {joint} go into it")
    assert reply.command == "mkdir build && cd build"


def test_half_of_two_orders_is_never_done(npc):
    assert npc.respond("make a folder build and paint the fence").command is None


@pytest.mark.parametrize(
    "message", ["my backup failed again, how much space is free", "how much space is free because the backup failed"]
)
def test_a_remark_is_passed_over_but_the_match_is_not_sure(npc, message):
    reply = npc.respond(message)
    assert (reply.command, reply.sure) == ("df -h", False)
    assert "backup failed" in " ".join(reply.unexplained)


def test_a_remark_may_hold_the_value(npc):
    assert npc.respond("port 8080 is taken, what is using it").command == "lsof -i :8080"


@pytest.mark.parametrize(
    "message",
    ["delete old.log, unless it is open", "don't do it yet, delete old.log", "delete old.log, if nobody objects"],
)
def test_a_condition_is_no_remark(npc, message):
    assert npc.respond(message).command is None


@pytest.mark.parametrize(
    ("message", "command"),
    [
        ("old.log is far too big, delete it", "rm old.log"),
        ("nginx crashed, restart it", "service nginx restart"),
        ("I copied a.txt to b.txt, delete it", None),
        ("I need a.txt but the others are junk, delete them", None),
    ],
)
def test_a_pronoun_stands_for_the_one_thing_that_the_remark_names(npc, talk, message, command):
    reply = talk(npc, "list earlier.zip", message)
    assert (reply.command, reply.sure) == (command, False)


def test_only_reading_abides_by_a_change_forgone(npc):
    assert npc.respond("list a.zip without extracting it").command == "unzip -l a.zip"
    assert npc.respond("restart nginx without stopping it").command is None


@pytest.mark.parametrize(
    "message",
    ["what if I restart nginx", "should we restart nginx", "Sam restarted the nginx", "hold off on the restart nginx"],
)
def test_thinking_aloud_and_reports_ask_for_nothing(npc, message):
    assert npc.respond(message).command is None


def test_an_unusual_verb_is_read_as_an_everyday_one_but_is_never_sure(npc):
    reply = npc.respond("do away with old.log")
    assert (reply.command, reply.sure) == ("rm old.log", False)
    assert npc.respond("drop the subject").command is None
