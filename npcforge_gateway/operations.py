"""The routes for whoever runs the gateway."""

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
