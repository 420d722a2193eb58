"""NPCs over HTTP."""

from npcforge_gateway.app import create_app

__all__ = ["create_app"]
