"""NPCs over HTTP."""

from typing import TYPE_CHECKING

from npcforge_gateway.settings import Settings

if TYPE_CHECKING:
    from collections.abc import Iterable

    from flask import Flask

__all__ = ["Settings", "create_app"]


def create_app(settings: Settings | None = None, *, plugins: "Iterable[object]" = (), preload: bool = False) -> "Flask":
    """A WSGI application that serves every installed NPC. Without `settings`, they come from the environment.

    `plugins` are modules or objects with hooks, beside the installed ones. With `preload`, the NPCs are loaded now
    and not by their first requests. The process may fork afterwards.
    """
    from npcforge_gateway.app import assemble  # commands that only need the settings are spared Flask

    return assemble(Settings.from_environment() if settings is None else settings, tuple(plugins), preload)
