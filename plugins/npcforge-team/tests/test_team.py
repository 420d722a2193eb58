import json
import subprocess

import pytest

import npcforge_core
from npcforge_core import Conversation, DatasetError


@pytest.mark.parametrize(
    ("lines", "speaker", "response"),
    [
        (["can I get a refund"], "Ada", "Yes."),
        (["do you delivr abroad"], "Bo", "Soon."),
        (["who works here"], "Desk", "Ada and Bo."),
        # A tie goes to whoever spoke last, and small talk otherwise to the first.
        (["hello"], "Ada", "Hello from billing."),
        (["count boxes", "hello"], "Bo", "Hello from shipping."),
        (["count boxes", "cancel 5"], "Bo", "No more parcel 5."),
        # Names.
        (["Bo, hello"], "Bo", "Hello from shipping."),
        (["@shipping cancel 5"], "Bo", "No more parcel 5."),
        (["hey bo: cancel 5"], "Bo", "No more parcel 5."),
        (["ask Bo cancel 5"], "Bo", "No more parcel 5."),
        (["cancel 5, Bo."], "Bo", "No more parcel 5."),
        (["Bo"], "Bo", "I am listening."),
        (["talk to Bo", "cancel 5"], "Bo", "No more parcel 5."),
        (["billing address"], "Ada", "1 Mill Lane."),
        # Each has its own variables and follow-ups.
        (["count coins", "count boxes", "count coins"], "Ada", "2 coins"),
        (["can I get a refund", "do you deliver abroad", "when"], "Bo", "May."),
        (["can I get a refund", "do you deliver abroad", "Ada, when"], "Ada", "Friday."),
        # Questions.
        (["cancel my parcel", "7"], "Bo", "No more parcel 7."),
        (["cancel my parcel", "can I get a refnd"], "Ada", "Yes."),
        (["leave a note", "Bo"], "Ada", "Noted: Bo"),
        (["leave a note", "the parcel was wet"], "Ada", "Noted: the parcel was wet"),
        (["leave a note", "do you deliver abroad?"], "Bo", "Soon."),
        (["cancel 5"], "Desk", "Who should answer that? 1) Ada, cancel 5 2) Bo, cancel 5"),
        (["cancel 5", "2"], "Bo", "No more parcel 5."),
        (["cancel 5", "the second one"], "Bo", "No more parcel 5."),
        (["cancel 5", "3", "Bo please"], "Bo", "No more parcel 5."),
        (["cancel my invoice", "cancel parcel 4"], "Bo", "No more parcel 4."),
        (["cancel my invoice", "invoice 4"], "Ada", "No more invoice 4."),
        (["cancel 5", "Ada"], "Ada", "No more invoice 5."),
        (["cancel 5", "who works here"], "Desk", "Ada and Bo."),
        (["the refund policy of my bank in Norway", "1"], "Ada", "Yes."),
    ],
)
def test_who_answers(desk, talk, lines, speaker, response):
    reply = talk(npcforge_core.load(desk()), *lines)
    assert (reply.npc, reply.response) == (speaker, response)
    assert json.loads(json.dumps(reply.state)) == reply.state


@pytest.mark.parametrize(
    ("lines", "speaker", "reason"),
    [
        (["zebra"], "Desk", "unknown"),
        (["Bo, can I get a refund"], "Bo", "unknown"),
        (["do you deliver abroad except Norway"], "Bo", "blocked"),
        (["cancel my parcel", "hello Ada", "7"], "Desk", "unknown"),
        (["cancel 5", "who works here", "2"], "Desk", "unknown"),
        (["x" * 10_001], "Desk", "limit"),
    ],
)
def test_rejections(desk, talk, lines, speaker, reason):
    reply = talk(npcforge_core.load(desk()), *lines)
    assert (reply.npc, reply.reason) == (speaker, reason)


