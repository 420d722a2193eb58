"""What a matcher is given, and what it gives back."""

from collections.abc import Callable, Container, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, Literal, NamedTuple, TypeVar

from npcforge_core.index.dataset import Dataset
from npcforge_core.index.wording import REPORTS, mood_mark
from npcforge_core.ndf.conditions import meets
from npcforge_core.ndf.model import Config, Intent
from npcforge_core.text.clauses import clauses_of, musings, reported_deed, seams
from npcforge_core.text.slot_types import Found, SlotType
from npcforge_core.text.tokens import Token
from npcforge_core.text.utterance import Utterance

Status = Literal["exact match", "context match", "template match", "probabilistic match", "rejected", "escalated"]

TIE_RATIO = 0.96
"""A candidate that has this share of the best one's confidence is tied with it."""
_YIELDING = 0.85
_STEPS_PER_TOKEN = 6
_Shared = TypeVar("_Shared")


class Referent(NamedTuple):
    """A value from an earlier turn, which "it" may stand for."""

    slot: str
    type: str
    family: str
    value: str


class Situation(NamedTuple):
    """What matching needs to know of the conversation."""

    context: str = ""
    facts: Mapping[str, Any] = {}
    referents: Sequence[Referent] = ()
    programs: Container[str] | None = None

    def meets(self, when: Mapping[str, Any]) -> bool:
        return meets(when, self.facts)

    def allows(self, intent: Intent) -> bool:
        return intent.parent in ("", self.context) and (not intent.when or self.meets(intent.when))


class Request:
    """One piece of a message. Plugins may rely on `wanted`, and on `text` and all that follows it."""

    def __init__(self, utterance: Utterance, dataset: Dataset, situation: Situation, *, wanted: int = 0) -> None:
        self.utterance = utterance
        self.dataset = dataset
        self.situation = situation
        self._values: dict[SlotType, list[tuple[int, Found]]] = {}
        self._shared: dict[object, Any] = {}
        self.wanted = wanted
        """How many candidates `rank` or `explain` would like; zero in a turn, which needs only the best."""

    def values_of(self, kind: SlotType) -> Sequence[tuple[int, Found]]:
        """Each value of a type, with the token where it starts. Many slots share a type, so it is found once."""
        if (values := self._values.get(kind)) is None:
            utterance, find, starts = self.utterance, kind.find, range(len(self.tokens))
            utterance.budget.spend(_STEPS_PER_TOKEN * len(starts))
            values = self._values[kind] = [(start, found) for start in starts for found in find(utterance, start)]
        return values

    def shared(self, make: Callable[["Request"], _Shared]) -> _Shared:
        """`make(self)`, made once for all the matchers, so that they find each other's work done."""
        if make not in self._shared:
            self._shared[make] = make(self)
        made: _Shared = self._shared[make]
        return made

    @cached_property
    def corrections(self) -> Mapping[int, Sequence[str]]:
        """The known words that the token at a position may be a typo of."""
        plain = ((at, token.key) for at, token in enumerate(self.tokens) if not self.utterance.roles[at])
        return {at: words for at, key in plain if (words := self.dataset.vocabulary.corrections(key))}

    @cached_property
    def moods(self) -> Sequence[str]:
        """The marks that an intent needs to answer it, if it thinks aloud or only reports."""
        utterance = self.utterance
        marks = [mood_mark(utterance, positions) for positions in musings(utterance)]
        # "I lost a file and want it back" goes on to ask.
        reports = reported_deed(utterance) is not None and len(clauses_of(utterance)) == 1 and not any(seams(utterance))
        return [*marks, REPORTS] if reports else marks

    @cached_property
    def evoked(self) -> Container[int]:
        """The numbers of the intents with a pattern whose needed words are all there, in whatever order."""
        words = [*(token.key for token in self.tokens), *chain.from_iterable(self.corrections.values())]
        return {number for number, _ in self.dataset.patterns.possible(words)}

    @property
    def text(self) -> str:
        return self.utterance.text

    @property
    def tokens(self) -> Sequence[Token]:
        return self.utterance.tokens

    @property
    def intents(self) -> Mapping[str, Intent]:
        """The intents to choose among, by id. It is the same object in every turn, so it can key a cache."""
        return self.dataset

    @property
    def config(self) -> Config:
        return self.dataset.config

    def allows(self, intent: Intent | str) -> bool:
        """Whether the conversation's follow-ups and variables let an intent, or the one with that id, answer now."""
        return self.situation.allows(self.dataset[intent] if isinstance(intent, str) else intent)

    def similar(self) -> Sequence["Candidate"]:
        """What the built-in similarity matcher makes of the request: its best few, with no threshold."""
        from npcforge_core.matching.proposals import Proposals

        return self.shared(Proposals).similar

    def examine(self, intent: Intent | str, confidence: float) -> "Candidate | None":
        """Hold a matcher's own proposal to the engine's rules.

        The candidate has its slots, its objections and what they leave of `confidence`. It is None if a
        counter-example, or the lack of a needed value, rules the intent out.
        """
        from npcforge_core.matching.proposals import Proposals

        return self.shared(Proposals).examine(self.dataset[intent] if isinstance(intent, str) else intent, confidence)


class Candidate(NamedTuple):
    """An intent that a request may mean. Give the fields after `confidence` by name."""

    intent: str
    """The intent's id."""
    confidence: float
    """How much of the request the intent explains, from 0 to 1."""
    status: Status = "probabilistic match"
    slots: Mapping[str, str] = {}
    guessed: Sequence[str] = ()
    """The slots that were filled from a bare word or a pronoun. One that is not in `slots` is asked for."""
    corrections: Mapping[str, str] = {}
    """Each typo, with the word that it was read as."""
    unexplained: Sequence[str] = ()
    objections: Sequence[str] = ()
    """The words that forbid answering with this intent, such as a negation."""
    yields: bool = False
    """Whether a slot took words that the NPC knows, so that a good match of another intent should win."""
    evidence: Sequence[str] = ()
    """Lines for `npc-forge explain`."""

    @property
    def standing(self) -> float:
        """The confidence with which it competes."""
        return self.confidence * _YIELDING if self.yields else self.confidence


def capped(candidate: Candidate, ceiling: float) -> Candidate:
    return candidate._replace(confidence=min(candidate.confidence, ceiling))


def hold_back_usurpers(candidates: Sequence[Candidate]) -> Sequence[Candidate]:
    """A template yields only to a rival that explains its own words too.

    "remind me to lock the door" is a reminder, because the intent that locks doors cannot explain "remind".
    """
    yielding = max((each for each in candidates if each.yields), key=lambda each: each.confidence, default=None)
    if yielding is None or yielding.confidence < 1:
        return candidates

    def usurps(rival: Candidate) -> bool:
        inside = (any(words in value for value in yielding.slots.values()) for words in rival.unexplained)
        guesses = bool(rival.guessed and (rival.unexplained or rival.status == "probabilistic match"))
        is_weaker = bool(rival.objections) or guesses or not all(inside)
        return rival.intent != yielding.intent and not rival.yields and is_weaker

    ceiling = round(_YIELDING * _YIELDING, 4)
    return [capped(each, ceiling) if usurps(each) else each for each in candidates]
