"""The native routes."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from flask import Blueprint
from flask.typing import ResponseReturnValue
from werkzeug.routing import BaseConverter

from npcforge_core import Npc
from npcforge_gateway.bodies import optional, read_body
from npcforge_gateway.context import gateway
from npcforge_gateway.errors import Invalid
from npcforge_gateway.sessions import StateJson
from npcforge_gateway.streaming import Event, Live, OnText, event_stream
from npcforge_gateway.turns import PLATFORMS, Turn, client_environment, is_pure, record, take_turn

blueprint = Blueprint("native", __name__, url_prefix="/api/chat")

_SESSION_CHARACTERS = 128


class AnyText(BaseConverter):
    """The rest of a path, even with a slash at its start or a line break in it."""

    regex = r"[\s\S]+"
    part_isolating = False


@blueprint.post("/<name>", strict_slashes=False)
def chat(name: str) -> ResponseReturnValue:
    npc, body = gateway().catalog.get(name), read_body()
    work = partial(_reply, npc, *_read(body))
    if not optional(body, "stream", bool):
        return work(None)
    live = Live(work, can_stream=npc.can_escalate)
    return event_stream(_events(live), live, on_error=lambda problem: ("error", {"error": problem}))


@blueprint.delete("/<name>/sessions/<text:session>", merge_slashes=False)
def forget(name: str, session: str) -> tuple[str, int]:
    """It does not ask for the NPC, so that the sessions of one that is gone or broken can be deleted too."""
    gateway().sessions.forget(name.strip().lower(), session)
    return "", 204


def _reply(npc: Npc, message: str, session: str | None, platform: str | None, on_text: OnText | None) -> dict[str, Any]:
    environment = client_environment(platform)

    def step(state: StateJson | None) -> tuple[StateJson, Turn]:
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
