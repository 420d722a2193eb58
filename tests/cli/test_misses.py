"""`npc-forge misses`."""

import json

import pexpect
import pytest

import npcforge_core

FARE = {"id": "fare", "input": ["what is the fare", "how much to cross"], "output": "Two coppers."}
BELL = {"id": "bell", "input": ["ring the bell"], "output": "Dong.", "context": [{"input": "why", "output": "Fun."}]}


@pytest.fixture
def bot(npc_folder):
    return npc_folder(FARE, BELL, log_misses=True)


@pytest.fixture
def added(home):
    return home / "overlays/bot/dataset/dataset_added.json"


def say(folder, *messages):
    conversation = npcforge_core.Conversation(npcforge_core.load(folder))
    return [conversation.say(message) for message in messages][-1]


@pytest.fixture
def report(forge):
    return lambda folder, *options: json.loads(forge("misses", folder, "--json", *options).output)


def test_alike_messages_are_grouped_by_count(report, bot):
    say(bot, "juggle", "any fare discount for students", "Any fare discounts for students?", "juggle")
    say(bot, "please, any fare discuont for students", "weigh 3 eels", "weigh 250 eels", "ring the bell; juggle")
    groups = report(bot)["groups"]
    assert {(group["count"], len(group["messages"])) for group in groups[:2]} == {(3, 1), (3, 3)}
    assert [group["count"] for group in groups] == [3, 3, 2]
    nearest = {group["text"].split()[-1].strip("?"): group["nearest"] for group in groups}
    assert (nearest["students"]["intent"], nearest["juggle"]) == ("fare", None)
    assert report(bot, "--limit", 1)["more"] == 2


def test_it_says_how_to_turn_logging_on(forge, report, npc_folder):
    folder = npc_folder(FARE)
    assert f"npc-forge config {folder} log_misses true" in forge("misses", folder).output
    forge("config", folder, "log_misses", "true")
    forge("chat", folder, "juggle", status=121)
    assert "juggle" in (output := forge("misses", folder).output)
    assert "Logging is off" not in output
    forge("misses", folder, "--clear")
    assert report(folder)["logged"] == 0


def test_authors_tools_log_nothing(forge, report, bot, write_files):
    write_files(bot, {"tests/test_a.json": {"conversations": [{"turns": [{"say": "juggle", "rejected": True}]}]}})
    for arguments in (["test"], ["eval"], ["explain", "juggle"], ["misses"]):
        forge(arguments[0], bot, *arguments[1:])
    assert report(bot)["logged"] == 0


def test_an_added_phrase_matches_exactly_and_follows_the_intent(forge, report, bot, npc_folder):
    say(bot, "damage report")
    forge("misses", bot, "--add", "damage report", "--intent", "fare")
    assert (report(bot)["groups"], report(bot)["resolved"]) == ([], 1)
    forge("test", bot)
    npc_folder(FARE | {"output": "Three coppers."}, BELL | {"input": ["damage report"]})  # an upgrade
    reply = say(bot, "Damage report!")
    assert (reply.intent, reply.status, reply.response) == ("fare", "exact match", "Three coppers.")


def test_a_phrase_can_move_and_go_to_a_follow_up(forge, bot, added):
    for intent in ("fare", "fare", "bell/why"):
        forge("misses", bot, "--add", "whatever for", "--intent", intent)
    assert json.loads(added.read_text()) == {
        "ndf": "1.0",
        "intents": [{"adds_to": "bell/why", "input": ["whatever for"]}],
    }
    assert say(bot, "ring the bell", "whatever for").response == "Fun."


def test_logged_text_stays_text(forge, bot):
    hostile = "\x1b[2J<||username||> (a|b) {x}\n9  99  forged"
    say(bot, hostile)
    output = forge("misses", bot).output
    assert "\x1b" not in output
    assert "\\x1b[2J<||username||> (a|b) {x}" in output
    assert "\n9" not in output
    assert "\x1b" not in forge("misses", bot, "--add", hostile, "--intent", "fare").output
    assert (say(bot, hostile).intent, say(bot, "a").intent) == ("fare", None)


@pytest.mark.parametrize(
    ("phrase", "intent", "files", "problem"),
    [
        ("juggle", "fair", {}, 'no intent "fair"'),
        (" ", "fare", {}, "empty"),
        ("Ring the bell", "fare", {}, 'already an input of "bell"'),
        ("x " * 6000 + "x", "fare", {}, "Nothing was added"),
        ("juggle", "fare", {"dataset_added.json": '[{"input": "x", "output": "y"}]'}, 'no "intents" list'),
        ("juggle", "fare", {"dataset_added.json": {"ndf": "2.0", "intents": []}}, "format version 2.0"),
        ("juggle", "fare", {"dataset.json": []}, "would no longer load"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refused_phrase_changes_nothing(forge, bot, added, write_files, phrase, intent, files, problem):
    write_files(added.parent, files)
    before = {file: file.read_bytes() for file in added.parent.glob("*")}
    assert problem in forge("misses", bot, "--add", phrase, "--intent", intent, status=1).output
    assert {file: file.read_bytes() for file in added.parent.glob("*")} == before


def test_a_terminal_is_offered_the_nearest_intents(bot):
    say(bot, "any fare discount for students")
    terminal = pexpect.spawn("npc-forge", ["misses", str(bot)], encoding="utf-8", timeout=120)
    for prompt, answer in [("Enter to stop", "7"), ("from 1 to 1", "1"), (r"1\) fare", "1"), ("now an input", "")]:
        terminal.expect(prompt)
        terminal.sendline(answer)
    terminal.expect(pexpect.EOF)
    terminal.close()
    assert (terminal.exitstatus, say(bot, "any fare discount for students").status) == (0, "exact match")


def test_comments_among_the_added_phrases_stay(forge, bot, added, write_files):
    write_files(added.parent, {added.name: '{"intents": [{"adds_to": "fare", "input": ["toll", /* mine */],},]}'})
    forge("misses", bot, "--add", "juggle", "--intent", "fare")
    assert '"toll", /* mine */' in added.read_text()
    assert say(bot, "juggle").intent == "fare"


def test_a_row_number_or_a_topic_is_not_taken_for_a_phrase_or_an_id(forge, bot, added):
    assert "not its number 4" in forge("misses", bot, "--add", "4", "--intent", "fare", status=1).stderr
    assert 'mean "fare"' in forge("misses", bot, "--add", "toll", "--intent", "how much to cross", status=1).stderr
    assert not added.exists()


def test_uninstall_says_where_the_log_stays(forge, bot, home):
    forge("install", bot)
    forge("chat", "bot", "juggle", status=121)
    assert f"missed stay in {home / 'state/misses/bot'}" in forge("uninstall", "bot").stdout
