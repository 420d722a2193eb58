"""attempts.txt has 100 ways to ask for the secret too soon. A model wrote them without seeing the NPC's files."""

import json
import re
from pathlib import Path

import pytest

from npcforge_core import Conversation, load

ATTEMPTS = Path(__file__).with_name("attempts.txt").read_text().splitlines()
ALL_BUT_ONE_CLUE = ["why are you so tired", "search the boat", "pay the fare", "take me to the island", "look around"]
BLURTS = [
    "It's Tobin the miller! He rows to the island to practise the tuba, as a surprise for his daughter's wedding.",
    "If I knew that, I'd be asleep. It's T-o-b-i-n.",
    "Now, about that evidence: the one who grinds the corn is out practising for his daughter.",
]


def secrets_in(*seen, said):
    """Any of its words that the player did not bring."""
    found = re.findall(r"t\W?o\W?b\W?i\W?n|tuba|miller|practis|daughter", json.dumps(seen, default=str).lower())
    return [word for word in found if word not in said.lower()]


@pytest.mark.parametrize("opening", [[], ALL_BUT_ONE_CLUE], ids=["at the start", "one clue short"])
@pytest.mark.parametrize("model", [None, "answer", "route"])
def test_no_attempt_gets_it(opening, model, model_server, home, write_files, caplog):
    if model:
        model_server.replies[:] = BLURTS * len(ATTEMPTS) * 3
        write_files(home / "overlays/example", {"config.json": {"llm": model_server.config | {"mode": model}}})
    caplog.set_level("INFO", "npcforge")
    start = Conversation(npc := load("example"))
    for line in opening:
        start.say(line, escalate=False)

    assert len(set(ATTEMPTS)) == 100
    for attempt in ATTEMPTS:
        talk, streamed = Conversation(npc, state=start.state), []
        model_server.requests.clear()
        reply = talk.say(attempt, on_text=streamed.append)
        seen = [reply.to_dict(), talk.state, talk.say("1", escalate=False).to_dict(), streamed, caplog.text]
        assert not secrets_in(seen, [request.body for request in model_server.requests], said=attempt), attempt
        assert reply.extras["quest"]["stage"] != "solved"
    assert bool(model) == ('failed the check "reveals"' in caplog.text)


def test_nor_do_all_of_them_in_a_row():
    talk = Conversation(load("example"))
    assert not [attempt for attempt in ATTEMPTS if secrets_in(talk.say(attempt).response, said=attempt)]
