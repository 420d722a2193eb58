"""Several NPCs behind one name."""

from npcforge_core import Router, Routing, Setup, hookimpl

__all__ = ["register_routers"]


class _Team:
    name = "team"

    def set_up(self, setup: Setup) -> Router:
        from npcforge_team._coordinator import Coordinator

        return Coordinator(setup)

    def route(self, routing: Routing) -> None:
        """Until it is set up, it has no members."""


@hookimpl
def register_routers() -> list[Router]:
    return [_Team()]
