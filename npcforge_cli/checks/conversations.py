"""Playing a conversation test, and showing what was expected against what came."""

from collections.abc import Iterator, Mapping
from typing import Any

from npcforge_cli.checks.results import Finding, Result, quoted
from npcforge_cli.checks.scripts import Script
from npcforge_cli.checks.workflows import StandIn
from npcforge_core import Npc, Reply, ToolCall
from npcforge_core.dialogue.state import State
from npcforge_core.errors import did_you_mean


def check_conversation(npc: Npc, script: Script) -> Result:
    """It stops at the first turn that differs, since the later ones would begin from the wrong state."""
    state: Mapping[str, Any] = State(variables=script.variables).to_json()
    transcript = []
    for number, turn in enumerate(script.turns, 1):
        reply = npc.respond(turn.say, state=state, environment=script.environment)
        stand_in = StandIn(turn, reply)
        if turn.results is not None or turn.fails is not None:
            reply = stand_in.play(npc, state, script.environment)
        state = reply.state
        lines = [_in_brief(reply), *stand_in.failures, *stand_in.mistakes]
        transcript += [f"{number}. {quoted(turn.say)}", *(f"   {line}" for line in lines)]
        if (differences := list(_differences(turn.expected, reply))) or stand_in.mistakes:
            for key, expected, got in differences:
                transcript += [f"   {key}", f"     expected: {quoted(expected)}", f"     got:      {quoted(got)}"]
            if "response" in turn.expected and stand_in.is_needed:
                transcript.append('A workflow speaks once it has run. Give the turn "results" or "fails".')
            meant = turn.expected.get("intent")
            if meant is not None and str(meant) not in npc.intents and not npc.members:
                transcript.append(
                    f"There is no intent {quoted(meant)}. {did_you_mean(str(meant), npc.intents)}".strip()
                )
            problem = f"Turn {number} of {len(script.turns)} is not as expected."
            intents = list(dict.fromkeys(str(name) for name in (meant, reply.intent) if name is not None))
            return Result("conversation", script.name, number, [Finding(turn.place, problem, transcript, intents)])
    return Result("conversation", script.name, len(script.turns))


def _in_brief(reply: Reply) -> str:
    who = f"rejected ({reply.reason})" if reply.reason else f"{reply.intent or 'no intent'} ({reply.status})"
    said = [reply.response and quoted(reply.response), reply.command and f"runs {quoted(reply.command)}"]
    return f"{who}: {', '.join(filter(None, said))}".removesuffix(": ")


def _differences(expected: Mapping[str, Any], reply: Reply) -> Iterator[tuple[str, Any, Any]]:
    call = _call_meant(expected, reply)
    facts: dict[str, Any] = reply.to_dict()
    facts |= {
        "rejected": reply.status == "rejected",
        "command": reply.command,
        "tool": call and call.name,
        "arguments": call.arguments if call else {},
        "variables": (state := State.from_json(reply.state)).of(state.speakers).variables,
    }
    for key, wanted in expected.items():
        got = facts[key]
        if key == "response":
            parts = [wanted] if isinstance(wanted, str) else wanted
            yield from (("a part of the response", part, got) for part in parts if part not in got)
        elif isinstance(wanted, dict):
            differing = (name for name in wanted if not _is_same(wanted[name], got.get(name)))
            yield from ((f"{key}.{name}", wanted[name], got.get(name)) for name in differing)
        elif not (sorted(wanted) == sorted(got) if key == "missing" else _is_same(wanted, got)):
            yield key, wanted, got


def _call_meant(expected: Mapping[str, Any], reply: Reply) -> ToolCall | None:
    """A workflow may call one tool several times, so the arguments say which call a test has in mind."""
    calls = [call for call in reply.calls if call.name == expected.get("tool")] or reply.calls[:1]
    wanted = expected.get("arguments", {}).items()
    return max(calls, key=lambda call: sum(_is_same(own, call.arguments.get(key)) for key, own in wanted), default=None)


def _is_same(wanted: Any, got: Any) -> bool:
    """A slot's value is text, but an author may well write 3 for "3"."""
    return bool(wanted == got) or (type(wanted) in (int, float) and str(wanted) == got)
