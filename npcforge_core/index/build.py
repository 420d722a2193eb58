"""Compiling what was read into the bytes of a store."""

import json
from array import array
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from npcforge_core.index.dataset import exact_key
from npcforge_core.index.pattern_table import PatternTable, PhraseTable
from npcforge_core.index.sentences import own_description, study
from npcforge_core.index.store import pack_store
from npcforge_core.index.tables import Arrays, Lookup, Names, Strings
from npcforge_core.index.vocabulary import pack_vocabulary
from npcforge_core.index.weighting import pack_vectors
from npcforge_core.ndf.model import Intent
from npcforge_core.ndf.reader import Progress, Source
from npcforge_core.ndf.typed_slots import SlotTypes
from npcforge_core.text.language import Language, Role
from npcforge_core.text.tokens import input_key, phrase_key
from npcforge_core.text.utterance import GRAMMAR, IGNORABLE, SENTIMENT, Utterance

_OFTEN = 10


def compile_source(source: Source, fingerprint: str, progress: Progress) -> bytes:
    intents, definitions = source.intents, source.definitions
    language = Language(definitions.language)
    types = SlotTypes(definitions.types, language)
    # An intent's counter-examples are a class of their own, numbered after all the intents.
    contrasted = [number for number, intent in enumerate(intents) if intent.counter_examples]
    contrasts = [Intent("", examples=intents[n].counter_examples, slots=intents[n].slots) for n in contrasted]

    sentences: list[Sequence[str]] = []
    speakers: dict[str, list[int]] = {}
    owners, shown, wordings, words, usage = [], [], [], set[str](), _Usage()
    for number, intent in enumerate([*intents, *contrasts]):
        if number % 500 == 0:
            progress(f"indexing {number:,} of {len(intents):,} intents")
        own = study(intent, definitions, language, types)
        wordings.append(_compact(own.wording.to_json()))
        words |= own.words
        for word in sorted(own.words) if intent.patterns else ():
            speakers.setdefault(word, []).append(number)
        for sentence, utterance in own.sentences:
            sentences.append(sentence)
            owners.append(number)
            shown.append(utterance.text)
            usage.note(utterance)

    progress(f"weighing {len(sentences):,} examples")
    synonyms = [[key for key in map(phrase_key, group) if key.isalnum()] for group in definitions.synonyms]
    # The examples know better than a general list what a word that they often use means here.
    uses = Counter(() if definitions.has_own_synonyms else (word for own in sentences for word in own))
    settled = [word for word, count in uses.items() if count >= _OFTEN]
    vocabulary, stem_of = pack_vocabulary(words, synonyms, settled, language)
    roles = usage.with_noise(language.roles)
    definitions = definitions._replace(language={**definitions.language, "roles": roles}, slots={})
    header = {
        "fingerprint": fingerprint,
        "definitions": definitions,
        "entries": source.entries,
        "takes_values": any(intent.slots for intent in intents),
        "spoken": sorted(usage.spoken),
    }
    arrays = {
        **Names.pack("ids", (intent.id for intent in intents)),
        **Strings.pack("intents", (_compact(intent.to_json()) for intent in intents)),
        **Strings.pack("wordings", wordings),
        **Strings.pack("sentences", shown),
        **Names.pack("openers", sorted(set(language.stems(sorted(usage.openers))))),
        **Lookup.pack("speakers", speakers),
        **Lookup.pack("exact", _inputs(intents)),
        **Lookup.pack("follow_ups", _follow_ups(intents)),
        **Lookup.pack("contrasts", {intents[owner].id: [len(intents) + n] for n, owner in enumerate(contrasted)}),
        **_conditions(intents, len(contrasts)),
        "authored": array("I", (len(each.examples) + len(each.patterns) for each in (*intents, *contrasts))),
        "has_slots": bytes(bool(intent.slots) for intent in intents),
        **PatternTable.pack(intents, definitions.rules),
        **PhraseTable.pack(intents, definitions.rules),
        **vocabulary,
        **pack_vectors(sentences, owners, len(wordings), stem_of, language.light_words),
    }
    return pack_store(header, arrays)


class _Usage:
    """Which fillers, sentiment words and opening words the NPC's own examples use."""

    def __init__(self) -> None:
        self.spoken: set[str] = set()
        self.openers: set[str] = set()
        self._meaningful: set[str] = set()

    def note(self, utterance: Utterance) -> None:
        self.openers.update(token.key for token in utterance.tokens[:1])
        for start, end, roles in utterance.phrases:
            if roles & (IGNORABLE | SENTIMENT):
                self.spoken.add(key := utterance.key(start, end))
                # "empty the trash" shows that "trash" means something here; the input "damn you" does not.
                if not roles & Role.THANKING_WORDS.value and utterance.without(GRAMMAR | SENTIMENT):
                    self._meaningful.add(key)

    def with_noise(self, roles: Mapping[str, int]) -> dict[str, int]:
        noise = Role.NOISE.value
        return {
            key: own | noise if own & SENTIMENT and key not in self._meaningful else own & ~noise
            for key, own in roles.items()
        }


def _inputs(intents: Sequence[Intent]) -> dict[str, list[int]]:
    """Intents share an input only if their conditions differ. The overlay's is tried first, then the stricter."""
    ranked = sorted(enumerate(intents), key=lambda pair: (pair[1].overlay, len(pair[1].when), pair[0]), reverse=True)
    inputs: dict[str, list[int]] = {}
    for number, intent in ranked:
        for example in intent.examples:
            inputs.setdefault(exact_key(intent.parent, input_key(example)), []).append(number)
    # An intent with no input is suggested by its description, so that has to lead back to it.
    for number, intent in ranked:
        for description in () if intent.examples else own_description(intent):
            inputs.setdefault(exact_key(intent.parent, input_key(description)), []).append(number)
    return inputs


def _follow_ups(intents: Iterable[Intent]) -> dict[str, list[int]]:
    follow_ups: dict[str, list[int]] = {}
    for number, intent in enumerate(intents):
        if intent.parent:
            follow_ups.setdefault(intent.parent, []).append(number)
    return follow_ups


def _conditions(intents: Sequence[Intent], contrasts: int) -> Arrays:
    """When each class takes part in a search of the whole dataset. Follow-ups are searched on their own."""
    conditions = [None if intent.parent else intent.when for intent in intents] + [None] * contrasts
    numbers: dict[str, int] = {}
    own = array("I", [numbers.setdefault(_compact(when), len(numbers)) for when in conditions])
    return {"conditions": own, "conditions.json": f"[{','.join(numbers)}]".encode()}


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))
