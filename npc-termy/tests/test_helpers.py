"""Speech, and the shell functions that the original's datasets call."""

from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("bot")


@pytest.fixture
def spoken(stand_in):
    stand_in("my-voice").symlink_to(log := stand_in("espeak-ng"))
    return lambda: log.read_text().splitlines() if log.exists() else []


def test_speech_is_off_until_it_is_switched_on(run_termy, bot, spoken):
    bot(files={"config.json": {"tts": "my-voice --slow"}})
    run_termy("hello")
    run_termy("--voice", "on")
    run_termy("hello")
    run_termy("--json", "hello")
    run_termy("--voice", "off")
    run_termy("hello")
    assert spoken() == ["--slow Hello there."]


def test_naming_a_program_in_ones_own_config_switches_it_on(run_termy, home, write_files, spoken):
    write_files(home, {"overlays/bot/config.json": {"tts": "my-voice"}})
    run_termy("hello")
    assert spoken() == ["Hello there."]


@pytest.mark.parametrize(("stored", "heard"), [("on", ["Hello there."]), ("off", [])])
def test_the_originals_stored_setting_is_honoured(run_termy, home, write_files, spoken, stored, heard):
    write_files(Path.home(), {".local/share/termy/config.json": {"tts": stored}})
    write_files(home, {"overlays/bot/config.json": {"tts": "my-voice"}})
    run_termy("hello")
    assert spoken() == heard


def test_settings_that_cannot_be_read_are_not_overwritten(run_termy, home, write_files):
    text = '{"city": "Oslo", // home\n}'
    write_files(home, {"overlays/termy/settings.json": text})
    assert "left as it is" in run_termy("--voice", "off", status=1).stderr
    assert (home / "overlays/termy/settings.json").read_text() == text


def test_a_speech_program_that_is_missing_stops_nothing(run_termy, home, write_files):
    write_files(home, {"overlays/bot/config.json": {"tts": "no-such-voice"}})
    done = run_termy("hello")
    assert (done.stdout, "no-such-voice is installed" in done.stderr) == ("Hello there.\n", True)


def test_termy_say(run_termy, bot, spoken):
    bot({"go on": r"""termy_say -s quiet; termy_say -e 'a\tb'; bash -c 'termy_say -- "-x \$(touch c)"'"""})
    assert (run_termy("-y", "go on").stdout, spoken()) == ("a\tb\n-x $(touch c)\n", [])
    run_termy("--voice", "on")
    run_termy("-y", "go on")
    assert spoken() == ["quiet", "a\tb", "x $(touch c)"]


def test_context_lasts_from_run_to_run_and_needs_only_bash(run_termy, bot, only_programs):
    only_programs()
    bot(
        {
            "store": "termy_set_context k $'a \"b\\n' city Oslo",
            "fetch": "termy_get_context k",
            "town": "termy_get_context city",
        }
    )
    run_termy("-y", "fetch", status=1)
    run_termy("-y", "store")
    assert run_termy("-y", "fetch").stdout == 'a "b\n'
    run_termy("-r")
    run_termy("-y", "fetch", status=1)
    assert run_termy("-y", "town").stdout == "Oslo"


def test_context_carries_through_a_script_and_nested_calls(run_termy, bot):
    add = "termy_set_context n $(( $(termy_get_context n || echo 0) + 1 ))"
    bot({"count": add, "nest": f"{add}; termy count; {add}", "total": "termy_get_context n"})
    assert run_termy("-y", script="count\nnest\ncount\ntotal\n").stdout == "5"


def test_the_active_file_and_it_are_one(run_termy, bot):
    bot({"choose": "echo hi > b.txt; termy_set_context active_file b.txt", "name": "termy_get_context active_file"})
    run_termy("-y", "create a.txt")
    done = run_termy("-y", "name")
    assert (done.stdout, f'"it" is {done.stdout}' in done.stderr) == (f"{Path.cwd()}/a.txt", True)
    run_termy("-y", "choose")
    assert run_termy("show it").stdout == "hi\n"


def test_questions_and_menus(run_termy, bot):
    bot({"go on": 'termy_question Name? name; echo "$name $(termy_menu Pick one two)"'})
    assert run_termy("-y", "go on", script="Ada\n2\n").stdout == "Ada two\n"