def test_a_members_tools_run_with_its_scripts_and_change_only_its_state(desk, runs, write_files, home):
    weigh = {"input": ["weigh it"], "tools": runs("weigh"), "set": {"n": 40}}
    folder = desk(weigh)
    write_files(home / "npcs/shipping", {"scripts/scales.sh": "weigh() { echo 3 kg; }"})
    talk = Conversation(npcforge_core.load(folder))
    talk.say("weigh it")
    assert talk.run().status == "not permitted"
    assert talk.say("count boxes").response == "1 boxes"
    talk.say("weigh it")
    assert talk.run(assume_yes=True, capture_output=True).results[0].output == "3 kg\n"
    assert [talk.say(f"count {what}").response for what in ("boxes", "coins")] == ["41 boxes", "1 coins"]


def test_members_may_be_folders_and_teams(desk, install, talk):
    desk()
    files = {"staff/cook/dataset/dataset_main.json": [{"input": ["what is for lunch"], "output": "Soup."}]}
    firm = npcforge_core.load(install("firm", files=files, routers=["team"], team={"members": ["desk", "staff/cook"]}))
    assert talk(firm, "what is for lunch").response == "Soup."
    assert talk(firm, "cancel 5", "2").response == "No more parcel 5."
    reply = talk(firm, "count boxes", "what is for lunch", "cancel my parcel", "7")
    assert (firm.speaker(reply).name, reply.response) == ("shipping", "No more parcel 7.")


def test_a_conversation_outlives_a_member(desk, install, talk):
    state = talk(npcforge_core.load(desk()), "count coins", "cancel my parcel").state
    smaller = npcforge_core.load(install("desk", routers=["team"], team={"members": ["billing"]}))
    assert smaller.respond("count coins", state=state).response == "2 coins"


def test_the_coordinators_model_chooses_among_everybodys_intents(desk, model_server):
    talk = Conversation(npcforge_core.load(desk(llm=model_server.config | {"mode": ["route", "answer"]})))
    model_server.replies[:] = ['{"option": 0}', "No idea."]
    assert (talk.say("Bo, zebra").npc, talk.say("hello").npc) == ("Desk", "Ada")
    model_server.replies[:] = ['{"option": 0}', "No idea."]
    talk.say("zebra")
    options = model_server.requests[-2].body["messages"][0]["content"].splitlines()
    [number] = [line.partition(".")[0] for line in options if "abroad" in line]
    model_server.replies[:] = [f'{{"option": {number}}}']
    assert [(reply := talk.say(text)).npc + reply.response for text in ("zebra", "when")] == ["BoSoon.", "BoMay."]


@pytest.mark.parametrize(
    ("team", "message"),
    [
        ({"members": ["billing", "shiping"]}, r'members\[1\].*Did you mean "shipping"'),
        ({"members": ["loop"]}, "member of itself"),
        ({"members": ["billing", "Billing"]}, "already a member"),
        ({"members": []}, "empty"),
        ({}, '"members" is missing'),
    ],
)
def test_bad_members(desk, install, team, message):
    desk()
    with pytest.raises(DatasetError, match=message):
        npcforge_core.load(install("loop", routers=["team"], team=team))


def test_the_chat_command_says_who_spoke(desk):
    desk()
    lines = "count coins\ncount boxes\nwho works here\n"
    done = subprocess.run(["npc-forge", "chat", "desk"], input=lines, capture_output=True, text=True)
    assert done.stdout == "Ada: 1 coins\nBo: 1 boxes\nAda and Bo.\n"


def test_a_team_can_be_tested_and_explained(desk, write_files):
    turns = [{"say": "count boxes", "npc": "Bo", "variables": {"n": 1}}, {"say": "hello", "npc": "Ada"}]
    write_files(desk(), {"tests/test_desk.json": {"version": 1, "conversations": [{"turns": turns}]}})
    tested = subprocess.run(["npc-forge", "test", "desk"], capture_output=True, text=True)
    assert (tested.returncode, "Turn 2 of 2" in tested.stdout, '"Bo"' in tested.stdout) == (1, True, True)
    explained = subprocess.check_output(["npc-forge", "explain", "desk", "count boxes"], text=True)
    assert "shipping/exact:\n    1.00  count-boxes" in explained
    assert "Bo, exact match" in explained
