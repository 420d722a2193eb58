"""What the gateway's clients say to termy, and how each kind of client sends it."""

import json
import random
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

EXACT, TEMPLATE, PARAPHRASE, REJECTED = "exact match", "template match", "probabilistic match", "rejected"
_NAME = re.compile(r"u\d+x\d+")


class Line(NamedTuple):
    text: str
    """Its "@" becomes a name that no other conversation has."""
    status: str
    shows: str = ""
    """What the reply must hold."""


# A scene's second line makes sense only after its first.
SCENES = [
    [Line("hello", EXACT)],
    [Line("list files", EXACT, "ls")],
    [Line("what time is it", EXACT, "date")],
    [Line("git status", EXACT, "git status")],
    [Line("thanks", EXACT)],
    [Line("how much memory is free", TEMPLATE)],
    [Line("show the last 20 lines of @.log", TEMPLATE, "tail -n 20 @.log")],
    [Line("find python files over 2 MB in @/", TEMPLATE, "find @/")],
    [Line("create a git branch called @", TEMPLATE, "git switch -c @")],
    [Line("make a folder called @", TEMPLATE, "mkdir -p @"), Line("go into it", TEMPLATE, "cd @")],
    [Line("make @.sh executable", TEMPLATE, "+x @.sh"), Line("how big is it", TEMPLATE, "@.sh")],
    [Line("copy @.txt", TEMPLATE), Line("@-old/", TEMPLATE, "@.txt @-old/")],
    [Line("to backup/ copy @.txt", PARAPHRASE, "@.txt backup/")],
    [Line("@.csv, how many lines does that have", PARAPHRASE, "wc -l @.csv")],
    [Line("I want to see the permissions that @.sh has", PARAPHRASE, "@.sh")],
    [Line("my neighbour keeps bees on the roof", REJECTED)],
    [Line("don't delete @.txt", REJECTED)],
]
MIX = "25% exact, 35% template, 15% paraphrase, 10% rejected, 10% follow-up with a pronoun, 5% answer to a question"


class Talk:
    """One conversation of twenty turns, in an order of its own. This kind has no session, so it omits follow-ups."""

    path = "/api/chat/termy"
    remembers = False

    def __init__(self, client: int, number: int) -> None:
        self.name = f"u{client}x{number}"

    def lines(self) -> Iterator[Line]:
        for scene in random.Random(self.name).sample(SCENES, len(SCENES)):
            for text, status, shows in scene if self.remembers else scene[:1]:
                yield Line(text.replace("@", self.name), status, shows.replace("@", self.name))

    def body(self, text: str) -> dict[str, Any]:
        return {"message": text}

    def hear(self, line: Line, reply: str) -> bool:
        """Whether it is the right reply."""
        return json.loads(reply)["status"] == line.status and line.shows in reply

    def is_crossed(self, reply: str) -> bool:
        return any(name != self.name for name in _NAME.findall(reply))


class BareTalk(Talk):
    path = "/"

    def hear(self, line: Line, reply: str) -> bool:
        return bool(json.loads(reply)["response"] == line.text)


class SessionTalk(Talk):
    remembers = True

    def body(self, text: str) -> dict[str, Any]:
        return {"message": text, "session": self.name}


class RepeatedTalk(SessionTalk):
    """Every conversation has the same sentences, which the engine then recalls. None can be seen to cross."""

    def lines(self) -> Iterator[Line]:
        for text, status, shows in super().lines():
            yield Line(text.replace(self.name, "report"), status, shows.replace(self.name, "report"))


class OpenAiTalk(Talk):
    path = "/v1/chat/completions"
    remembers = True

    def __init__(self, client: int, number: int) -> None:
        super().__init__(client, number)
        self.messages: list[dict[str, Any]] = []

    def body(self, text: str) -> dict[str, Any]:
        return {"model": "termy", "messages": [*self.messages, {"role": "user", "content": text}]}

    def hear(self, line: Line, reply: str) -> bool:
        """A call's result joins the history without a request of its own, which would be a cheap one."""
        completion = json.loads(reply)
        message = completion["choices"][0]["message"]
        self.messages += [
            {"role": "user", "content": line.text},
            {key: message[key] for key in ("role", "content", "tool_calls") if key in message},
            *({"role": "tool", "tool_call_id": each["id"], "content": "ok"} for each in message.get("tool_calls", ())),
        ]
        return completion["npc_forge"]["status"] == line.status and line.shows in reply
