"""The router of one NPC with a quest."""

from importlib.resources import files
from typing import Any

from npcforge_core import Reply, Routing, Setup, Voicing
from npcforge_quest._leaks import refuse_leaks
from npcforge_quest._play import play
from npcforge_quest._routes import warn_of_dead_stages
from npcforge_quest._story import read_story
from npcforge_quest._voice import Actor
from npcforge_quest._words import expression


class Character:
    name = "quest"

    def __init__(self, setup: Setup) -> None:
        self._story = read_story(setup)
        warn_of_dead_stages(self._story, setup)
        refuse_leaks(self._story, setup)
        self._actor = Actor(self._story, setup)

    def route(self, routing: Routing) -> Reply:
        return play(self._story, routing)

    def voice(self, voicing: Voicing) -> Reply:
        return self._actor.voice(voicing)

    def for_browser(self) -> tuple[str, Any]:
        expressions = {kind: expression(kind) for kind in ("break", "small talk")}
        return files(__package__).joinpath("play.js").read_text("utf-8"), {**self._story, "expressions": expressions}
