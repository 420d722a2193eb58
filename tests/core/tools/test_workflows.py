import json
from pathlib import Path
from types import SimpleNamespace

import pytest

import npcforge_core
from npcforge_core import Conversation, ToolResult, hookimpl

ORDER = '{"state": "late", "price": 9.50, "paid": false, "note": null, "tags": ["a", "b"], "items": [{"name": "tea"}]}'


@pytest.fixture
def play(make_npc):
    """Say one line to an NPC with one workflow, and run it. `give` returns its argument, and `fail` fails with it."""
    ran = []

    def give(text: str) -> str:
        ran.append(text)
        return text

    def fail(text: str) -> ToolResult:
        return ToolResult(text, 3)

    def run(*tools, say="go", others=(), **intent):
        plugin = SimpleNamespace(register_tools=hookimpl(lambda: [give, fail]))
        own = {"id": "flow", "patterns": ["go [{n:integer}]"], "tools": tools, "permission": "yolo"} | intent
        npc = make_npc(own, *others, plugins=[plugin], tools=["give", "fail", "run_in_terminal"])
        talk = Conversation(npc)
        reply, outcome = talk.say(say), talk.run(confirm=lambda _: True, capture_output=True)
        return SimpleNamespace(reply=reply, ran=ran, variables=talk.state["variables"], **outcome._asdict())

    return run


def step(name, text, **more):
    return {"name": name, "arguments": {"text": text}} | {key.rstrip("_"): value for key, value in more.items()}


def shell(command, **more):
    return {"arguments": {"command": command}} | {key.rstrip("_"): value for key, value in more.items()}


def test_a_later_step_and_the_reply_use_an_earlier_result(play):
    done = play(
        step("give", ORDER, as_="order"),
        step("give", "<||order.items.0.name||> <||n||>", as_="label"),
        say="go 7",
        output="<||label:upper||> is <||order.state||>.",
    )
    assert (done.status, done.response, done.ran[1]) == ("succeeded", "TEA 7 is late.", "tea 7")
    assert [result.output for result in done.results] == ["", ""]


def test_the_proposal_says_nothing_yet_and_marks_what_waits(play):
    reply = play(
        step("give", ORDER, as_="order", on_failure="No."), step("give", "<||order.state||>"), output="Done."
    ).reply
    assert (reply.response, reply.sure) == ("", True)
    assert [call.waits_for for call in reply.calls] == [(), ("order",)]
    assert reply.to_dict()["tools"] == [
        [step("give", ORDER, as_="order"), step("give", "<order.state>", waits_for=["order"])]
    ]


@pytest.mark.parametrize(
    ("output", "said"),
    [
        ("<||o.price||>", "9.50"),
        ("<||o.tags||> (<||o.tags.length||>), last <||o.tags.-1||>", "a, b (2), last b"),
        ("<||o.items||>", '[{"name": "tea"}]'),
        ("<||if o.paid||>paid<||else||>owing<||/if||>", "owing"),
        ("<||if o.note||><||o.note||><||else if o.nothing.at.all||>x<||else||>none<||/if||>", "none"),
        ("<||if o.state = la*||>sorry<||/if||>", "sorry"),
    ],
)
def test_fields(play, output, said):
    assert play(step("give", ORDER, as_="o"), output=output).response == said


def test_a_result_is_never_expanded(play):
    Path("tag").write_text("<||username||>\n")
    assert play(shell("cat tag", as_="text"), output="[<||text||>]").response == "[<||username||>]"


def test_a_failure_stops_the_chain_with_the_authors_message(play, caplog):
    message = "<||if error = *404*||>No order <||n||> for <||who||>.<||else||>Try later.<||/if||>"
    done = play(
        step("give", "Ann", as_="who"),
        step("fail", "status 404", on_failure=message),
        step("give", "never"),
        say="go 7",
        output="Done.",
        set={"seen": True},
    )
    assert (done.status, done.response, done.ran, done.variables) == ("failed", "No order 7 for Ann.", ["Ann"], {})
    assert done.results[-1] == ToolResult("", 3)
    assert "status 404" in caplog.text


def test_without_a_message_the_tools_own_error_is_shown(play):
    done = play(step("fail", "no route", as_="x"), output="<||x||>")
    assert (done.response, done.results[-1].output) == ("", "no route")


