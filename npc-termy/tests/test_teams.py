"""`--npc` naming a team, whose state holds one for each member."""

from pathlib import Path

import pytest

pytest.importorskip("npcforge_team")


@pytest.fixture(autouse=True)
def team(bot, install, runs, monkeypatch):
    def intent(pattern, command, **more):
        return {"patterns": [pattern], "tools": runs(command)} | more

    sign = {"name": "run_in_terminal", "arguments": {"command": "echo Ada"}, "as": "who"}
    install(
        "billing",
        intent("draft {file}", "echo draft > <||file||>"),
        intent("print {file}", "cat <||file||>"),
        intent("refund [order {integer}]", "echo <||integer||>", slots={"integer": {"ask": "Which order?"}}),
        {"input": ["sign"], "tools": [sign], "output": "Signed, <||who||>."},
        name="Ada",
    )
    install(
        "shipping", intent("track", "whereabouts"), name="Bo", files={"scripts/a.sh": "whereabouts() { echo Oslo; }"}
    )
    own = {"input": ["who works here"], "output": "Ada and Bo."}
    install("desk", own, routers=["team"], team={"members": ["billing", "shipping"]})
    monkeypatch.setenv("TERMY_NPC", "desk")


def test_it_says_who_spoke_and_runs_that_members_scripts(run_termy):
    assert run_termy("who works here").stderr.splitlines()[-1] == "exact match · 100%"
    done = run_termy("-y", "track")
    assert (done.stdout, done.stderr) == ("Oslo\n", "Bo · template match · 100%\n$ whereabouts\n")
    done = run_termy("-y", script="track\nsign\n")
    assert (done.stdout, "Line 2: sign  (Ada)" in done.stderr) == ("Oslo\nSigned, Ada.\n", True)


@pytest.mark.parametrize("message", ["track 2 times", "unless a.txt exists, track 2 times"])
def test_a_members_functions_work_in_a_repeat_and_a_condition(run_termy, message):
    assert run_termy("-y", message).stdout == "Oslo\nOslo\n"


def test_a_members_it_lasts_and_stays_in_its_folder(run_termy):
    Path("other").mkdir()
    run_termy("-y", "draft a.txt")
    run_termy("-y", "track")
    here = Path.cwd()
    with pytest.MonkeyPatch.context() as moved:
        moved.chdir("other")
        done = run_termy("-y", "print it")
    assert (done.stdout, f'"it" is {here}/a.txt' in done.stderr) == ("draft\n", True)


def test_a_members_question_is_open_later_only_in_a_named_session(run_termy):
    run_termy("refund", status=121)
    run_termy("-y", "7", status=121)
    run_termy("--session", "one", "refund", status=121)
    assert run_termy("--session", "one", "-y", "7").stdout == "7\n"


def test_one_member_does_not_run_anothers_workflow(run_termy):
    assert "Only Ada" in run_termy("-y", "sign; track 2 times", status=121).stderr
