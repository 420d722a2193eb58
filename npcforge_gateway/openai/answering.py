"""From a request to the assistant's message, whichever API it came by."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from npcforge_core import Npc, Reply
from npcforge_gateway.bodies import optional
from npcforge_gateway.context import gateway
from npcforge_gateway.errors import Invalid
from npcforge_gateway.openai.commands import with_helpers_risk
from npcforge_gateway.openai.front_ends import answer_chore, is_a_health_check, unwrap
from npcforge_gateway.openai.history import History
from npcforge_gateway.openai.offers import Offer, read_offer
from npcforge_gateway.openai.presenting import Message, present, show_results, signed
from npcforge_gateway.openai.relaying import ForTheModel, relay_of
from npcforge_gateway.openai.transcript import Call, Exchange, Transcript, is_text
from npcforge_gateway.streaming import OnText
from npcforge_gateway.turns import Runs, client_environment, record, take_turn

EXTENSION_FIELD = "npc_forge"
_DEFAULT_MODEL = "termy"  # the original's clients may name none
_GRADE = ("status", "confidence", "intent", "permission", "sure", "risk", "reason", "slots", "missing", "thinking")
_OWN_CALL = "call_npc_"
_NO_MATCH = Reply("", "rejected")


class Answer(NamedTuple):
    text: str
    calls: Mapping[str, Call]
    """By id."""
    grade: Mapping[str, Any]
    words_read: int

    @property
    def words_written(self) -> int:
        texts = (self.text, self.grade["thinking"] or "", *(" ".join(call) for call in self.calls.values()))
        return sum(len(text.split()) for text in texts)


class Question(NamedTuple):
    npc: Npc
    body: Mapping[str, Any]
    transcript: Transcript
    messages_key: str
    wants_json: str | None
    """The parameter that demands JSON, if one does."""


def npc_of(body: Mapping[str, Any]) -> Npc:
    return gateway().catalog.get(optional(body, "model", str) or _DEFAULT_MODEL)


def answer(question: Question, on_text: OnText | None = None) -> Answer:
    """In front of a model, it raises `ForTheModel` unless the NPC has a tool for the request."""
    npc, body, transcript, messages_key, wants_json = question
    offer, is_in_front = read_offer(body, transcript), relay_of(npc) is not None
    if transcript.last_role not in ("user", "tool"):
        raise Invalid(f'"{messages_key}" must end with a message from the user, or a tool\'s result.', messages_key)
    if transcript.last_role == "user" and (chore := answer_chore(transcript.exchanges[-1].said)) is not None:
        if is_in_front:
            raise ForTheModel
        return _without_a_turn(npc, chore, "front-end request", transcript)
    if wants_json:
        raise Invalid(
            "An NPC replies in its author's words, so it cannot keep to a format.", wants_json, "unsupported_value"
        )
    if transcript.last_role == "user":
        if is_in_front and _has_more_than_a_request(transcript, body[messages_key]):
            raise ForTheModel
        return _with_a_turn(npc, transcript, offer, on_text, is_in_front=is_in_front)
    if is_in_front and not all(str(each).startswith(_OWN_CALL) for each in transcript.result_ids):
        raise ForTheModel
    # Matching the user's message again would repeat the call for ever.
    return _without_a_turn(npc, show_results(transcript.results), "tool result", transcript)


def _with_a_turn(
    npc: Npc, transcript: Transcript, offer: Offer, on_text: OnText | None, *, is_in_front: bool
) -> Answer:
    *earlier, last = transcript.exchanges
    text, environment = unwrap(last.said), client_environment(offer.platform)
    history = History(npc, earlier, environment, offer, is_in_front=is_in_front)
    escalates = not (is_in_front or offer.demands_a_call or (not earlier and not on_text and is_a_health_check(text)))
    runs: Runs = "no tool" if offer.demands_a_call else "idempotent tools"
    turn = take_turn(npc, text, history.state(), environment, runs=runs, escalates=escalates, on_text=on_text)

    speaker = npc.speaker(turn.reply)
    reply = with_helpers_risk(speaker, turn.reply)
    message = present(speaker, reply, offer)
    if is_in_front and not (message.calls or turn.results):
        raise ForTheModel
    record(npc, text, turn)
    if outputs := [each["output"] for each in turn.results if each["output"]]:
        message = Message(f"{message.text}\n\n{show_results(outputs)}".lstrip())
    message = message._replace(text=signed(npc, reply, message.text))
    if offer.demands_a_call and not message.calls:
        problem = f'"tool_choice" demands a call, but {npc.name} has none to make. It replied: {message.text}'
        raise Invalid(problem, "tool_choice", "no_tool_call")
    history.extend(Exchange(last.said, *message), turn.state)
    grade = _grade(reply) | ({"results": turn.results} if turn.results else {})
    return Answer(message.text, _by_id(message.calls, history.digest), grade, transcript.words)


def _has_more_than_a_request(transcript: Transcript, messages: Any) -> bool:
    """A picture, or an earlier message that has had no reply, may change what the words mean."""
    content = messages[-1].get("content") if isinstance(messages, list) else None
    has_media = isinstance(content, list) and not all(map(is_text, content))
    return has_media or any(not (each.text or each.calls) for each in transcript.exchanges[-2:-1])


def grade_so_far(npc: Npc) -> dict[str, Any]:
    """The grade while a fallback is still writing."""
    return _grade(Reply("", "escalated", npc=npc.config.name))


def unsent_text(said: Answer, sent: str) -> str:
    """What is left of the text. If the fallback failed half way, that is all of the rejection."""
    return said.text.removeprefix(sent) if said.text.startswith(sent) else f"\n\n{said.text}"


def _without_a_turn(npc: Npc, text: str, status: str, transcript: Transcript) -> Answer:
    gateway().metrics.count_reply(npc.name, status)
    return Answer(text, {}, _grade(_NO_MATCH._replace(npc=npc.config.name)) | {"status": status}, transcript.words)


def _grade(reply: Reply) -> dict[str, Any]:
    names = (*_GRADE, "related", "npc", *["extras"] * bool(reply.extras))
    return {name: getattr(reply, name) for name in names}


def _by_id(calls: Sequence[Call], history: str) -> dict[str, Call]:
    """A retry gets the same ids, and no two calls of one conversation share one."""
    seeds = (json.dumps([history, number, call]).encode() for number, call in enumerate(calls))
    return {
        f"{_OWN_CALL}{hashlib.sha256(seed).hexdigest()[:20]}": call for seed, call in zip(seeds, calls, strict=True)
    }
