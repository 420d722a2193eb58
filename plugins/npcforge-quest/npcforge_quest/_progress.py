"""How far one player has come. It is kept in the conversation's variables, and so in a save game."""

import json
import re
from collections.abc import Mapping
from typing import Any

from npcforge_core import StateError, meets
from npcforge_quest._story import PREFIX, STAGE, Stage, Story

_KEY, _VERSION = "quest", 1
_TAG = re.compile(r"<\|\|([^<>|]*)\|\|>")


class Progress:
    """The story may have been edited since it was saved. A stage that is gone gives way to the latest that is not."""

    def __init__(self, story: Story, variables: Mapping[str, Any]) -> None:
        saved = variables.get(_KEY) or {"version": _VERSION, "reached": [], "rewarded": [], "wandering": 0}
        if not _is_readable(saved):
            raise StateError("The quest in this state is damaged, or was saved by a newer version of npcforge-quest.")
        self._story = story
        self.reached: list[str] = list(dict.fromkeys([story["start"], *saved["reached"]]))
        self.rewarded: list[str] = list(saved["rewarded"])
        self.wandering: int = saved["wandering"]
        self.said: str | None = saved.get("said")
        """An intent whose tools were still to be allowed. If they were not, this has been undone with the rest."""
        self.announcements: list[str] = []
        """The `say` of each stage that has been entered since."""
        names = (variables.get(STAGE), *reversed(self.reached))
        self._enter(next(name for name in names if isinstance(name, str) and name in story["stages"]))

    @property
    def stage(self) -> Stage:
        return self._story["stages"][self.stage_name]

    @property
    def facts(self) -> dict[str, str]:
        """The texts of those that are unlocked."""
        stages, facts = self._story["stages"], self._story["facts"]
        return {name: facts[name]["text"] for own in self.reached if own in stages for name in stages[own]["unlocks"]}

    def among(self, variables: Mapping[str, Any]) -> dict[str, Any]:
        """`variables`, with the quest's own brought up to date. A locked fact is simply not there."""
        others = {name: value for name, value in variables.items() if not name.startswith(PREFIX)}
        saved = {"reached": [*self.reached], "rewarded": [*self.rewarded], "wandering": self.wandering}
        saved |= {"said": self.said} if self.said else {}
        facts = {PREFIX + name: text for name, text in self.facts.items()}
        return others | facts | {STAGE: self.stage_name, _KEY: {"version": _VERSION} | saved}

    def advance(self, variables: Mapping[str, Any], said: str | None = None) -> None:
        """Take every way that is open. What was said opens only the first, and no stage is entered twice."""
        seen = [self.stage_name]
        while True:
            ways = (
                way for way in self.stage["next"] if way["to"] not in seen and (not way["said"] or said in way["said"])
            )
            if not (way := next((way for way in ways if meets(way["when"], self.among(variables))), None)):
                return
            self._enter(way["to"])
            self.announcements.append(self.stage["say"])
            seen.append(way["to"])
            said, self.wandering = None, 0

    @property
    def owed(self) -> list[str]:
        """The stages whose rewards have not been given."""
        stages = self._story["stages"]
        return [
            name for name in self.reached if name in stages and stages[name]["reward"] and name not in self.rewarded
        ]

    def claim_rewards(self, *, with_a_tool: bool) -> list[Mapping[str, Any]]:
        """Each is given once, even if its stage is entered again. A turn makes one call at most, and the rest wait."""
        claimed = []
        for name in self.owed:
            reward = self._story["stages"][name]["reward"]
            if with_a_tool or "tool" not in reward:
                claimed.append(reward)
                self.rewarded.append(name)
                with_a_tool = with_a_tool and "tool" not in reward
        return claimed

    def _enter(self, name: str) -> None:
        self.stage_name = name
        self.reached += [] if name in self.reached else [name]


def filled_in(line: str, variables: Mapping[str, Any]) -> str:
    def value(tag: re.Match[str]) -> str:
        found = variables.get(tag[1].strip(), "")
        return found if isinstance(found, str) else json.dumps(found, ensure_ascii=False, separators=(",", ":"))

    return _TAG.sub(value, line)


def _is_readable(saved: Any) -> bool:
    if not isinstance(saved, dict) or saved.get("version") != _VERSION or type(saved.get("wandering")) is not int:
        return False
    lists = saved.get("reached"), saved.get("rewarded")
    return all(isinstance(names, list) and all(isinstance(name, str) for name in names) for names in lists)
