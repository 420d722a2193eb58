"""Writing out messages that a pattern stands for, with a made-up value in each slot."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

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
_MOST_VALUES = 12
_PER_TYPE = 4


class Sentences:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._values: dict[tuple[object, ...], list[str]] = {}

    def of(self, intent: Intent, pattern: str) -> Iterator[str]:
        """The plainest first. There are none if no value can be made up for a slot that the pattern needs."""
        seen = {""}
        # Most patterns are reached at once. Otherwise try every wording, and then other values in a few.
        for most, turn in [(2, 0), (_MOST_SAMPLES, 1), *((2, turn) for turn in range(1, _MOST_VALUES))]:
            for sample in samples(pattern, self._dataset.definitions.rules, most):
                if (text := self._filled(intent, self._completed(intent, sample), turn)) not in seen:
                    seen.add(text)
                    yield text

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
        slot = intent.slots[gap.slot]
        if (key := (kind, *slot.types)) not in self._values:
            # A rival may take every plain value, and leave those that are also of one of the slot's narrower types.
            offers = [*map(self._offers, dict.fromkeys(filter(None, [gap.type, *slot.types]))), slot.values]
            taken = [list(islice((each for each in own if self._takes(kind, each)), _PER_TYPE)) for own in offers]
            in_turn = dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*taken))))
            self._values[key] = list(in_turn)[:_MOST_VALUES]
        return self._values[key]

    def _offers(self, type_name: str) -> Iterable[str]:
        authored = self._dataset.definitions.types.get(type_name)
        if isinstance(authored, dict):
            return authored
        usual = _USUAL_VALUES.get(type_name, ())
        made_up = chain(_WORDS[:1], _FILES[:1], regex_examples(authored)) if authored else ()
        return chain(usual, made_up, _WORDS)

    def _takes(self, kind: SlotType, value: str) -> bool:
        utterance = Utterance(value, self._dataset.language)
        try:
            ends = [found.end for found in kind.find(utterance, 0)] if utterance.tokens else []
        except LimitError:
            return False
        return kind.free or len(utterance.tokens) in ends
