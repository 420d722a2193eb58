"""Against a real server, on request; docs/llm.md has the command. The smallest model will do, so wit is not tested."""

import os

import pytest
from openai import OpenAI

from npcforge_core import Conversation

URL, MODEL = os.environ.get("TEST_LLM_URL"), os.environ.get("TEST_LLM_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
LLM = {"enabled": True, "api_url": URL, "model": MODEL, "timeout": 300, "request": {"temperature": 0}}
QUESTION = "What is the capital of France?"

pytestmark = pytest.mark.skipif(not URL, reason="needs a model server: set TEST_LLM_URL")


def test_an_answer_is_streamed_and_a_later_one_knows_of_it(make_npc, intents):
    talk, parts = Conversation(make_npc(intents[0], llm=LLM)), []
    reply = talk.say(QUESTION, on_text=parts.append)
    assert (reply.status, "Paris" in reply.response) == ("escalated", True)
    assert len(parts) > 1
    assert "".join(parts) == reply.response
    assert "Paris" in talk.say("Which city did you just name?").response


def test_routing_gives_an_authored_reply_or_the_rejection(make_npc, intents, caplog):
    reply = Conversation(make_npc(*intents, llm=LLM | {"mode": "route"})).say("closing time?")
    assert (
        reply.intent in ("hours", "list", "remove", "stale")
        if reply.status == "escalated"
        else reply.reason == "unknown"
    )
    assert not reply.sure
    # A server that ignores the schema leaves a tiny model to ramble, and that is all that may go wrong.
    assert all("The answer" in each.message or "tokens" in each.message for each in caplog.records)


@pytest.mark.parametrize("pass_through", [False, True])
def test_through_the_gateway(install, intents, start_gateway, pass_through):
    install("bot", intents[0], llm=LLM | {"pass_through": pass_through})
    messages = [{"role": "user", "content": QUESTION}]
    with OpenAI(base_url=f"{start_gateway(workers=1).url}/v1", api_key="unused") as client:
        chunks = list(client.chat.completions.create(model="bot", messages=messages, temperature=0, stream=True))
    assert "Paris" in "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices)
    assert hasattr(chunks[-1], "npc_forge") != pass_through
