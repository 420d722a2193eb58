"""Deciding which responses answer an intent: at any time, or only as a follow-up to another."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from npcforge_cli.importers.model import Remarks, Spot, quoted
from npcforge_cli.importers.rasa.project import Project
from npcforge_cli.importers.rasa.stories import RESPONSE_PREFIX, Story, Turn

# Rasa's customary names for what is only ever an answer. "yes" must not confirm an order that nobody placed.
_ANSWERS = frozenset(["affirm", "confirm", "deny", "inform", "no", "yes"])
_MOST_BRANCHES = 32


@dataclass(eq=False)
class Exchange:
    responses: list[str]
    spot: Spot
    follow_ups: dict[str, "Exchange"] = field(default_factory=dict)


def plan_dialogue(project: Project, remarks: Remarks) -> dict[str, Exchange]:
    """Return the exchange of each intent that can be answered at any time. Rules go before stories."""
    stories = sorted(project.stories, key=lambda story: not story.is_rule)
    anytime: dict[str, Exchange] = {}
    for intent, turn in _openings(project, stories):
        anytime.setdefault(intent, Exchange(turn.responses, turn.spot))
    for story in stories:
        _follow(story, anytime, remarks)
    return anytime


def _openings(project: Project, stories: list[Story]) -> Iterator[tuple[str, Turn]]:
    """Each way that the project has of answering an intent, the most binding first."""
    domain = project.domain
    for intent, action in domain.triggers.items():
        yield intent, Turn([], [action], domain.intents[intent])
    yield from ((intent, turn) for story in stories for turn in story.turns[:1] for intent in turn.intents)

    later: dict[str, list[Turn]] = defaultdict(list)
    for turn in (turn for story in stories for turn in story.turns[1:]):
        for intent in turn.intents:
            later[intent].append(turn)
    for intent, turns in later.items():
        own = RESPONSE_PREFIX + intent
        is_its_own = own in turns[0].responses or own not in domain.responses
        if intent not in _ANSWERS and is_its_own and all(turn.responses == turns[0].responses for turn in turns):
            yield intent, turns[0]

    # A response that a story says only after a custom action, such as "Booked!", is not an answer by its name alone.
    withheld = {name for story in stories for name in story.withheld}
    for intent in project.nlu.examples:
        group = intent.partition("/")[0]
        if (response := domain.responses.get(RESPONSE_PREFIX + intent)) and RESPONSE_PREFIX + group not in withheld:
            yield group, Turn([], [RESPONSE_PREFIX + group], response.spot)


def _follow(story: Story, anytime: dict[str, Exchange], remarks: Remarks) -> None:
    before: list[Exchange | None] = [None]
    for turn in story.turns:
        reached = [_reach(each, intent, turn, anytime, remarks) for each in before for intent in turn.intents]
        before = list(dict.fromkeys(filter(None, reached)))
        if len(before) > _MOST_BRANCHES and turn is not story.turns[-1]:
            remarks.leave_out(turn.spot, f"The story after this step, as it has over {_MOST_BRANCHES} branches.")
            return


def _reach(
    before: Exchange | None, intent: str, turn: Turn, anytime: dict[str, Exchange], remarks: Remarks
) -> Exchange | None:
    usual = anytime.get(intent)
    if before is None or (intent not in before.follow_ups and usual and usual.responses == turn.responses):
        exchange = anytime[intent]
    else:
        exchange = before.follow_ups.setdefault(intent, Exchange(turn.responses, turn.spot))
    if exchange.responses == turn.responses:
        return exchange
    problem = (
        f"This answer to {quoted(intent)}, and what follows it: {exchange.spot.seen_from(turn.spot)} gives another."
    )
    remarks.leave_out(turn.spot, problem)
    return None
