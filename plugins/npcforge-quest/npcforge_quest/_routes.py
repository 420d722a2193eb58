"""Which stages a player can reach, and what they then know."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from npcforge_core import Intent, Setup, meets
from npcforge_quest._story import BUILT_IN_TOOLS, GUESSED, PREFIX, STAGE, Story, Way, enabled_tools


def surely_known(story: Story) -> dict[str, set[str]]:
    """For each stage, the facts that are unlocked whichever way a player came to it."""
    stages = story["stages"]
    known = {story["start"]: set(stages[story["start"]]["unlocks"])}
    waiting = [story["start"]]
    while waiting:
        name = waiting.pop()
        for target in (way["to"] for way in stages[name]["next"]):
            brought = known[name].union(stages[target]["unlocks"])
            if (common := brought & known.get(target, brought)) != known.get(target):
                known[target] = common
                waiting.append(target)
    return {name: known.get(name, set(story["facts"])) for name in stages}


def conditions_of(intent: Intent, intents: Mapping[str, Intent]) -> dict[str, Any]:
    """Its `when`, with those of the intents that it follows up."""
    return (conditions_of(intents[intent.parent], intents) if intent.parent else {}) | dict(intent.when)


def warn_of_dead_stages(story: Story, setup: Setup) -> None:
    stages, routes = story["stages"], _Routes(story, setup)
    for name, stage in stages.items():
        place = ["quest", "stages", name]
        if name not in routes.behind:
            setup.warn(place, "No player can reach this stage.", 'Give a stage that they can reach a "next" to it.')
        elif stage["final"]:
            continue
        elif not any(way["to"] != name and not routes.obstacle(name, way) for way in stage["next"]):
            obstacles = "".join(f" {routes.obstacle(name, way)}" for way in stage["next"]).rstrip()
            setup.warn(
                place, f"No player can leave this stage.{obstacles}", 'Give it a way on, or write "final": true.'
            )
        elif routes.goes_in_circles(name):
            setup.warn(place, "From here a player can only go round in circles.", 'Add a way to a "final" stage.')
    for name in set(story["facts"]).difference(*(stage["unlocks"] for stage in stages.values())):
        setup.warn(["quest", "facts", name], "No stage unlocks this fact.", 'Add it to some stage\'s "unlocks".')


class _Routes:
    """It errs towards the possible: whatever could be done on some way to a stage counts as done."""

    def __init__(self, story: Story, setup: Setup) -> None:
        self._story = story
        self._external = setup.config.external
        self._tools = set(enabled_tools(setup)).difference(BUILT_IN_TOOLS)
        self._intents = {name: (each, conditions_of(each, setup.intents)) for name, each in setup.intents.items()}
        self.behind = {story["start"]: {story["start"]}}
        """For each stage that can be reached, itself and those that may have come before it."""
        size = 0
        while size < (size := sum(map(len, self.behind.values()))):
            for name in list(self.behind):
                for way in self.open(name):
                    self.behind.setdefault(way["to"], {way["to"]}).update(self.behind[name])

    def goes_in_circles(self, stage: str) -> bool:
        """Whether every stage after it leads back to it, and none of them is final."""
        later = [name for name, behind in self.behind.items() if stage in behind]
        return all(name in self.behind[stage] and not self._story["stages"][name]["final"] for name in later)

    def open(self, stage: str) -> Iterator[Way]:
        return (way for way in self._story["stages"][stage]["next"] if not self.obstacle(stage, way))

    def obstacle(self, stage: str, way: Way) -> str:
        if way["said"] and not any(self._can_hold(self._intents[name][1], stage) for name in way["said"]):
            return f'"{way["said"][0]}" cannot answer in it.'
        for name, wanted in way["when"].items():
            if not (self._can_hold({name: wanted}, stage) and self._can_be_set(name, wanted, stage)):
                return f'Nothing up to here makes "{name}" hold, and it is not in "external".'
        return ""

    def _can_be_set(self, name: str, wanted: Any, stage: str) -> bool:
        if name.startswith(PREFIX) or name in self._external or meets({name: wanted}, {}):
            return True
        setters = (
            when
            for intent, when in self._intents.values()
            if (
                _may_meet(wanted, intent.assignments[name])
                if name in intent.assignments
                else self._may_set_anything(intent)
            )
        )
        return any(self._can_hold(when, earlier) for when in setters for earlier in self.behind[stage])

    def _may_set_anything(self, intent: Intent) -> bool:
        """A plugin's tool can set variables."""
        return any(tool.get("function", tool).get("name") in self._tools for tool in intent.tools or ())

    def _can_hold(self, when: Mapping[str, Any], stage: str) -> bool:
        """As far as its conditions on the quest go."""
        facts = _unlocked_in(self._story, self.behind.get(stage, ()))
        needed = (name for name, wanted in when.items() if name.startswith(PREFIX) and not meets({name: wanted}, {}))
        is_the_stage = STAGE not in when or meets({STAGE: when[STAGE]}, {STAGE: stage})
        return is_the_stage and all(
            name == STAGE or name.startswith(GUESSED) or name.removeprefix(PREFIX) in facts for name in needed
        )


def _may_meet(wanted: Any, value: Any) -> bool:
    is_unforeseeable = isinstance(value, dict) or "<||" in str(value)
    return is_unforeseeable or meets({"value": wanted}, {"value": value})


def _unlocked_in(story: Story, stages: Collection[str]) -> set[str]:
    return {fact for name in stages for fact in story["stages"][name]["unlocks"]}
