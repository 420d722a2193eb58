"""The Flask application: a health check and the native chat route. It proposes tools and never runs them."""

from typing import Any

from flask import Flask, abort, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

import npcforge_core
from npcforge_core.registry import listings

_BODY_BYTES = 8 << 20


def create_app() -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=_BODY_BYTES, TRUSTED_HOSTS=["localhost", "127.0.0.1"])
    npcs: dict[str, npcforge_core.Npc] = {}

    def installed(name: str) -> npcforge_core.Npc:
        if name not in npcs:
            # Only by name: `load` would also take the path of a folder.
            if all(listing.name != name for listing in listings()):
                abort(404, f'There is no NPC "{name}".')
            try:
                npcs[name] = npcforge_core.load(name)
            except npcforge_core.NpcForgeError as error:
                app.logger.error("%s", error)
                abort(404, f'The NPC "{name}" cannot be loaded; `npc-forge validate {name}` says why.')
        return npcs[name]

    @app.get("/health")
    def health() -> dict[str, Any]:
        return {"status": "ok", "version": npcforge_core.__version__}

    @app.post("/api/chat/<name>")
    def chat(name: str) -> dict[str, Any]:
        npc, body = installed(name.lower()), request.get_json()
        message = body.get("message") if isinstance(body, dict) else None
        if not isinstance(message, str) or not message.strip():
            abort(400, 'Send a JSON object with a "message" that is not empty.')
        return npcforge_core.Conversation(npc).say(message).to_dict()

    @app.errorhandler(HTTPException)
    def as_json(error: HTTPException) -> ResponseReturnValue:
        return {"error": error.description}, error.code or 500

    return app
