"""Exports an NPC as a page or a JavaScript module that needs no server."""

from npcforge_core import hookimpl


@hookimpl
def register_commands() -> list[object]:
    from npcforge_browser._command import export

    return [export]
