"""The native routes."""

from typing import Any

from flask import Blueprint
from werkzeug.routing import BaseConverter

from npcforge_gateway.bodies import optional, read_body
from npcforge_gateway.context import gateway
from npcforge_gateway.errors import Invalid
from npcforge_gateway.sessions import StateJson
from npcforge_gateway.turns import PLATFORMS, Turn, client_environment, record, server_tools, take_turn

blueprint = Blueprint("native", __name__, url_prefix="/api/chat")

_SESSION_CHARACTERS = 128


class AnyText(BaseConverter):
    """The rest of a path, even with a slash at its start or a line break in it."""

    regex = r"[\s\S]+"
    part_isolating = False


@blueprint.post("/<name>", strict_slashes=False)
def chat(name: str) -> dict[str, Any]:
    shared = gateway()
    npc = shared.catalog.get(name)
    message, session, platform = _read(read_body())
    environment, tools = client_environment(platform), server_tools(npc, may_be_retried=False)

    def step(state: StateJson | None) -> tuple[StateJson, Turn]:
        turn = take_turn(npc, message, state, environment, tools)
        return turn.state, turn

    if session is None:
        _, turn = step(None)
    else:
        turn = shared.sessions.advance(npc.name, session, step, is_repeatable=not (tools or npc.fallbacks))
    record(npc, message, turn)
    return turn.reply.to_dict() | ({"results": turn.results} if turn.results else {})


@blueprint.delete("/<name>/sessions/<text:session>", merge_slashes=False)
def forget(name: str, session: str) -> tuple[str, int]:
    """It does not ask for the NPC, so that the sessions of one that is gone or broken can be deleted too."""
    gateway().sessions.forget(name.strip().lower(), session)
    return "", 204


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
