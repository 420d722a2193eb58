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
