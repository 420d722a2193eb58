"""Several NPCs behind one name."""

from npcforge_core import Router, Setup, hookimpl

__all__ = ["register_routers"]


class _Team:
    name = "team"

    def set_up(self, setup: Setup) -> Router:
        from npcforge_team._coordinator import Coordinator

        return Coordinator(setup)


@hookimpl
def register_routers() -> list[_Team]:
    return [_Team()]
