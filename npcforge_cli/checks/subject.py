"""An NPC under test, and how to say something to it so that a given intent may answer."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice, product
from typing import Any

from npcforge_cli.checks.results import quoted
from npcforge_core import Environment, Intent, Npc, Reply
from npcforge_core.dialogue.state import State
from npcforge_core.index.dataset import Dataset
from npcforge_core.loading import load_without_packs, without_routers
from npcforge_core.matching.request import Situation
from npcforge_core.ndf.intents import Draft
from npcforge_core.ndf.reader import read_as_written
from npcforge_core.registry import Location

ENVIRONMENT = Environment(clock=datetime(2026, 1, 15, 12, tzinfo=UTC), working_folder="/home/user")

_SENTIMENT = "sentiment."
_PLATFORMS = ("linux", "macos", "windows")
_MOST_RIVALS = 16
_MOST_COMBINATIONS = 2000


class Subject:
    def __init__(self, location: Location, progress: Callable[[str], None] = lambda step: None) -> None:
        self.location = location
        self.progress = progress
        self.npc = load_without_packs(location, progress)
        assert isinstance(self.npc.intents, Dataset)
        self.dataset = self.npc.intents
        self._alone = without_routers(self.npc)  # an intent is tried in a state that a router might not allow

    @cached_property
    def drafts(self) -> Mapping[str, Draft]:
        drafts = read_as_written(self.location.sources(), self.npc.config.lang, self.progress)
        return {draft.intent.id: draft for draft in drafts}

    def each_draft(self, doing: str) -> Iterator[Draft]:
        for number, draft in enumerate(self.drafts.values()):
            self.progress(f"{doing}: {number:,} of {len(self.drafts):,} intents")
            yield draft

    def ask(self, intent: Intent, text: str, npc: Npc | None = None) -> Reply | None:
        """Say `text` in the intent's context, with its conditions met and its rivals' not met where that can be.

        Return None if its conditions cannot be brought about.
        """
        reply, rivals = None, list[Mapping[str, Any]]()
        while len(rivals) < _MOST_RIVALS and (facts := _facts(intent.when, rivals)) is not None:
            environment = ENVIRONMENT._replace(platform=facts.pop("platform", ENVIRONMENT.platform))
            state = State(context=intent.parent, variables=facts).to_json()
            reply = (npc or self._alone).respond(text, state=state, environment=environment)
            if not _feels_right(intent, reply) and (words := self._feelings(intent, reply)):
                reply = (npc or self._alone).respond(f"{words} {text}", state=state, environment=environment)
            if not _feels_right(intent, reply):
                return None
            others = [name for name in takers(reply) if name != intent.id]
            if not (conditions := [self.dataset[name].when for name in others if self.dataset[name].when]):
                break
            rivals += conditions
        return reply

    def outcome(self, reply: Reply, meant: str) -> str:
        """What became of a message, to follow it in a sentence."""
        others = " and ".join(self.named(name) for name in takers(reply) if name != meant)
        if reply.reason == "ambiguous":
            return f"is a tie with {others}" if meant in takers(reply) else f"is a tie between {others}"
        if reply.reason == "blocked":
            return f"is blocked by {quoted(', '.join(reply.unexplained))}"
        if reply.reason == "limit":
            return f"is refused ({reply.response.rstrip('.')})"
        return f"is taken by {others}" if others else "is not understood"

    def named(self, intent: str) -> str:
        """Its file is given from the NPC's folder, since a finding already opens with a whole path."""
        place = self.drafts[intent].place
        if place.file.is_relative_to(self.location.folder):
            place = place._replace(file=place.file.relative_to(self.location.folder))
        return f"{quoted(intent)} ({place})"

    def _feelings(self, intent: Intent, reply: Reply) -> str:
        """Words that bring the built-in sentiment counters up to what the intent asks for."""
        words: list[str] = []
        for name, wanted in intent.when.items():
            counter = name.removeprefix(_SENTIMENT)
            if name != counter and (listed := self.dataset.definitions.tags.get(counter)):
                had = reply.sentiment.get(counter, 0)
                enough = (more for more in range(10) if Situation(facts={name: had + more}).meets({name: wanted}))
                words += [listed[0]] * next(enough, 0)
        return " ".join(words)


def takers(reply: Reply) -> list[str]:
    """The intent that answered, or those that tied."""
    return [each["id"] for each in reply.related] if reply.reason == "ambiguous" else list(filter(None, [reply.intent]))


def _feels_right(intent: Intent, reply: Reply) -> bool:
    scores = {_SENTIMENT + name: score for name, score in reply.sentiment.items()}
    return Situation(facts=scores).meets({name: own for name, own in intent.when.items() if name in scores})


def _facts(when: Mapping[str, Any], rivals: Sequence[Mapping[str, Any]]) -> dict[str, Any] | None:
    """Values that meet `when` and none of `rivals`."""
    options = {}
    for name in dict.fromkeys(name for each in (when, *rivals) for name in each):
        mentioned = [value for each in (when, *rivals) for value in _values_around(each.get(name))]
        values = _PLATFORMS if name == "platform" else [None, *mentioned, "something else"]
        own = {name: when[name]} if name in when else {}
        options[name] = [value for value in values if Situation(facts={name: value}).meets(own)]
    for chosen in islice(product(*options.values()), _MOST_COMBINATIONS):
        facts = {name: value for name, value in zip(options, chosen, strict=True) if value is not None}
        if not any(map(Situation(facts=facts).meets, rivals)):
            return facts
    return None


def _values_around(wanted: Any) -> list[Any]:
    if isinstance(wanted, list | dict):
        parts = wanted.values() if isinstance(wanted, dict) else wanted
        return [value for part in parts for value in _values_around(part)]
    if wanted is None or isinstance(wanted, bool):
        return [True]
    return [wanted] if isinstance(wanted, str) else [wanted, wanted + 1, wanted - 1]
