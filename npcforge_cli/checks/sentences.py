"""Writing out messages that a pattern stands for, with a made-up value in each slot."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from npcforge_cli.checks.regex_examples import regex_examples
from npcforge_core import Intent, LimitError
from npcforge_core.index.dataset import Dataset
from npcforge_core.index.sampling import Sample, samples
from npcforge_core.text.patterns import Gap
from npcforge_core.text.slot_types import SlotType
from npcforge_core.text.utterance import Utterance

_FILES = ("plover.txt", "heron.md", "plover", "/srv/plover/")
_WORDS = ("plover", "heron", '"plover heron"')
_USUAL_VALUES = {
    **dict.fromkeys(["path", "file", "filename"], _FILES),
    "directory": ("plover/", "/srv/heron/", "plover"),
    **dict.fromkeys(["glob", "pattern"], ("*.plv", "plover.txt", "plover")),
    "letter": ("q", "z"),
    "sum": ("17 + 25", "6 * 7"),
    **dict.fromkeys(["number", "integer"], ("7", "42", "2.5", "1234")),
    "port": ("8123", "4321"),
    **dict.fromkeys(["size", "filesize"], ("20MB", "3GB")),
    "duration": ("20 minutes", "3 days"),
    "url": ("https://example.org/plover", "https://example.com/heron.txt"),
    "host": ("example.org", "192.0.2.7", "plover"),
    **dict.fromkeys(["ip", "ip_address"], ("192.0.2.7", "192.0.2.8")),
    "email": ("plover@example.org", "heron@example.org"),
    "quoted": ('"plover"', '"plover heron"'),
}
_MOST_SAMPLES = 32
_MOST_VALUES = 4


class Sentences:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._values: dict[SlotType, list[str]] = {}

    def of(self, intent: Intent, pattern: str) -> Iterator[str]:
        """The plainest first. There are none if no value can be made up for a slot that the pattern needs."""
        found = [self._completed(intent, each) for each in samples(pattern, self._dataset.definitions.rules, 2)]
        seen = set()
        for turn in range(_MOST_VALUES):
            for sample in found:
                if (text := self._filled(intent, sample, turn)) and text not in seen:
                    seen.add(text)
                    yield text
            if not turn:  # most patterns never get this far
                more = samples(pattern, self._dataset.definitions.rules, _MOST_SAMPLES)
                found = [self._completed(intent, each) for each in more]

    def _completed(self, intent: Intent, sample: Sample) -> Sample:
        """Add a phrase for one of the slots in `requires_one_of`, if the sample has none of them."""
        if intent.can_do_with([item.slot for item in sample if isinstance(item, Gap)]):
            return sample
        phrases = [phrase for name in intent.requires_one_of for phrase in intent.slots[name].phrases]
        return sample + samples(phrases[0], self._dataset.definitions.rules, 1)[0] if phrases else sample

    def _filled(self, intent: Intent, sample: Sample, turn: int) -> str:
        words = []
        for item in sample:
            if isinstance(item, str):
                words.append(item)
            elif values := self._values_for(intent, item):
                words.append(values[turn % len(values)])
                turn += 1
            else:
                return ""
        return " ".join(words)

    def _values_for(self, intent: Intent, gap: Gap) -> Sequence[str]:
        kind = self._dataset.slot_type(intent.id, gap.slot, gap.type)
        if kind not in self._values:
            slot = intent.slots[gap.slot]
            name = gap.type or next(iter(slot.types), "")
            authored = self._dataset.definitions.types.get(name, ())
            made_up = chain(_FILES, regex_examples(authored)) if isinstance(authored, str) else authored
            offered = dict.fromkeys(chain(_USUAL_VALUES.get(name, ()), made_up, _WORDS[:2], slot.values, _WORDS))
            self._values[kind] = list(islice((each for each in offered if self._takes(kind, each)), _MOST_VALUES))
        return self._values[kind]

    def _takes(self, kind: SlotType, value: str) -> bool:
        utterance = Utterance(value, self._dataset.language)
        try:
            ends = [found.end for found in kind.find(utterance, 0)] if utterance.tokens else []
        except LimitError:
            return False
        return kind.free or len(utterance.tokens) in ends
