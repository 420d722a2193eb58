import subprocess
import sys
import threading

import pexpect
import pytest

from npcforge_core import Conversation, DatasetError


def test_an_unknown_message_is_answered_in_parts(converse, model_server):
    parts = []
    reply = converse("Lima, by the sea.").say("capital of Peru", on_text=parts.append)
    assert (reply.status, reply.response, reply.reason, reply.sure) == ("escalated", "Lima, by the sea.", None, False)
    assert len(parts) > 2
    assert "".join(parts) == reply.response
    [request] = model_server.requests
    assert (request.path, request.body["model"]) == ("/v1/chat/completions", "fake")
    assert "Ada" in request.body["messages"][0]["content"]


@pytest.mark.parametrize("text", ["when are you open", "delete", "don't list the files", "x" * 10_001, " "])
def test_only_the_unknown_escalates(converse, model_server, text):
    assert converse().say(text).status != "escalated"
    assert model_server.requests == []


def test_a_match_escalates_when_forced(converse):
    assert converse().say("when are you open", escalate=True).status == "escalated"


def test_the_model_gets_the_persona_and_the_recent_turns_from_a_stored_state(make_npc, intents, model_server):
    npc = make_npc(*intents, llm=model_server.config | {"persona": "You are a pirate."})
    for text in ("when are you open", "list the files", "tell me a joke"):
        Conversation(npc, session="one").say(text, background="It is raining.")
    system, *others = (message["content"] for message in model_server.requests[0].body["messages"])
    assert system.startswith("You are a pirate.")
    assert system.endswith("It is raining.")
    assert others == ["when are you open", "Nine to five.", "list the files", "```bash\nls\n```", "tell me a joke"]


def test_the_oldest_turns_make_room(converse, model_server):
    talk = converse("y" * 300, num_ctx=4096, ctx_cap=512)
    for number in range(6):
        talk.say(f"zebra {number}")
    said = [message["content"] for message in model_server.requests[-1].body["messages"] if message["role"] == "user"]
    assert said == ["zebra 3", "zebra 4", "zebra 5"]


def test_a_command_becomes_a_call_that_needs_a_person(converse):
    talk, parts = converse("This wipes it.\n\n```bash\n$ rm -r `pwd`/old\n```\nTake care."), []
    reply = talk.say("tidy up", on_text=parts.append)
    assert (reply.command, reply.risk, reply.permission) == ("rm -r `pwd`/old", "destroy", "ask")
    assert reply.response == "".join(parts) == "This wipes it.\n\nTake care."
    assert talk.run(assume_yes=True).status == "not permitted"


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("Either\n\n```bash\nls\n```\nor\n```bash\nrm x\n```", {}),
        ("Try\n\n```python\nprint(1)\n```", {}),
        ("Try\n\n```bash\nrm -r /tmp/unfinish", {}),
        ("Try `ls`", {}),
        ("Try\n```bash\nls\n```", {"commands": False}),
    ],
)
def test_other_code_stays_text(converse, text, settings):
    parts = []
    reply = converse(text, **settings).say("tidy up", on_text=parts.append)
    assert (reply.response, "".join(parts), reply.calls) == (text, text, ())


def test_an_npc_that_only_talks_gets_no_commands(make_npc, intents, model_server):
    model_server.replies[:] = ["```bash\nls\n```"]
    assert not Conversation(make_npc(intents[0], llm=model_server.config)).say("zebra").calls
    assert "bash" not in model_server.requests[0].body["messages"][0]["content"]


def test_thoughts_are_left_out(converse, model_server):
    parts = [model_server.chunk(reasoning_content="Hm."), *model_server.stream("<think>A < b, so.</think>\n\nYes <b>.")]
    assert converse((200, parts)).say("zebra").response == "Yes <b>."


def test_a_server_that_does_not_stream(converse):
    assert converse((200, {"choices": [{"message": {"content": "Yes.\nNo."}}]})).say("zebra").response == "Yes.\nNo."


@pytest.mark.parametrize(
    ("ending", "path"),
    [
        ("", "/v1/chat/completions"),
        ("/api/chat", "/v1/chat/completions"),
        ("/ollama/api/generate/", "/ollama/v1/chat/completions"),
        ("/v1/", "/v1/chat/completions"),
        ("/chat/completions", "/chat/completions"),
        ("/deployments/x/chat/completions?api-version=1", "/deployments/x/chat/completions?api-version=1"),
    ],
)
def test_urls(converse, model_server, ending, path):
    converse(api_url=model_server.config["api_url"].removesuffix("/v1") + ending).say("zebra")
    assert model_server.requests[0].path == path


def test_the_key_is_that_of_the_named_variable_and_no_proxy_sees_loopback(
    converse, model_server, monkeypatch, unused_port
):
    monkeypatch.setenv("OPENAI_API_KEY", "another")
    monkeypatch.setenv("ALL_PROXY", f"http://127.0.0.1:{unused_port()}")
    converse().say("zebra")
    monkeypatch.setenv("NPCFORGE_LLM_API_KEY", "own\n")
    converse().say("zebra")
    converse(api_key_variable="OPENAI_API_KEY", request={"seed": 7}).say("zebra")
    assert [each.headers["Authorization"] for each in model_server.requests] == [None, "Bearer own", "Bearer another"]
    assert model_server.requests[-1].body["seed"] == 7


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": " "}, r"\$.llm.model.*npc-forge config bot llm.model NAME"),
        ({"api_url": "localhost:11434"}, r"\$.llm.api_url"),
        ({"api_url": "http://me:secret@localhost"}, "key in the environment"),
        ({"api_url": "http://localhost:port"}, "not the URL"),
        ({"mode": "rout"}, 'Did you mean "route"'),
        ({"api_key": "secret"}, "api_key_variable"),
    ],
)
def test_bad_settings(converse, settings, message):
    with pytest.raises(DatasetError, match=message):
        converse(**settings)


def test_a_match_does_not_pay_for_the_client(npc_folder, intents, model_server):
    folder = npc_folder(*intents, llm=model_server.config)
    code = (
        "import npcforge_core as c, sys; c.Conversation(c.load(sys.argv[1])).say('list the files'); print(*sys.modules)"
    )
    for _ in ("builds the cache", "reads it"):
        modules = subprocess.check_output([sys.executable, "-c", code, folder], text=True).split()
    assert "npcforge_llm" in modules
    assert not {"httpx", "jsonschema", "numpy", "onnxruntime", "vaderSentiment", "redis"} & set(modules)


def test_the_chat_command_shows_each_part_as_it_comes(npc_folder, intents, model_server):
    seen = threading.Event()
    model_server.replies[:] = [(200, [model_server.chunk("First \x1b[2J"), seen.wait, *model_server.stream(" last.")])]
    folder = npc_folder(*intents, llm=model_server.config)
    with pexpect.spawn("npc-forge", ["chat", str(folder), "zebra"], encoding="utf-8", timeout=60) as chat:
        chat.expect_exact("First \\x1b[2J")
        seen.set()
        rest = chat.read()
    assert rest.startswith(" last.\r\n")
    assert (rest.count("last."), "escalated" in rest, chat.exitstatus) == (1, True, 0)


def test_the_config_command_says_what_is_still_wrong(install, intents):
    install("bot", *intents)

    def complaint(key, value):
        return subprocess.run(["npc-forge", "config", "bot", key, value], capture_output=True, text=True).stderr

    assert "No model is named" in complaint("llm.enabled", "true")
    assert complaint("llm.model", "small") == ""
    assert "Write a number" in complaint("llm.timeout", "soon")
