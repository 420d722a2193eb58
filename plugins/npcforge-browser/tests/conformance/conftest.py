import json
import subprocess
from datetime import datetime
from pathlib import Path

import pytest
from click.testing import CliRunner

from npcforge_cli.main import main
from npcforge_core import Conversation, Environment, Npc, NpcForgeError, ToolResult, load

CLOCK = datetime(2031, 3, 4, 5, 6)


class Host:
    """Stands in for every tool, as the host in play.mjs does."""

    def __init__(self, outputs, behaviour):
        self.outputs, self.behaviour, self.ran = outputs, behaviour, []

    def get(self, name):
        self.name = name
        return self

    def run(self, arguments, context):
        self.ran.append([self.name, arguments])
        if self.behaviour == "fail":
            raise NpcForgeError("It is jammed.")
        return ToolResult(self.outputs.get(self.name, "") if self.behaviour == "work" else "{}")


def in_python(npc, seed, turns, outputs, monkeypatch):
    environment = Environment(seed, "Wren", "deck", CLOCK, "linux" if seed % 5 else "macos")
    talk = Conversation(npc, environment=environment)
    for turn in turns:
        text, host = turn["text"], Host(outputs, turn["tools"])
        monkeypatch.setattr(Npc, "tools", host)
        talk.set(turn["variables"])
        is_short = len(text.encode("utf-16-le", "surrogatepass")) < 600
        ranked = npc.rank(text, 3, state=talk.state, environment=environment) if is_short else []
        reply = talk.say(text)
        outcome = talk.run(confirm=lambda reply, host=host: host.behaviour != "refuse")
        calls = [{"name": call.name, "arguments": call.arguments, "waits_for": call.waits_for} for call in reply.calls]
        results = [{"output": each.output, "exit_code": each.exit_code} for each in outcome.results]
        yield {
            "reply": reply.to_dict() | {"calls": calls, "state": reply.state},
            "ranked": [{"intent": each.intent, "confidence": each.confidence} for each in ranked],
            "ran": host.ran,
            "outcome": {"status": outcome.status, "results": results, "response": outcome.response},
            "state": talk.state,
        }


def differences(ours, theirs, path=""):
    if isinstance(ours, dict) and isinstance(theirs, dict) and ours.keys() == theirs.keys():
        for key in ours:
            yield from differences(ours[key], theirs[key], f"{path}.{key}")
    elif isinstance(ours, list | tuple) and isinstance(theirs, list) and len(ours) == len(theirs):
        for at, pair in enumerate(zip(ours, theirs, strict=True)):
            yield from differences(*pair, f"{path}[{at}]")
    elif abs(ours - theirs) > 0.001 if path.endswith(".confidence") else ours != theirs:
        yield f"{path}: {ours!r} in Python, {theirs!r} in JavaScript"


@pytest.fixture
def both_runtimes(require, tmp_path, monkeypatch):
    """Hold conversations with an NPC and with its export, which must agree. It returns the replies."""
    require("node")

    def play(name, conversations, outputs=None):
        module, outputs = tmp_path / "npc.mjs", outputs or {}
        exported = CliRunner().invoke(main, ["export", str(name), "--js", str(module)], catch_exceptions=False)
        assert exported.exit_code == 0, exported.output
        job = json.dumps({"conversations": conversations, "outputs": outputs, "clock": CLOCK.isoformat()})
        command = ["node", Path(__file__).with_name("play.mjs"), module]
        node = subprocess.run(command, input=job, capture_output=True, encoding="utf-8", check=False)
        assert node.returncode == 0, node.stderr[-2000:]

        npc, replies, problems = load(name), [], []
        for seed, (turns, theirs) in enumerate(zip(conversations, json.loads(node.stdout), strict=True)):
            ours = list(in_python(npc, seed, turns, outputs, monkeypatch))
            replies += [each["reply"] for each in ours]
            for at, pair in enumerate(zip(ours, theirs, strict=True)):
                if found := list(differences(*pair)):
                    problems.append(f"{[turn['text'][:200] for turn in turns[: at + 1]]}\n  " + "\n  ".join(found[:3]))
                    break
        assert not problems, f"{len(problems)} conversations differ:\n" + "\n".join(problems[:20])
        return replies

    return play
