"""A scripted player, through each front end."""

import subprocess
from pathlib import Path

from openai import OpenAI
from playwright.sync_api import expect

import npcforge_core


def test_it_is_a_clean_model_for_authors():
    assert npcforge_core.validate("example") == []


def test_in_the_terminal(walkthrough):
    done = subprocess.run(
        ["npc-forge", "chat", "example"], input="\n".join(walkthrough), capture_output=True, text=True
    )
    before, _, after = done.stdout.partition("Wedding on Saturday")
    assert ("Tobin" in before, after.count("Tobin"), done.stdout.count("You receive")) == (False, 2, 1)


def test_through_the_gateway(walkthrough, start_gateway):
    gateway, solved = start_gateway(), [False] * (len(walkthrough) - 2) + [True, True]
    replies = [gateway.send("/api/chat/example", {"message": line, "session": "a"})[1] for line in walkthrough]
    assert ["Tobin" in str(reply) for reply in replies] == solved
    assert [tool["name"] for reply in replies for piece in reply["tools"] for tool in piece] == ["give_item"]
    assert "Tobin" not in str(gateway.send("/api/chat/example", {"message": "who did it", "session": "b"}))

    messages, replies = [], []
    with OpenAI(base_url=f"{gateway.url}/v1", api_key="unused") as client:
        for line in walkthrough:
            messages.append({"role": "user", "content": line})
            replies.append(client.chat.completions.create(model="example", messages=messages))
            messages.append(replies[-1].choices[0].message.to_dict())
    assert ["Tobin" in reply.to_json() for reply in replies] == solved
    assert replies[-2].choices[0].message.tool_calls[0].function.name == "give_item"
    assert replies[-1].npc_forge["extras"]["quest"]["stage"] == "solved"


def test_in_the_exported_page(walkthrough, visit):
    subprocess.run(["npc-forge", "export", "example", "--html", "ferry.html"], check=True)
    player = visit(Path("ferry.html").absolute().as_uri())
    for line in walkthrough[:-2]:
        player.say(line)
    expect(player.page.get_by_role("log")).not_to_contain_text("Tobin")
    player.page.reload()
    expect(solved := player.say(walkthrough[-2])).to_contain_text("Tobin")
    expect(solved.locator(".proposal")).to_contain_text("give_item")
