"""The routes for whoever runs the gateway or writes a client."""

from functools import cache
from importlib.resources import files
from typing import Any

from flask import Blueprint

from npcforge_core import __version__
from npcforge_gateway.context import gateway

blueprint = Blueprint("operations", __name__)


@blueprint.get("/health")
def health() -> dict[str, Any]:
    gateway().sessions.check()
    return {"status": "ok", "version": __version__}


@blueprint.get("/metrics")
def metrics() -> tuple[bytes, dict[str, str]]:
    return gateway().metrics.page()


@blueprint.get("/openapi.json")
def openapi() -> dict[str, Any]:
    document = _document()
    return document | {"info": document["info"] | {"version": __version__}}


@cache
def _document() -> dict[str, Any]:
    import yaml

    document: dict[str, Any] = yaml.safe_load(files("npcforge_gateway").joinpath("openapi.yaml").read_bytes())
    return document
