"""Reading rules and stories as turns: what the user means, and the responses that follow."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from npcforge_cli.importers.model import Remarks, Spot, quoted
from npcforge_cli.importers.rasa.nodes import Node

RESPONSE_PREFIX = "utter_"
_MOST_TURNS = 12  # follow-ups nest, and the engine has a limit
_OBSTACLES = {
    "slot_was_set": "depends on a slot",
    "active_loop": "depends on a form",
    "checkpoint": "is joined to others by a checkpoint",
    "user": "gives the user's words in place of an intent",
    "bot": "gives the bot's words in place of a response",
    "or": "has alternatives that are not intents",
}


class Turn(NamedTuple):
    intents: list[str]
    """Any one of them."""
    responses: list[str]
    spot: Spot


class Story(NamedTuple):
    turns: list[Turn]
    is_rule: bool
    withheld: list[str]
    """The actions of the steps that are not carried."""


def read_stories(section: Node, kind: str, remarks: Remarks) -> Iterator[Story]:
    """`kind` is "rule" or "story". Each is carried up to its first step that is neither an intent nor a response."""
    for item in section.items(f"The {kind} section"):
        fields = item.fields(f"A {kind}")
        title = f"{kind} {quoted(fields[kind].text('Its name') if kind in fields else '')}"
        steps = fields["steps"].items('"steps"') if "steps" in fields else []
        if "condition" in fields and fields["condition"].value:
            remarks.leave_out(item.spot, f"The {title}, which has a condition.")
            yield Story([], kind == "rule", list(map(_action, steps)))
            continue
        for key in fields.keys() - {kind, "steps", "condition"}:
            remarks.leave_out(fields[key].spot, f"The {quoted(key)} of the {title}.")
        turns, rest = _turns(steps, title, remarks)
        yield Story([turn for turn in turns if turn.responses], kind == "rule", list(map(_action, rest)))


def _action(step: Node) -> str:
    return step.fields("A step").get("action", Node(None, step.spot)).text("An action")


def _turns(steps: list[Node], title: str, remarks: Remarks) -> tuple[list[Turn], list[Node]]:
    """Return the turns, and the steps that are left."""
    turns: list[Turn] = []
    entities: set[str] = set()
    for number, step in enumerate(steps):
        fields, action = step.fields("A step"), _action(step)
        if (intents := _intents(fields)) and len(turns) < _MOST_TURNS and (not turns or turns[-1].responses):
            turns.append(Turn(intents, [], step.spot))
            entities = {name for name, _ in fields["entities"].named('"entities"')} if "entities" in fields else set()
            if entities:
                remarks.leave_out(step.spot, f"The entities of this step: the {title} applies with or without them.")
        elif turns and action.startswith(RESPONSE_PREFIX):
            turns[-1].responses.append(action)
        elif action != "action_listen" and not _only_records(fields, entities):
            # What follows may claim that something was done, so it is not said either.
            remarks.leave_out(step.spot, f"The {title} from this step on, as it {_obstacle(fields, action, turns)}.")
            return turns, steps[number:]
    return turns, []


def _intents(fields: Mapping[str, Node]) -> list[str]:
    options = [each.fields("An alternative") for each in fields["or"].items('"or"')] if "or" in fields else [fields]
    return [each["intent"].text("An intent") for each in options] if all("intent" in each for each in options) else []


def _only_records(fields: Mapping[str, Node], entities: set[str]) -> bool:
    """Rasa's interactive learning notes that a message's entities have filled their slots."""
    return "slot_was_set" in fields and {name for name, _ in fields["slot_was_set"].named("A slot")} <= entities


def _obstacle(fields: Mapping[str, Node], action: str, turns: list[Turn]) -> str:
    if action:
        return f"runs {quoted(action)}" if turns else "does not begin with an intent"
    if _intents(fields):
        return f"has over {_MOST_TURNS} turns" if turns[-1].responses else "has two intents with no response between"
    return next((why for key, why in _OBSTACLES.items() if key in fields), "has a step that is not known")
