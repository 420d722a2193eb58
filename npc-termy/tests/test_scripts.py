"""Scripts, repeats, waits and conditions."""

import json
import subprocess
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("bot")


def test_every_line_is_matched_before_any_runs(run_termy, made):
    report = run_termy("-y", script="create a.txt\n\nflurble\ncopy a.txt\n", status=121).stderr
    assert ("Line 3: flurble" in report, "Line 4: copy a.txt" in report) == (True, True)
    assert "Line 2: delete it" in run_termy("-y", script="create a.txt\ndelete it\n", status=122).stderr
    assert "Line 1" in run_termy("-y", script='append "x to a.txt\nappend y" to a.txt', status=2).stderr
    run_termy(script="say hi\ncreate a.txt\n", status=122)
    assert made() == []


def test_a_script_as_editors_save_it(run_termy):
    assert run_termy("-y", script="\ufeff# notes\r\ncreate a.txt\r\nappend hi to it\r\nshow it\r\n").stdout == "hi\n"


def test_it_stops_at_the_first_failure(run_termy, made):
    assert "Line 2 failed" in run_termy("-y", script="create a.txt\nfail\ncreate b.txt\n", status=7).stderr
    assert made() == ["a.txt"]


def test_folder_and_environment_carry_from_line_to_line_and_no_command_eats_the_script(run_termy, bot):
    bot({"report": 'cat; echo "$A in ${PWD##*/}"'})
    script = "create a folder sub\ngo to it\nset A to b c\nreport\ncreate x.txt\nappend hi to it\n"
    assert (run_termy("-y", script=script).stdout, Path("sub/x.txt").read_text()) == ("b c in sub\n", "hi\n")


@pytest.mark.parametrize(
    ("text", "output"),
    [
        ("run 3 times say hi", "hi hi hi"),
        ("say hi three times", "hi hi hi"),
        ('repeat "say hi" twice', "hi hi"),
        ("execute 2 times say a, say b", "a b a b"),
        ("say a; say b 2 times", "a b b"),
        ('say "hi 3 times"', "hi 3 times"),
        ("knock 3 times", "knocks: 3"),
        ('if "say a" then "say b" else "say c"', "a b"),
        ('if "fail" then "say b" else "say c"', "c"),
        ('if "fail" then "say b"', ""),
        ('if "fail" then "say b" else "hello"', "Hello there."),
        ("if here.txt exists then show it else say no", "content"),
        ("if gone.txt exists, say yes, otherwise say no", "no"),
        ("if here.txt contains content then say a twice", "a a"),
        ("if gone.txt exists then say a else if here.txt is not empty then say b else say c", "b"),
        ("unless here.txt is a folder, say file", "file"),
        ("show gone.txt if it exists", ""),
        ("run 2 times if bash is installed then say a", "a a"),
        ('say "if a then b"', "if a then b"),
        ("wait 0 seconds then say a", "a"),
    ],
)
def test_flow(run_termy, text, output):
    Path("here.txt").write_text("content\n")
    assert run_termy("-y", text).stdout.split() == output.split()
    printed = run_termy("--print", text).stdout
    assert subprocess.run(["bash", "-c", printed], capture_output=True, text=True).stdout.split() == output.split()


def test_flow_in_scripts_arguments_and_json(run_termy):
    assert run_termy("-y", script='say a 2 times\nif "fail" then "say b" else "say c"\n').stdout == "a\na\nc\n"
    assert run_termy("if", "say a", "then", "say b").stdout == "a\nb\n"
    reply = json.loads(run_termy("--json", "if a.txt exists then delete a.txt").stdout)
    assert (
        reply["command"] == reply["tools"][0][0]["arguments"]["command"] == "if test -e a.txt; then rm -r -- a.txt; fi"
    )
    assert (reply["risk"], reply["permission"]) == ("destroy", "ask")


def test_a_wait_waits(run_termy):
    started = time.monotonic()
    run_termy("say hi after 2 seconds")
    assert time.monotonic() - started >= 2


def test_a_repeat_stops_at_a_failure_and_keeps_its_status(run_termy, bot):
    bot({"stumble": "echo step; (exit 7) # a comment"})
    assert run_termy("-y", "stumble 3 times", status=7).stdout == "step\n"


def test_a_repeated_cd_lasts(run_termy):
    Path("a/a").mkdir(parents=True)
    assert run_termy(script="go to a/ twice\nwhere am I\n").stdout == f"{Path.cwd()}/a/a\n"


@pytest.mark.parametrize(
    "text",
    [
        'if "flurble" then "create a.txt" else "create b.txt"',
        "if the moon is full then create a.txt else create b.txt",
        'if "ask politely" then "create a.txt" else "create b.txt"',
        "if the disk is full then create a.txt else create b.txt",
        'if "say a" then "create a.txt" else "flurble"',
        "run 3 times flurble",
        "create a.txt 0 times",
        "create a.txt 99999999 times",
        "run 2 times " * 20 + "create a.txt",
    ],
)
def test_what_is_not_understood_runs_nothing(run_termy, bot, made, text):
    bot({"ask politely": "test -e x && echo yes || echo no", "the disk is full": "df"})
    assert (run_termy("-y", text, status=121).stdout, made()) == ("", [])


def test_a_claim_in_quotes_is_shown_before_it_is_taken_for_a_test(run_termy, bot, made):
    bot({"the disk is full": "df"})
    assert "not sure" in run_termy("-y", 'if "the disk is full" then "create a.txt"', status=122).stderr
    assert made() == []


def test_a_count_that_may_be_dictated_text_is_not_sure(run_termy, made):
    assert "not sure" in run_termy("-y", "log I called 3 times", status=122).stderr
    assert made() == []
