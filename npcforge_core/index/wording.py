"""What an intent's sentences show of it: its words, its moods, and the words next to its slots."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from npcforge_core.text.language import Language, Role
from npcforge_core.text.utterance import Utterance

FORBIDS = "(forbids)"
NEGATES = "(negates)"
ALWAYS_NEGATES = "(always negates)"
ENQUIRES = "(enquires)"
REPORTS = "(reports)"


class Cues(NamedTuple):
    """The words that stand next to a slot, each as `cue_of` gives it."""

    before: frozenset[str] = frozenset()
    after: frozenset[str] = frozenset()
    strict: frozenset[str] = frozenset()
    """Those of `before` that come only before `{slot!}`, so that a bare word after them is no value."""
    narrow: float = 0.0
    """The share of the slot's examples in which it has one of the author's types in place of its usual one."""


class Wording(NamedTuple):
    stems: frozenset[str]
    """Of every word in the intent's examples and patterns."""
    marks: frozenset[str]
    """Those above that hold of its examples, its past forms, and the words with opposites that define it."""
    keywords: frozenset[str]
    """The stems of its patterns, apart from those that open one."""
    cues: Mapping[str, Cues]
    phrase: str
    """A message that reaches the intent, to offer as a suggestion."""

    def to_json(self) -> list[Any]:
        cues = {slot: [*map(sorted, sides[:3]), sides.narrow] for slot, sides in self.cues.items()}
        return [sorted(self.stems), sorted(self.marks), sorted(self.keywords), cues, self.phrase]

    @classmethod
    def from_json(cls, fields: Sequence[Any]) -> "Wording":
        stems, marks, keywords, cues, phrase = fields
        cues = {slot: Cues._make([*map(frozenset, sides), narrow]) for slot, (*sides, narrow) in cues.items()}
        return cls(frozenset(stems), frozenset(marks), frozenset(keywords), cues, phrase)


def placeholder(family: str) -> str:
    """The word that stands for a value in an example. No message can spell it."""
    return "{" + family + "}"


def cue_of(key: str, stem: str, language: Language) -> str:
    """Prepositions that point the same way are one cue."""
    direction = language.directions.get(key)
    return f"→{direction}" if direction in ("to", "from", "in") else stem


def mood_mark(utterance: Utterance, positions: range) -> str:
    """An intent may answer a "don't" or a "what if" only if one of its examples has those very words."""
    return f"[{utterance.key(positions.start, positions.stop)}]"


def opening_prohibition(utterance: Utterance) -> range:
    """The positions of a "don't" with which the request opens, unless it only reports, as "don't know" does."""
    opening = utterance.opening(Role.PROHIBITIONS.value)
    return range(0) if opening and utterance.roles[opening[-1]] & Role.COMPLAINTS.value else opening
