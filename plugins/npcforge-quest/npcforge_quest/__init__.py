"""Game characters that keep to their quest, and keep its secrets."""

from npcforge_core import Router, Setup, hookimpl

__all__ = ["register_routers"]


class _Quest:
    name = "quest"

    def set_up(self, setup: Setup) -> Router:
        from npcforge_quest._character import Character

        return Character(setup)


@hookimpl
def register_routers() -> list[_Quest]:
    return [_Quest()]
