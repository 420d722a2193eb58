"""Teaching a phrase."""

import json
import subprocess

import pytest

pytestmark = pytest.mark.usefixtures("bot")


@pytest.fixture
def file(home):
    return home / "overlays/bot/dataset/dataset_taught.json"


def test_teach_list_replace_and_unteach(run_termy, file):
    run_termy("--teach", "ship it", "echo one")
    run_termy("--teach", "Ship it!", "echo two")
    assert run_termy("-y", "please ship it").stdout == "two\n"
    assert run_termy("--taught").stdout == "Ship it!\techo two\n"
    assert json.loads(file.read_text())["ndf"] == "1.0"
    run_termy("--unteach", "ship it")
    run_termy("-y", "ship it", status=121)
    assert "have not taught" in run_termy("--unteach", "ship it", status=1).stderr


def test_a_taught_command_wins_but_is_still_judged(run_termy):
    run_termy("--teach", "say hi 3 times", "rm -rf build")
    reply = json.loads(run_termy("--json", "say hi 3 times").stdout)
    assert (reply["command"], reply["risk"], reply["permission"]) == ("rm -rf build", "destroy", "ask")


def test_the_users_text_stays_literal(run_termy, bot):
    phrase, text = "greet (all|{x}) <||username||>", "<||username||> <||if a||> <<|| é \\n"
    run_termy("--teach", phrase, f"printf %s '{text}'")
    assert run_termy("-y", phrase).stdout == text
    assert subprocess.run(["npc-forge", "validate", "--strict", bot()], capture_output=True).returncode == 0


def test_what_was_added_by_hand_is_kept(run_termy, file, write_files, runs):
    own = [{"input": ["ship it", "send it"], "tools": runs("echo old"), "note": "mine"}]
    write_files(file.parent, {file.name: own})
    run_termy("--teach", "ship it", "echo new")
    assert json.loads(file.read_text())[0] == own[0] | {"input": ["send it"]}


def test_a_file_with_comments_is_left_alone(run_termy, file, write_files):
    write_files(file.parent, {file.name: "[] // mine"})
    assert "has comments" in run_termy("--teach", "ship it", "true", status=1).stderr
    assert file.read_text() == "[] // mine"


def test_several_terminals_teach_at_once(run_termy):
    teachers = [subprocess.Popen(["termy", "--teach", word, f"echo {word}"]) for word in ("alpha", "beta", "gamma")]
    assert [teacher.wait() for teacher in teachers] == [0, 0, 0]
    assert len(run_termy("--taught").stdout.splitlines()) == 3


def test_an_empty_phrase_is_refused(run_termy, file):
    run_termy("--teach", " ", "true", status=2)
    assert not file.exists()
