"""Making one reply, with one bash command, out of several."""

import shlex
from collections.abc import Sequence
from typing import Any, Literal

from npc_termy.reading import referents, states
from npc_termy.reading.reader import TERMINAL, Reading
from npcforge_core import Reply, ToolCall, read_command

RISKS = ("read", "change", "destroy")
WEAKEST_FIRST = ("escalated", "probabilistic match", "template match", "context match", "exact match")
_LASTING = ("cd", "pushd", "export", "unset", "source", ".")
_MOST_WRITTEN_OUT = 100


def in_sequence(readings: Sequence[Reading], before: Reading) -> Reading:
    """As in the engine, the whole is as weak as its weakest piece and as strict as its strictest."""
    replies = [reading.reply for reading in readings]
    # All of a reply's calls are run with the tools and the settings of whoever spoke last.
    if stranger := next(
        (each for each in readings if not each.is_plain_shell and each.reply.npc != replies[-1].npc), None
    ):
        return refused(before, f"Only {stranger.reply.npc} can run its own tools. Ask for that by itself.")
    reply = replies[-1]._replace(
        response=" ".join(each.response for each in replies if each.response),
        description=" ".join(each.description for each in replies if each.description),
        status=min((each.status for each in replies), key=WEAKEST_FIRST.index),
        confidence=min(each.confidence for each in replies),
        unexplained=[words for each in replies for words in each.unexplained],
        sure=all(each.sure for each in replies),
        risk=max((each.risk for each in replies), key=RISKS.index),
        permission="yolo" if all(each.sure and each.permission == "yolo" for each in replies if each.calls) else "ask",
        tools=[tools for each in replies for tools in each.tools],
        calls=[call for each in replies for call in each.calls],
    )
    reply = reply if reply.sure else reply._replace(permission="ask")
    meant = list(dict.fromkeys(each for one in readings for each in one.meant))
    return Reading(reply, readings[-1].folder, meant, gateway=max(each.gateway for each in readings))


def repeated(body: Reading, times: int, before: Reading) -> Reading:
    reply = body.reply._replace(description=f"{times} times: {body.reply.description}".rstrip(": "))
    if not reply.calls:
        return Reading(reply._replace(response="\n".join([reply.response] * times)), body.folder, body.meant)
    command = reply.command or ""
    if body.has_placeholders:
        return refused(before, "That is a workflow whose steps wait for each other, so it cannot be repeated.")
    if body.is_plain_shell and not any(call[0] in _LASTING for call in read_command(command).calls):
        # In a subshell, `exit` keeps the failure's status and is harmless in the user's own shell too.
        loop = f"(for _ in {{1..{times}}}; do {_as_one_command(command)} || exit; done)"
        return Reading(with_command(reply, loop), body.folder, body.meant)
    if times > _MOST_WRITTEN_OUT:
        return refused(before, f"That can be repeated up to the limit of {_MOST_WRITTEN_OUT} times.", "limit")
    folder = body.folder if body.folder == before.folder else ""
    return Reading(reply._replace(tools=[*reply.tools] * times, calls=[*reply.calls] * times), folder, body.meant)


def conditional(condition: Reading, branches: Sequence[Reading], before: Reading, *, is_negated: bool) -> Reading:
    parts = [condition, *branches]
    if not all(part.is_plain_shell for part in parts):
        return refused(
            before, "Only shell commands and plain answers can be part of a condition: no workflow or other tool."
        )
    test, then, *otherwise = (_as_statement(part.reply) for part in parts)
    command = f"if {f'! {{ {test} }};' if is_negated else test} then {then} "
    command += "".join(f"else {each} " for each in otherwise) + "fi"

    words = ("Unless" if is_negated else "If", "Then", "Else")
    described = zip(words, (part.reply.description or part.reply.response for part in parts), strict=False)
    outcomes = [*branches, condition][:2]  # with no "else", one outcome is that only the condition has run
    whole = in_sequence(parts, before)
    reply = with_command(whole.reply, command)._replace(
        response="",
        description=" ".join(f"{word}: {text}" for word, text in described if text),
        state=_common_state(condition, outcomes, before),
    )
    return Reading(reply, outcomes[0].folder if outcomes[0].folder == outcomes[1].folder else "", whole.meant)


def with_command(reply: Reply, command: str) -> Reply:
    call = ToolCall(TERMINAL, {"command": command})
    return reply._replace(calls=[call], tools=[[{"name": TERMINAL, "arguments": call.arguments}]])


def refused(before: Reading, why: str, reason: Literal["blocked", "limit"] = "blocked") -> Reading:
    return without_question(before._replace(reply=Reply(why, "rejected", reason=reason, state=before.reply.state)))


def without_question(reading: Reading) -> Reading:
    """An answer in a later run would complete the part alone, and run it without its condition or its count."""
    return Reading(reading.reply._replace(state=states.without_questions(reading.reply.state)), reading.folder)


def as_if_named(before: Reading, reply: Reply) -> Reading:
    named = [referents.anchored(each, before.folder) for each in reply.state["referents"]]
    return before._replace(reply=before.reply._replace(state={**reply.state, "referents": named, "question": None}))


def _common_state(condition: Reading, outcomes: Sequence[Reading], before: Reading) -> dict[str, Any]:
    """Which branch runs is not known yet, so "it" keeps only a meaning that holds after both."""
    first, second = ([each["value"] for each in outcome.reply.state["referents"][:1]] for outcome in outcomes)
    state = dict(condition.reply.state)
    if recent := outcomes[0].reply.state.get("recent"):
        state["recent"] = recent
    if speaker := outcomes[0].reply.state.get("speaker"):  # the branch needs that member's shell functions
        blank = {"version": state["version"], "variables": {}, "referents": []}
        members = {speaker: blank, **state.get("members", {})}
        if referents.named_in(outcomes[0].reply.state) != referents.named_in(state):
            members[speaker] = {**members[speaker], "referents": []}
        state |= {"speaker": speaker, "members": members}
    if first != second:
        earlier = before.reply.state.get("referents", ())
        state["referents"] = [each for each in state["referents"] if each not in earlier]
    return state


def _as_statement(reply: Reply) -> str:
    """The command with its terminator. A plain answer is printed, which also makes it a condition that holds."""
    command = reply.command or f"printf '%s\\n' {shlex.quote(reply.response)}"
    return _as_one_command(command) + ";"


def _as_one_command(command: str) -> str:
    """The engine knows which commands need braces before anything can follow them, so it is given a follower."""
    joined = Reply("", "exact match", calls=[ToolCall(TERMINAL, {"command": each}) for each in (command, ":")]).command
    if joined and joined.endswith(" && :"):
        return joined.removesuffix(" && :")
    return f"bash -c {shlex.quote(command)}"  # it has `set -e`, which a condition or a list would switch off
