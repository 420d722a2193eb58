"""From a request to the assistant's message, whichever API it came by."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from flask import Response

from npcforge_core import Npc, Reply
from npcforge_gateway.bodies import optional
from npcforge_gateway.context import gateway
from npcforge_gateway.errors import Invalid
from npcforge_gateway.openai.commands import with_helpers_risk
from npcforge_gateway.openai.front_ends import answer_chore, unwrap
from npcforge_gateway.openai.history import History
from npcforge_gateway.openai.offers import read_offer
from npcforge_gateway.openai.presenting import Message, present, show_results
from npcforge_gateway.openai.transcript import Call, Exchange, Transcript
from npcforge_gateway.turns import client_environment, record, server_tools, take_turn

EXTENSION_FIELD = "npc_forge"
_DEFAULT_MODEL = "termy"  # the original's clients may name none
_GRADE = ("status", "confidence", "intent", "permission", "sure", "risk", "reason", "slots", "missing", "thinking")
_NO_MATCH = Reply("", "rejected")


class Answer(NamedTuple):
    model: str
    text: str
    calls: Mapping[str, Call]
    """By id."""
    grade: Mapping[str, Any]
    words_read: int

    @property
    def words_written(self) -> int:
        texts = (self.text, self.grade["thinking"] or "", *(" ".join(call) for call in self.calls.values()))
        return sum(len(text.split()) for text in texts)


def answer(body: Mapping[str, Any], transcript: Transcript, *, messages_key: str, wants_json: str | None) -> Answer:
    """`wants_json` is the parameter that demands JSON, if one does."""
    npc = gateway().catalog.get(optional(body, "model", str) or _DEFAULT_MODEL)
    offer = read_offer(body, transcript)
    if transcript.last_role not in ("user", "tool"):
        raise Invalid(f'"{messages_key}" must end with a message from the user, or a tool\'s result.', messages_key)
    if transcript.last_role == "user" and (chore := answer_chore(transcript.exchanges[-1].said)) is not None:
        return _without_a_turn(npc, chore, "front-end request", transcript)
    if wants_json:
        raise Invalid(
            "An NPC replies in its author's words, so it cannot keep to a format.", wants_json, "unsupported_value"
        )
    if transcript.last_role == "tool":  # matching the user's message again would repeat the call for ever
        return _without_a_turn(npc, show_results(transcript.results), "tool result", transcript)

    *earlier, last = transcript.exchanges
    text, environment = unwrap(last.said), client_environment(offer.platform)
    history = History(npc, earlier, environment, offer)
    tools = () if offer.demands_a_call else server_tools(npc, may_be_retried=True)
    turn = take_turn(npc, text, history.state(), environment, tools)
    record(npc, text, turn)

    reply = with_helpers_risk(npc, turn.reply)
    message = present(npc, reply, offer)
    if outputs := [each["output"] for each in turn.results if each["output"]]:
        message = Message(f"{message.text}\n\n{show_results(outputs)}".lstrip())
    if offer.demands_a_call and not message.calls:
        problem = f'"tool_choice" demands a call, but {npc.name} has none to make. It replied: {message.text}'
        raise Invalid(problem, "tool_choice", "no_tool_call")
    history.extend(Exchange(last.said, *message), turn.state)
    grade = _grade(reply) | ({"results": turn.results} if turn.results else {})
    return Answer(npc.name, message.text, _by_id(message.calls, history.digest), grade, transcript.words)


def event_stream(events: Iterable[tuple[str, object]]) -> Response:
    """Each event is a name, which may be empty, and its data. Text is sent as it is, and anything else as JSON."""
    lines = (
        (f"event: {name}\n" if name else "") + f"data: {data if isinstance(data, str) else json.dumps(data)}\n\n"
        for name, data in events
    )
    return Response("".join(lines), mimetype="text/event-stream", headers={"Cache-Control": "no-cache"})


def _without_a_turn(npc: Npc, text: str, status: str, transcript: Transcript) -> Answer:
    gateway().metrics.count_reply(npc.name, status)
    return Answer(npc.name, text, {}, _grade(_NO_MATCH) | {"status": status}, transcript.words)


def _grade(reply: Reply) -> dict[str, Any]:
    return {name: getattr(reply, name) for name in _GRADE} | {"related": reply.related}


def _by_id(calls: Sequence[Call], history: str) -> dict[str, Call]:
    """A retry gets the same ids, and no two calls of one conversation share one."""
    seeds = (json.dumps([history, number, call]).encode() for number, call in enumerate(calls))
    return {f"call_{hashlib.sha256(seed).hexdigest()[:24]}": call for seed, call in zip(seeds, calls, strict=True)}
