"""The mode "route" and the tool `prompt`."""

import json
import re

import pytest

from npcforge_core import Conversation


def offered(request):
    return re.findall(r"^\d+\. (.*)", request.body["messages"][0]["content"], re.MULTILINE)


@pytest.fixture
def choose(converse, model_server):
    """Say `text` to a model that picks the option with these words."""

    def say(text, words, **settings):
        converse('{"option": 0}', mode="route").say(text)
        number = [words in option for option in offered(model_server.requests[-1])].index(True) + 1
        talk = converse(f'```json\n{{"option": {number}}}\n```', mode="route", **settings)
        return talk, talk.say(text, on_text=pytest.fail)

    return say


def test_the_reply_is_the_authors(choose, model_server):
    _, reply = choose("closing time?", "Opening times.")
    assert (reply.status, reply.intent, reply.response) == ("escalated", "hours", "Nine to five.")
    wanted = model_server.requests[-1].body["response_format"]
    assert wanted["json_schema"]["schema"]["properties"]["option"]["enum"] == [0, 1, 2, 3, 4]


def test_an_intent_that_cannot_answer_now_is_not_offered(converse, model_server):
    assert converse('{"option": 0}', mode="route").say("vault code").reason == "unknown"
    assert "vault" not in model_server.requests[0].body["messages"][0]["content"]


def test_a_chosen_command_is_never_sure(choose):
    talk, reply = choose("inventory", "list the files")
    assert (reply.command, reply.sure, reply.permission) == ("ls", False, "ask")
    assert talk.run(assume_yes=True).status == "not permitted"


def test_nor_is_it_once_its_value_has_been_asked_for(choose):
    talk, reply = choose("obliterate something", "delete")
    assert (reply.response, reply.missing) == ("Which?", ["path"])
    reply = talk.say("notes.txt")
    assert (reply.command, reply.status, reply.sure) == ("rm notes.txt", "escalated", False)


def test_a_large_npc_offers_only_its_nearest(make_npc, model_server):
    model_server.replies[:] = ['{"option": 0}']
    intents = [{"input": [f"price of {name}{n}"], "output": "1"} for name in ("tea", "jam") for n in range(20)]
    npc = make_npc(*intents, llm=model_server.config | {"mode": "route", "choices": 4})
    Conversation(npc).say("how has the price changed for oil in Norway")
    assert len(offered(model_server.requests[0])) == 4


def test_with_both_modes_the_model_answers_what_no_intent_fits(converse):
    assert converse('{"option": 0}', "Lima.", mode=["route", "answer"]).say("capital of Peru").response == "Lima."


def test_a_server_that_refuses_a_schema_is_asked_without_one(converse, model_server):
    reply = converse((500, {"error": "unsupported"}), '{"option": 1}', mode="route").say("zebra")
    assert reply.status == "escalated"
    assert ["response_format" in each.body for each in model_server.requests] == [True, False]


def test_a_front_ends_instructions_replace_the_persona_in_any_mode(converse, model_server):
    reply = converse("a\n```bash\nb\n```", mode="route").say("a and b", escalate=True, instructions="Split it.")
    assert (reply.response, reply.calls) == ("a\n```bash\nb\n```", ())
    assert model_server.requests[0].body["messages"][0]["content"] == "Split it."


@pytest.fixture
def triage(make_npc, model_server):
    def run(*replies, **settings):
        model_server.replies[:] = replies
        schema = {"type": "object", "properties": {"team": {"enum": ["billing", "repairs"]}}, "required": ["team"]}
        steps = [
            {"text": "<||text||>", "instructions": "Summarise it."},
            {"text": "<||summary||>", "schema": schema},
        ]
        tools = [
            {"name": "prompt", "arguments": arguments, "as": name, "on_failure": "Please write to us."}
            for name, arguments in zip(["summary", "ticket"], steps, strict=True)
        ]
        intent = {"patterns": ["report {text}"], "tools": tools, "output": "<||ticket.team||>: <||summary||>"}
        settings = {key: model_server.config[key] for key in ("api_url", "model")} | settings
        talk = Conversation(make_npc(intent, tools=["prompt"], llm=settings))
        assert talk.say("zebra").status == "rejected"
        talk.say("report my kettle leaks")
        return talk.run(assume_yes=True).response

    return run


def test_a_step_can_be_a_prompt(triage, model_server):
    assert triage("A leak.", json.dumps({"team": "repairs"})) == "repairs: A leak."
    assert [each.body["messages"][-1]["content"] for each in model_server.requests] == ["my kettle leaks", "A leak."]


def test_a_prompt_that_breaks_its_schema_stops_the_chain(triage):
    assert triage("A leak.", json.dumps({"team": "plumbing"})) == "Please write to us."


def test_switching_the_model_off_stops_prompts_too(triage, model_server):
    assert triage("A leak.", enabled=False) == "Please write to us."
    assert model_server.requests == []
