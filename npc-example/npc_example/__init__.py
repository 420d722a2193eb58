"""Maren, who keeps the ferry. This package is an NPC folder, and its only code stands in for a game's own tools."""

from collections.abc import Callable

from npcforge_core import hookimpl


def play_sound(sound: str) -> str:
    """Play a sound."""
    return f"(You hear the {sound}.)"


def give_item(item: str) -> str:
    """Put something in the player's bag."""
    return f"(You receive: {item}.)"


@hookimpl
def register_tools() -> list[Callable[[str], str]]:
    return [play_sound, give_item]
