"""The native routes."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from flask import Blueprint
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import Forbidden
from werkzeug.routing import BaseConverter

from npcforge_core import Conversation, Npc
from npcforge_gateway.bodies import optional, read_body
from npcforge_gateway.context import gateway
from npcforge_gateway.errors import Invalid
from npcforge_gateway.sessions import StateJson
from npcforge_gateway.streaming import Event, Live, OnText, event_stream
from npcforge_gateway.turns import PLATFORMS, Turn, client_environment, is_pure, record, take_turn

blueprint = Blueprint("native", __name__, url_prefix="/api/chat")

_SESSION_CHARACTERS, _VALUE_CHARACTERS = 128, 1000


class AnyText(BaseConverter):
    """The rest of a path, even with a slash at its start or a line break in it."""

    regex = r"[\s\S]+"
    part_isolating = False


@blueprint.post("/<name>", strict_slashes=False)
def chat(name: str) -> ResponseReturnValue:
    npc, body = gateway().catalog.get(name), read_body()
    work = partial(_reply, npc, *_read(body), _variables(npc, body))
    if not optional(body, "stream", bool):
        return work(None)
    live = Live(work, can_stream=npc.can_escalate)
    return event_stream(_events(live), live, on_error=lambda problem: ("error", {"error": problem}))


@blueprint.delete("/<name>/sessions/<text:session>", merge_slashes=False)
def forget(name: str, session: str) -> tuple[str, int]:
    """It does not ask for the NPC, so that the sessions of one that is gone or broken can be deleted too."""
    gateway().sessions.forget(name.strip().lower(), session)
    return "", 204


def _reply(
    npc: Npc,
    message: str,
    session: str | None,
    platform: str | None,
    variables: Mapping[str, Any],
    on_text: OnText | None,
) -> dict[str, Any]:
    environment = client_environment(platform)

    def step(state: StateJson | None) -> tuple[StateJson, Turn]:
        if variables:
            (conversation := Conversation(npc, state=state)).set(variables)
            state = conversation.state
        turn = take_turn(npc, message, state, environment, runs="allowed tools", on_text=on_text)
        return turn.state, turn

    if session is None:
        _, turn = step(None)
    else:
        turn = gateway().sessions.advance(npc.name, session, step, is_repeatable=is_pure(npc))
    record(npc, message, turn)
    return turn.reply.to_dict() | ({"results": turn.results} if turn.results else {})


def _events(live: Live[dict[str, Any]]) -> Iterator[Event]:
    yield from (("text", {"text": part}) for part in live.parts())
    yield "reply", live.result


def _read(body: dict[str, Any]) -> tuple[str, str | None, str | None]:
    message, session, platform = (optional(body, key, str) for key in ("message", "session", "platform"))
    if not message or message.isspace():
        raise Invalid('Send a "message" that is not empty.')
    if session is not None and not 0 < len(session) <= _SESSION_CHARACTERS:
        raise Invalid(
            f'A "session" has 1 to {_SESSION_CHARACTERS} characters. Leave it out to have nothing remembered.'
        )
    if platform not in (None, *PLATFORMS):
        raise Invalid(f'"platform" is one of {", ".join(PLATFORMS)}.')
    return message, session, platform


def _variables(npc: Npc, body: dict[str, Any]) -> dict[str, Any]:
    """Where there is a key, the guard has seen it. Where there is none, a player could not be told from the game."""
    variables = optional(body, "variables", dict) or {}
    if variables and not gateway().settings.api_key:
        raise Forbidden('Only a request with the API key may set "variables", and none is set. Set NPCFORGE_API_KEY.')
    for name, value in variables.items():
        if name not in npc.external_variables:
            raise Invalid(f'The variable "{name[:100]}" is not external. List it under "external" in the config.')
        if isinstance(value, dict | list) or len(str(value)) > _VALUE_CHARACTERS:
            kinds = f"true, false, null, a number, or text of up to {_VALUE_CHARACTERS:,} characters"
            raise Invalid(f'The variable "{name}" must be {kinds}.')
    return variables
