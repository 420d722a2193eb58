"""Refusing a story in which some text could give a fact away while it is locked."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from npcforge_core import Intent, Setup, meets
from npcforge_quest._routes import conditions_of, surely_known
from npcforge_quest._story import GUESSED, PREFIX, STAGE, Story
from npcforge_quest._words import mentions

_TAG = re.compile(r"<\|\|\s*([^<>|:]*)[^<>|]*\|\|>")
_OWN_NAME = re.compile(r"(?:<\|\|[^<>|]*?|\")\b(quest\.[\w.]+)")
_ENGINES_LINES = ("unknown", "related", "cancelled", "ask_value", "which_one", "not_understood")


def refuse_leaks(story: Story, setup: Setup) -> None:
    """The messages name no telltale and no text, since a player may see them."""
    known = surely_known(story)
    for place, value, unlocked in _texts_in_the_config(story, setup, known):
        _warn_of_unknown_names(story, setup, place, value)
        for name in _given_away(story, setup, value, unlocked):
            mend = "Reword it, or unlock the fact sooner."
            what = f"The tag {value}" if _TAG.fullmatch(str(value)) else "This"
            raise setup.error(place, f'{what} has a telltale of the fact "{name}", which may still be locked.', mend)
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
        unlocked |= {name for name in story["facts"] if when.get(GUESSED + name) is True}
        for name in _given_away(story, setup, shown, unlocked):
            which = (
                f'The intent "{intent.id}"' if not any(_given_away(story, setup, intent.id, ())) else "An intent's id"
            )
            mend = f'Give it "when": {{"{PREFIX}{name}": true}}; or if it is for a right guess, "{GUESSED}{name}".'
            raise setup.error(
                ["quest", "facts", name], f"{which} has a telltale of this fact while it is locked.", mend
            )


def _texts_in_the_config(
    story: Story, setup: Setup, known: dict[str, set[str]]
) -> Iterator[tuple[list[str], Any, Collection[str]]]:
    at_first = known[story["start"]]
    everywhere: Any = story
    yield from ((["quest", key], everywhere[key], at_first) for key in ("persona", "topics", "rebuffs"))
    for name in _ENGINES_LINES:
        yield ["quest", "facts"], f"<||{name}||>", at_first
    yield ["gateway", "starters"], setup.config.options.get("gateway", {}).get("starters"), at_first
    for name, stage in story["stages"].items():
        place = ["quest", "stages", name]
        yield place, [name, stage["say"], stage["steer"], stage["reward"]], known[name]
        yield from (
            (["quest", "facts", own], [own, story["facts"][own]["text"]], known[name]) for own in stage["unlocks"]
        )


def _shown(intent: Intent) -> list[Any]:
    """All that a reply, a suggestion or a state may hold of it."""
    slots = [[slot.ask, slot.default, list(slot.values), slot.values] for slot in intent.slots.values()]
    about = [intent.id, intent.category, intent.description, intent.examples, intent.patterns]
    return [*about, intent.thinking, intent.replies, intent.tools, intent.assignments, slots]


def _given_away(story: Story, setup: Setup, value: Any, unlocked: Collection[str]) -> Iterator[str]:
    for name, fact in story["facts"].items():
        if name not in unlocked and mentions(_while_locked(name, setup, value), [fact["text"], *fact["telltales"]]):
            yield name


def _while_locked(fact: str, setup: Setup, value: Any) -> str:
    """Its texts with all that their tags can bring in, but for what is inside <||if quest.FACT||>."""
    guarded = re.compile(rf"<\|\|if quest\.{fact}\|\|>(?:(?!<\|\|(?:if|else|/if)).)*", re.DOTALL)
    texts, seen = [guarded.sub("", text) for text in _strings(value)], set[str]()
    for text in texts:  # it grows on the way
        for tag in {name.strip() for name in _TAG.findall(text)} - seen:
            seen.add(tag)
            texts += [guarded.sub("", option) for option in setup.tags.get(tag, ())]
    return _TAG.sub(" ", " ".join(texts))


def _warn_of_unknown_names(story: Story, setup: Setup, place: list[str], value: Any, where: str = "") -> None:
    for name in _OWN_NAME.findall(json.dumps(value)):
        if name != STAGE and name.removeprefix(GUESSED).removeprefix(PREFIX) not in story["facts"]:
            setup.warn(place, f'"{name}"{where} is no fact.', f"The facts are {', '.join(story['facts']) or 'none'}.")


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)
