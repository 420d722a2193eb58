"""What the routes of one application share."""

from typing import NamedTuple

from flask import current_app

from npcforge_core import Environment
from npcforge_gateway.catalog import Catalog
from npcforge_gateway.metrics import Metrics
from npcforge_gateway.sessions import Sessions
from npcforge_gateway.settings import Settings

EXTENSION = "npcforge"


class Gateway(NamedTuple):
    settings: Settings
    catalog: Catalog
    sessions: Sessions
    metrics: Metrics
    machine: Environment
    """What turns may know of the server."""


def gateway() -> Gateway:
    shared: Gateway = current_app.extensions[EXTENSION]
    return shared
