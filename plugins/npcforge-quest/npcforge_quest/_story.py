"""The config's `quest` object, with its names checked."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from importlib.resources import files
from typing import Any, Literal, TypedDict

from npcforge_core import Intent, Setup
from npcforge_quest._words import ENGLISH, mentions, words_of_substance

Kind = Literal["quest", "small talk", "tangent", "break"]
PREFIX, STAGE, GUESSED = "quest.", "quest.stage", "quest.guessed."

_CATEGORIES: Mapping[str, Kind] = {"small talk": "small talk", "tangent": "tangent", "break": "break"}
BUILT_IN_TOOLS = ("run_in_terminal", "write_file")


class Fact(TypedDict):
    text: str
    telltales: Sequence[str]
    topics: Sequence[str]
    """The words that make a message about the quest once the fact is unlocked."""


class Way(TypedDict):
    to: str
    said: Sequence[str]
    when: Mapping[str, Any]


class Stage(TypedDict):
    unlocks: Sequence[str]
    say: str
    steer: Sequence[str]
    next: Sequence[Way]
    final: bool
    reward: Mapping[str, Any]


class Story(TypedDict):
    """Plain JSON, because play.js is given it too. quest.schema.json describes the keys."""

    start: str
    stages: Mapping[str, Stage]
    facts: Mapping[str, Fact]
    topics: Sequence[str]
    patience: int
    rebuffs: Sequence[str]
    break_phrases: Sequence[str]
    persona: str
    checks: Mapping[str, str]
    stock_topics: Sequence[str]
    foreign_words: Sequence[str]
    """Those that belong to no story's world, unless it has them among its topics."""
    kinds: Mapping[str, Kind]
    """Of the intents that are not about the quest, by id."""


def read_story(setup: Setup) -> Story:
    given: Any = setup.settings("quest", json.loads(files(__package__).joinpath("quest.schema.json").read_bytes()))
    blank = {"unlocks": [], "say": "", "steer": [], "final": False, "reward": {}}
    given["start"] = next(iter(given["stages"]))
    given["facts"] = {name: {"telltales": []} | fact for name, fact in given["facts"].items()}
    for fact in given["facts"].values():
        fact["topics"] = [*fact["telltales"], *words_of_substance(fact["text"])]
    given["stock_topics"] = ENGLISH["about any quest"]
    given["foreign_words"] = [it for it in ENGLISH["out of the story"] if not mentions(" ".join(given["topics"]), [it])]
    given["stages"] = {
        name: blank | stage | {"next": [{"said": [], "when": {}} | way for way in stage.get("next", ())]}
        for name, stage in given["stages"].items()
    }
    kinds = {name: _kind_of(intent, setup.intents) for name, intent in setup.intents.items()}
    given["kinds"] = {name: kind for name, kind in kinds.items() if kind != "quest"}
    story: Story = given
    _check_names(story, setup)
    return story


def _kind_of(intent: Intent, intents: Mapping[str, Intent]) -> Kind:
    if intent.parent and not intent.category:
        return _kind_of(intents[intent.parent], intents)
    return _CATEGORIES.get(intent.category.lower().replace("_", " "), "quest")


def _check_names(story: Story, setup: Setup) -> None:
    for name in story["facts"]:
        if name in ("stage", "guessed") or not name.isidentifier():
            raise setup.error(
                ["quest", "facts", name], "This cannot name a fact.", 'Use one word, but not "stage" or "guessed".'
            )
    for number, name in enumerate(setup.config.external):
        if f"{name}.".startswith(PREFIX):
            mend = 'Name a variable that the "when" of a way reads.'
            raise setup.error(["external", number], "Only the quest itself may set this.", mend)
    for name, stage in story["stages"].items():
        for place, noun, wanted, known in _references(story, setup, stage):
            if wanted not in known:
                hint = "".join(f'Did you mean "{near}"? ' for near in get_close_matches(wanted, list(known), n=1))
                problem = f'There is no {noun} "{wanted}".'
                raise setup.error(["quest", "stages", name, *place], problem, f"{hint}Name one that exists.")
        _check_tools(stage, setup, ["quest", "stages", name])


def enabled_tools(setup: Setup) -> list[str]:
    return [name.rpartition(":")[2] for name in setup.config.tools]


def _check_tools(stage: Stage, setup: Setup, place: list[str]) -> None:
    tool, enabled = stage["reward"].get("tool", {}).get("name", ""), enabled_tools(setup)
    if tool in BUILT_IN_TOOLS:
        problem = "A reward is given unasked, so it cannot run a command or write a file."
        raise setup.error([*place, "reward"], problem, "Name a tool of the game's.")
    for near in get_close_matches(tool, enabled, n=1, cutoff=0.8) if tool not in enabled else ():
        setup.warn([*place, "reward"], f'The tool "{tool}" is not enabled.', f'Did you mean "{near}"?')
    for intent in (setup.intents[name] for way in stage["next"] for name in way["said"]):
        if any("as" in step or "on_failure" in step for step in intent.tools or ()):
            problem = f'"{intent.id}" is a workflow, and to have said it is not to have passed its steps.'
            raise setup.error([*place, "next"], problem, 'Have it "set" a variable, and give the way a "when".')


def _references(story: Story, setup: Setup, stage: Stage) -> Iterator[tuple[list[Any], str, str, Iterable[str]]]:
    yield from ((["unlocks", n], "fact", fact, story["facts"]) for n, fact in enumerate(stage["unlocks"]))
    for number, way in enumerate(stage["next"]):
        yield ["next", number, "to"], "stage", way["to"], story["stages"]
        yield from ((["next", number, "said"], "intent", intent, setup.intents) for intent in way["said"])
