"""A compiled dataset. It decodes only the intents that a turn touches."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from npcforge_core.index.pattern_table import PatternTable, PhraseTable
from npcforge_core.index.store import Store
from npcforge_core.index.tables import Lookup, Names, Strings
from npcforge_core.index.vocabulary import Vocabulary
from npcforge_core.index.wording import Wording
from npcforge_core.ndf.model import Config, Definitions, Intent
from npcforge_core.ndf.typed_slots import SlotTypes
from npcforge_core.text.language import Language
from npcforge_core.text.slot_types import SlotType
from npcforge_core.text.utterance import Utterance

if TYPE_CHECKING:
    from npcforge_core.index.vectors import Vectors

_KEPT, _SLOTS_KEPT = 2048, 16384


def exact_key(parent: str, key: str) -> str:
    return f"{parent}\0{key}"


class Dataset(Mapping[str, Intent]):
    """Intents by id, in load order."""

    # Compared by identity, so that a plugin can key a cache of its own on it.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __init__(self, store: Store, config: Config) -> None:
        self.store = store
        self.config = config
        self.definitions = Definitions(*store.header["definitions"])
        self.entries: int = store.header["entries"]
        self.language = Language(self.definitions.language)
        self.types = SlotTypes(self.definitions.types, self.language)
        self.patterns, self.phrases = PatternTable(store), PhraseTable(store)
        self.vocabulary = Vocabulary(store, self.language, self.config.synonym_contribution)
        self.ids = Names(store, "ids")
        self.has_slots, self.takes_values = store["has_slots"], bool(store.header["takes_values"])
        self.authored = store["authored"]
        """How many inputs and patterns each intent has, where its sentences count samples of patterns too."""
        self.sentences = Strings(store, "sentences")
        self.follow_ups, self.contrasts = Lookup(store, "follow_ups"), Lookup(store, "contrasts")
        self.spoken = frozenset(store.header["spoken"])
        """The fillers and sentiment words that some example has."""
        self.openers = Names(store, "openers")
        """The stems with which some example begins, which are mostly verbs."""
        speakers = Lookup(store, "speakers")
        self.speakers = lru_cache(_KEPT)(lambda word: frozenset(speakers[word]))
        """For each word, the intents with patterns that have it."""
        self._condition_of = store["conditions"]
        self._exact = Lookup(store, "exact")
        records, wordings = Strings(store, "intents"), Strings(store, "wordings")
        self.at = lru_cache(_KEPT)(lambda number: Intent.from_json(json.loads(records[number])))
        self._wording = lru_cache(_KEPT)(lambda number: Wording.from_json(json.loads(wordings[number])))
        self.utterance = lru_cache(_KEPT)(lambda text: Utterance(text, self.language))
        """One of the author's own sentences, read. Turns share it, so none may spend its budget."""
        self.number = lru_cache(_KEPT)(self._number)
        self.slot_type = lru_cache(_SLOTS_KEPT)(self._slot_type)

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[str]:
        return (self.ids[number] for number in range(len(self)))

    def __getitem__(self, intent: str) -> Intent:
        return self.at(self.number(intent))

    def is_unconditional(self, intent: str) -> bool:
        """Whether the intent can answer in any state. This spares decoding it."""
        condition: int = self._condition_of[self.number(intent)]
        return self.conditions[condition] == {}

    def wording(self, intent: str) -> Wording:
        return self._wording(self.number(intent))

    @property
    def revision(self) -> str:
        """A text that changes when the intents do, so that a plugin can tell whether a file of its own is stale."""
        return f"{self.store.checksum:08x}"

    def sentences_of(self, intent: str) -> list[str]:
        """The intent's inputs, then samples of its patterns, in which "{name}" stands for a slot's value."""
        starts, number = self.store["classes.starts"], self.number(intent)
        return [self.sentences[example] for example in range(starts[number], starts[number + 1])]

    def with_input(self, parent: str, key: str) -> Iterator[Intent]:
        """The intents that have this input among the follow-ups of `parent`, in order of precedence."""
        return map(self.at, self._exact[exact_key(parent, key)])

    @cached_property
    def vectors(self) -> "Vectors":
        from npcforge_core.index.vectors import Vectors

        return Vectors(self.store)

    @cached_property
    def conditions(self) -> Sequence[Mapping[str, Any] | None]:
        """Each distinct `when`. The "conditions" array points into it; None is never met."""
        conditions: list[Mapping[str, Any] | None] = json.loads(bytes(self.store["conditions.json"]))
        return conditions

    def _number(self, intent: str) -> int:
        if (number := self.ids.find(intent)) is None:
            raise KeyError(intent)
        return number

    def _slot_type(self, intent: str, name: str, type_name: str = "") -> SlotType:
        return self.types.of(name, self[intent].slots[name], type_name)
