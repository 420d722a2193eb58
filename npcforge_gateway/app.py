"""Putting the Flask application together."""

from collections.abc import Sequence

from flask import Flask
from flask.json.provider import DefaultJSONProvider

from npcforge_core import Environment
from npcforge_gateway import native, openai, operations, page
from npcforge_gateway.bodies import BODY_BYTES
from npcforge_gateway.catalog import Catalog
from npcforge_gateway.context import EXTENSION, Gateway
from npcforge_gateway.errors import OPENAI_PREFIXES, handle_errors
from npcforge_gateway.guard import Guard
from npcforge_gateway.metrics import Metrics
from npcforge_gateway.sessions import Sessions, open_store
from npcforge_gateway.settings import Settings


class _InOwnOrder(DefaultJSONProvider):
    sort_keys = False


def assemble(settings: Settings, plugins: Sequence[object], preload: bool) -> Flask:
    settings.check()
    sessions = Sessions(open_store(settings.sessions, plugins), settings.session_ttl)
    shared = Gateway(settings, Catalog(plugins, settings.npcs), sessions, Metrics(), _machine(settings))

    app = Flask("npcforge_gateway", static_folder=None)
    app.json = _InOwnOrder(app)
    app.config["MAX_CONTENT_LENGTH"] = BODY_BYTES + 1
    app.url_map.converters["text"] = native.AnyText
    app.extensions[EXTENSION] = shared
    Guard(settings).protect(app)
    handle_errors(app)
    for routes in (native, operations, page):
        app.register_blueprint(routes.blueprint)
    for prefix in OPENAI_PREFIXES:
        app.register_blueprint(openai.blueprint, url_prefix=prefix, name=prefix)
    if preload:
        shared.catalog.preload()
    return app


def _machine(settings: Settings) -> Environment:
    """A gateway that others can reach tells nothing of its machine, and none knows a client's folder or programs."""
    if settings.api_key or settings.allowed_hosts or settings.allowed_origins:
        return Environment()
    return Environment.current()._replace(working_folder="", programs=None)
