"""NPCs over HTTP."""

from typing import TYPE_CHECKING

from npcforge_gateway.settings import Settings

if TYPE_CHECKING:
    from collections.abc import Iterable
    from pathlib import Path

    from flask import Flask

    from npcforge_core import Npc

__all__ = ["Settings", "create_app", "standalone_page"]


def create_app(settings: Settings | None = None, *, plugins: "Iterable[object]" = (), preload: bool = False) -> "Flask":
    """A WSGI application that serves the installed NPCs. Without `settings`, they come from the environment.

    `plugins` are modules or objects with hooks, beside the installed ones. With `preload`, the NPCs are loaded now
    and not by their first requests. The process may fork afterwards.
    """
    from npcforge_gateway.app import assemble  # commands that only need the settings are spared Flask

    return assemble(Settings.from_environment() if settings is None else settings, tuple(plugins), preload)


def standalone_page(npc: "Npc", modules: "Iterable[str | Path]") -> str:
    """The NPC's chat page as one HTML document that may not use the network.

    `modules` run in order, and one must call `startChat` with a transport. Each is the source of an ES module that
    imports nothing, or a file, which may import its neighbours and the page's own, as "#page/chat.js".
    """
    from npcforge_gateway.page.standalone import render

    return render(npc, modules)
