"""Standing in front of another model, which gets every request that the NPC has no tool for."""

import errno
import logging
from collections.abc import Callable, Iterator, Mapping
from typing import Any, cast

from flask import Response
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadGateway

from npcforge_core import Npc, NpcForgeError, Relay, Relayed
from npcforge_gateway.context import gateway
from npcforge_gateway.errors import Invalid
from npcforge_gateway.streaming import UNBUFFERED
from npcforge_gateway.turns import is_own_call

log = logging.getLogger("npcforge")


class ForTheModel(Exception):  # noqa: N818 (it is no error)
    """The NPC leaves this request to the model behind it."""


def relay_of(npc: Npc) -> Relay | None:
    return next((cast(Relay, each) for each in npc.fallbacks if hasattr(each, "relay")), None)


def in_front_of_a_model(
    npc: Npc, route: str, body: Mapping[str, Any], answer: Callable[[], ResponseReturnValue]
) -> ResponseReturnValue:
    """What the gateway would refuse is passed on too, since the model may well accept it."""
    if not (relay := relay_of(npc)):
        return answer()
    try:
        response = answer()
    except (ForTheModel, Invalid):
        gateway().metrics.count_relay(npc.name, is_local=False)
        return _pass_on(npc, relay, route, body)
    gateway().metrics.count_relay(npc.name, is_local=True)
    return response


def _pass_on(npc: Npc, relay: Relay, route: str, body: Mapping[str, Any]) -> Response:
    if is_own_call():
        raise BadGateway(f"The model behind {npc.name} is a gateway that passes requests on too. Name a real model.")
    try:
        relayed = relay.relay(route, body)
    except NpcForgeError as error:
        log.error("The model behind %s failed: %s", npc.name, error)
        raise BadGateway(f"The model behind {npc.name} gave no answer. The gateway's log has the cause.") from error
    response = Response(_body(npc, relayed), relayed.status, {**relayed.headers, **UNBUFFERED})
    response.call_on_close(getattr(relayed.body, "close", lambda: None))
    return response


def _body(npc: Npc, relayed: Relayed) -> Iterator[bytes]:
    try:
        yield from relayed.body
    except NpcForgeError as error:
        log.error("The model behind %s failed: %s", npc.name, error)
        # Left to end quietly, half an answer would pass for a whole one.
        raise ConnectionResetError(errno.ECONNRESET, f"The response of {npc.name} is cut short.") from None