@pytest.mark.parametrize("result", [ORDER, "not JSON", "[]", '{"eta": null}'])
def test_a_missing_field_fails_the_step_that_should_have_given_it(play, result):
    done = play(step("give", result, as_="o", on_failure="No date."), step("give", "x"), output="Due <||o.eta||>.")
    assert (done.status, done.response) == ("failed", "No date.")


def test_set_can_keep_a_field_and_the_reply_sees_it(play):
    done = play(step("give", ORDER, as_="o"), set={"last": "<||o.state||>", "n": {"add": 1}}, output="<||last||>")
    assert done.reply.state["variables"] == {}
    assert (done.variables, done.response) == ({"n": 1, "last": "late"}, "late")


def test_each_request_of_a_message_has_its_own_results(play):
    done = play(step("give", "<||n||>", as_="x"), say="go 1; go 2", output="Got <||x||>.", set={"n_runs": {"add": 1}})
    assert (done.response, done.variables) == ("Got 1. Got 2.", {"n_runs": 2})


def test_a_step_is_not_run_in_the_folder_that_an_earlier_request_left(play):
    leave = {"input": ["leave"], "tools": ["cd .."], "permission": "yolo"}
    done = play(shell("touch ran", as_="x"), say="leave; go", others=[leave], output="Done.")
    assert (done.status, Path("ran").exists()) == ("failed", False)


def test_a_result_is_quoted_in_a_command(play):
    hostile = json.dumps({"name": "$(touch ran) 'x\""})
    done = play(step("give", hostile, as_="r"), shell('echo "<||r.name||>"', as_="echo"), output="<||echo||>")
    assert (done.response, Path("ran").exists()) == ("$(touch ran) 'x\"", False)


@pytest.mark.parametrize(("value", "command"), [("touch ran", "bash -c <||r||>"), ("--help", "touch ran <||r||>")])
def test_a_result_is_never_read_as_code_or_as_an_option(play, value, command):
    done = play(step("give", value, as_="r"), shell(command), output="Done.")
    assert (done.status, Path("ran").exists()) == ("failed", False)
    assert "was not run" in done.results[-1].output


def test_destroying_what_a_result_names_is_never_sure(play):
    assert not play(step("give", "absent", as_="r"), shell("rm -f -- <||r||>"), output="Done.").reply.sure


@pytest.mark.parametrize(
    ("intent", "place", "problem"),
    [
        ({"tools": [shell("echo <||b.x||>"), shell("date", as_="b")]}, "tools[0]", 'no result "b" yet'),
        ({"tools": [shell("date", as_="b", on_failure="<||b||>")]}, "tools[0]", 'no result "b" yet'),
        ({"tools": [shell("date", as_="a b")]}, "tools[0].as", "cannot name a result"),
        ({"tools": [shell("date", as_="n")]}, "tools[0].as", 'already has a "n"'),
        ({"tools": [shell("date", as_="b")], "thinking": "<||b||>"}, "thinking", "before the tools run"),
        ({"tools": [shell("date", as_="b"), shell("eval <||b||>")]}, "tools[1]", "read as code"),
    ],
)
def test_validate_names_the_mistake(npc_folder, intent, place, problem):
    [found] = npcforge_core.validate(npc_folder({"patterns": ["go {n:integer}"], "output": "Done."} | intent))
    assert found.place.path.endswith(place)
    assert problem in found.problem


def test_a_sound_workflow_has_no_warning(npc_folder):
    tools = [shell("cat a.json", as_="a", on_failure="<||error||>"), shell("ls -- <||a.folder||>")]
    assert npcforge_core.validate(npc_folder({"input": ["go"], "tools": tools, "output": "<||a.name||>"})) == []


def test_a_result_cannot_choose_a_branch_that_reads_the_users_text_as_code(play):
    command = "<||if r.ok||>true<||else||>eval <||text||><||/if||>"
    steps = step("give", '{"ok": false}', as_="r"), shell(command)
    done = play(*steps, say='go "touch ran"', patterns=["go {text}"], output="Done.")
    assert (done.reply.command, done.status, Path("ran").exists()) == ("true", "failed", False)


def test_the_reply_sees_what_a_step_has_set(make_npc):
    write = {"name": "write_file", "arguments": {"file_path": "a.txt", "file_content": "a"}, "on_failure": "No."}
    talk = Conversation(make_npc({"input": ["save"], "tools": [write], "output": "In <||active_file||>."}))
    talk.say("save")
    assert talk.run(assume_yes=True).response == f"In {Path('a.txt').absolute()}."
