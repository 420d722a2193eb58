"""Every NPC as a model of OpenAI's API."""

import time
from typing import Any

from flask import Blueprint

from npcforge_gateway.context import gateway
from npcforge_gateway.openai import completions, responses

blueprint = Blueprint("openai", __name__)
blueprint.add_url_rule("/chat/completions", "completions", completions.create, methods=["POST"], strict_slashes=False)
blueprint.add_url_rule("/responses", "responses", responses.create, methods=["POST"], strict_slashes=False)

_STARTED = int(time.time())


@blueprint.get("/models", strict_slashes=False)
def list_models() -> dict[str, Any]:
    return {"object": "list", "data": [_model(name) for name in gateway().catalog.names()]}


@blueprint.get("/models/<name>")
def get_model(name: str) -> dict[str, Any]:
    return _model(gateway().catalog.get(name).name)


def _model(name: str) -> dict[str, Any]:
    return {"id": name, "object": "model", "created": _STARTED, "owned_by": "npc-forge"}
