"""Refusing a story in which some text could give a fact away while it is locked."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from npcforge_core import Intent, Setup, meets
from npcforge_quest._routes import conditions_of, surely_known
from npcforge_quest._story import PREFIX, STAGE, Story
from npcforge_quest._words import mentions

_TAG = re.compile(r"<\|\|[^<>|]*\|\|>")
_OWN_NAME = re.compile(r"(?:<\|\|[^<>|]*?|\")\b(quest\.\w+)")


def refuse_leaks(story: Story, setup: Setup) -> None:
    """The messages name no telltale and no text, since a player may see them."""
    known = surely_known(story)
    for place, value, unlocked in _texts_in_the_config(story, setup, known):
        _warn_of_unknown_names(story, setup, place, value)
        for name in _given_away(story, value, unlocked):
            mend = "Reword it, or unlock the fact sooner."
            raise setup.error(place, f'This has a telltale of the fact "{name}", which may still be locked.', mend)
    for intent in setup.intents.values():
        when, shown = conditions_of(intent, setup.intents), _shown(intent)
        _warn_of_unknown_names(story, setup, ["quest", "facts"], [shown, list(when)], f' in the intent "{intent.id}"')
        stages = [name for name in known if meets({STAGE: when.get(STAGE, True)}, {STAGE: name})]
        if not stages:
            setup.warn(["quest", "stages"], f'No stage fits the "when" of the intent "{intent.id}".', "Mend its name.")
        unlocked = set(story["facts"]).intersection(*(known[name] for name in stages))
        for name in (name for name in story["facts"] if when.get(PREFIX + name) is True):
            # Whatever stage unlocked that fact may have had others unlocked before it.
            sources = [known[own] for own, stage in story["stages"].items() if name in stage["unlocks"]]
            unlocked |= set(story["facts"]).intersection(*sources)
        for name in _given_away(story, shown, unlocked):
            which = f'The intent "{intent.id}"' if not any(_given_away(story, intent.id, ())) else "An intent's id"
            mend = f'Give it "when": {{"{PREFIX}{name}": true}}, or write <||{PREFIX}{name}||> for those words.'
            raise setup.error(
                ["quest", "facts", name], f"{which} has a telltale of this fact while it is locked.", mend
            )


def _texts_in_the_config(
    story: Story, setup: Setup, known: dict[str, set[str]]
) -> Iterator[tuple[list[str], Any, Collection[str]]]:
    at_first = known[story["start"]]
    everywhere: Any = story
    yield from ((["quest", key], everywhere[key], at_first) for key in ("persona", "topics", "rebuffs"))
    yield ["gateway", "starters"], setup.config.options.get("gateway", {}).get("starters"), at_first
    for name, stage in story["stages"].items():
        place = ["quest", "stages", name]
        yield place, [name, stage["say"], stage["steer"], stage["reward"]], known[name]
        yield from ((["quest", "facts", own], [own, story["facts"][own]], known[name]) for own in stage["unlocks"])


def _shown(intent: Intent) -> list[Any]:
    """All that a reply may hold of it. Its examples are kept out of suggestions as the game is played."""
    slots = [[slot.ask, slot.default] for slot in intent.slots.values()]
    return [intent.id, intent.category, intent.description, intent.thinking, intent.replies, intent.tools, slots]


def _given_away(story: Story, value: Any, unlocked: Collection[str]) -> Iterator[str]:
    text = _TAG.sub(" ", " ".join(_strings(value)))
    locked = ((name, fact) for name, fact in story["facts"].items() if name not in unlocked)
    return (name for name, fact in locked if mentions(text, [fact["text"], *fact["telltales"]]))


def _warn_of_unknown_names(story: Story, setup: Setup, place: list[str], value: Any, where: str = "") -> None:
    for name in _OWN_NAME.findall(json.dumps(value)):
        if name != STAGE and name.removeprefix(PREFIX) not in story["facts"]:
            setup.warn(place, f'"{name}"{where} is no fact.', f"The facts are {', '.join(story['facts']) or 'none'}.")


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)
