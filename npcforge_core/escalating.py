"""Asking the fallbacks about a message, and making a reply of their answer."""

from collections.abc import Iterator
from functools import partial

from npcforge_core.dialogue.environment import Environment
from npcforge_core.dialogue.reply import Reply, ToolCall
from npcforge_core.dialogue.state import Pick, State
from npcforge_core.errors import log_warning
from npcforge_core.fallbacks import Answer, Escalation, Option
from npcforge_core.faults import cause_of, expect, expect_variables
from npcforge_core.ndf.calls import TERMINAL
from npcforge_core.ndf.model import Risk
from npcforge_core.npc import Npc
from npcforge_core.routers import Voice, Voicing
from npcforge_core.tools.commands import read_command


def escalate(npc: Npc, escalation: Escalation, before: State, environment: Environment) -> Reply:
    """In a team, the member that rejected the message is asked first, and then whoever it works for."""
    after = State.from_json(escalation.rejection.state)
    for path, asked in _innermost_first(npc, after.speakers):
        options = partial(_options_for, npc, escalation.text, before, environment, path)
        rejection = escalation.rejection._replace(npc=asked.config.name)
        if reply := _first_answer(asked, escalation._replace(rejection=rejection, options=options), path):
            return reply
    return escalation.rejection


def voiced(npc: Npc, voice: Voice, escalation: Escalation) -> Reply:
    def ask(instructions: str) -> str | None:
        written = _first_answer(npc, escalation._replace(instructions=instructions, emit=lambda part: None), [])
        return written.response if written else None

    try:
        return voice.voice(Voicing(escalation.text, escalation.rejection, ask))
    except Exception as error:  # noqa: BLE001 (the authored reply will do)
        log_warning(f'The voice of "{voice.name}" failed with {type(error).__name__}.')  # its text may be a spoiler
        return escalation.rejection


def _first_answer(npc: Npc, escalation: Escalation, path: list[str]) -> Reply | None:
    for fallback in npc.fallbacks:
        try:
            answer = fallback.answer(escalation._replace(config=npc.config))
            if isinstance(answer, Reply):
                return _chosen(answer)
            if answer is not None:
                return _written(_checked(answer), escalation.rejection, path)
        except Exception as error:  # noqa: BLE001 (a fallback is optional, so its failure is a plain rejection)
            log_warning(f'The fallback "{fallback.name}" failed: {cause_of(error)}')
    return None


def _checked(given: object) -> Answer:
    answer = expect(given, Answer, "it returned", "an Answer, a Reply or None")
    expect(answer.text, str, "its answer's text is", "a str")
    for call in answer.calls:
        expect(call, ToolCall, "its answer's calls have", "a ToolCall")
    expect_variables(answer.variables)
    return answer


def _options_for(
    npc: Npc, text: str, state: State, environment: Environment, path: list[str], limit: int
) -> list[Option]:
    """Those of the member at `path`, with the state of the whole conversation."""
    if not path:
        return npc.options(text, limit, state=state.to_json(), environment=environment)
    found = _options_for(npc.members[path[0]], text, state.of(path[:1]), environment, path[1:], limit)
    return [each._replace(reply=state.spoken_by(path[0], each.reply)) for each in found]


def passed_over(npc: Npc, reply: Reply, before: State) -> Reply:
    """The rejection that stands if no fallback answers a message that was kept from the NPC."""
    state = before._replace(turn=before.turn + 1, question=None, speaker="", note="").to_json()
    rejection = Reply("No fallback answered.", "rejected", reason="unknown", npc=npc.config.name, state=state)
    return rejection._replace(sentiment=reply.sentiment, emoji=reply.emoji)


def _innermost_first(npc: Npc, path: list[str]) -> Iterator[tuple[list[str], Npc]]:
    if path:
        yield from (([path[0], *rest], each) for rest, each in _innermost_first(npc.members[path[0]], path[1:]))
    yield [], npc


def _chosen(reply: Reply) -> Reply:
    """If the intent asks for a value, the answer to that does not make the choice sure either."""
    state = State.from_json(reply.state)
    if question := (own := state.of(state.speakers)).question:
        picks = [
            Pick(layer, candidate._replace(status="escalated", confidence=reply.confidence))
            for layer, candidate in question.options
        ]
        state = state.with_own(state.speakers, own._replace(question=question._replace(options=picks)))
    return reply._replace(status="escalated", sure=False, permission="ask", state=state.to_json())


def _written(answer: Answer, rejection: Reply, path: list[str]) -> Reply:
    own = (state := State.from_json(rejection.state)).of(path)
    own = own._replace(question=None, speaker="", variables={**own.variables, **answer.variables})
    tools = [{"name": call.name, "arguments": dict(call.arguments)} for call in answer.calls]
    reply = rejection._replace(
        response=answer.text,
        status="escalated",
        reason=None,
        related=(),
        tools=[tools] if tools else [],
        calls=tuple(answer.calls),
        state=state.with_own(path, own).to_json(),
    )
    return reply._replace(risk=_risk(reply))


def _risk(reply: Reply) -> Risk:
    risk = read_command(reply.command).risk if reply.command else "read"
    return "change" if risk == "read" and any(call.name != TERMINAL for call in reply.calls) else risk
