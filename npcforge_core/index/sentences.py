"""Turning an intent's inputs and patterns into the sentences that similarity compares requests with."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from npcforge_core.index.sampling import Sample, samples
from npcforge_core.index.wording import (
    ALWAYS_NEGATES,
    ENQUIRES,
    FORBIDS,
    NEGATES,
    REPORTS,
    Cues,
    Wording,
    cue_of,
    mood_mark,
    opening_prohibition,
    placeholder,
)
from npcforge_core.ndf.model import Definitions, Intent, plain_description
from npcforge_core.ndf.typed_slots import SlotTypes
from npcforge_core.text.clauses import musings, reported_deed
from npcforge_core.text.language import Language, Role
from npcforge_core.text.patterns import Gap, Words, parse_pattern, walk
from npcforge_core.text.slot_types import SlotType
from npcforge_core.text.tokens import words_of
from npcforge_core.text.utterance import GRAMMAR, SKIPPABLE, Utterance

_MOST_SAMPLES = 96


class Sentence(NamedTuple):
    words: Sequence[str]
    """Folded, with a placeholder for each value."""
    utterance: Utterance


class Study(NamedTuple):
    sentences: Sequence[Sentence]
    wording: Wording
    words: frozenset[str]
    """With those of patterns that no sample happens to have."""


def study(intent: Intent, definitions: Definitions, language: Language, slot_types: SlotTypes) -> Study:
    types = {name: slot_types.of(name, slot) for name, slot in intent.slots.items()}
    written = [Utterance(text, language) for text in dict.fromkeys([*intent.examples, *own_description(intent)])]
    most = max(2, _MOST_SAMPLES // max(len(intent.patterns), 1))
    per_pattern = [samples(source, definitions.rules, most) for source in intent.patterns]
    sampled = [sample for own in per_pattern for sample in own]
    # A request may leave its values out, to be asked for them.
    bare = [_without_gaps(own[0], language) for own in per_pattern if any(isinstance(item, Gap) for item in own[0])]

    in_patterns = {item.slot for sample in sampled for item in sample if isinstance(item, Gap)}
    shown = {name: kind for name, kind in types.items() if name in in_patterns or not intent.slots[name].phrases}
    lifted = [_lift(utterance, shown) for utterance in written]
    pairs = [
        *zip(lifted, written, strict=True),
        *((each, Utterance(_shown(each), language)) for each in sampled + bare),
    ]
    distinct = {tuple(_words(sample, types)): utterance for sample, utterance in reversed(pairs)}
    sentences = [Sentence(words, utterance) for words, utterance in reversed(distinct.items()) if words]

    words = _spelt_out(intent.patterns, definitions).union(*(sentence.words for sentence in sentences))
    phrases = [*intent.examples, *own_description(intent), *map(_shown, filter(None, bare + sampled)), intent.id]
    narrow = {name: definitions.types.keys() & slot.types[1:] for name, slot in intent.slots.items()}
    wording = Wording(
        stems=frozenset(language.stems(sorted(words))),
        marks=_marks(intent, sentences, words, language),
        keywords=_keywords(sampled, language),
        cues=_cues(lifted + sampled, language, narrow) if types else {},
        phrase=phrases[0],
    )
    in_phrases = _spelt_out([phrase for slot in intent.slots.values() for phrase in slot.phrases], definitions)
    return Study(sentences, wording, words | in_phrases)


def _spelt_out(patterns: Sequence[str], definitions: Definitions) -> frozenset[str]:
    nodes = (node for source in patterns for node in walk(parse_pattern(source), definitions.rules))
    return frozenset(word for node in nodes if isinstance(node, Words) for key in node.keys for word in words_of(key))


def own_description(intent: Intent) -> list[str]:
    """The description of an intent with patterns is one more way to ask for it."""
    return [intent.description] if intent.patterns and plain_description(intent) else []


def _lift(utterance: Utterance, types: Mapping[str, SlotType]) -> Sample:
    """An input may show a value, as in "copy a.txt", which stands for any value of its type."""
    if not types:
        return tuple(token.key for token in utterance.tokens)
    items: list[str | Gap] = []
    unfilled, position = dict(types), 0
    while position < len(utterance.tokens):
        values = ((name, each) for name, kind in unfilled.items() for each in kind.find(utterance, position))
        if value := next(((name, found) for name, found in values if found.evident), None):
            items.append(Gap(value[0], ""))
            position = value[1].end
            del unfilled[value[0]]
        else:
            items.append(utterance.tokens[position].key)
            position += 1
    return tuple(items)


def _without_gaps(sample: Sample, language: Language) -> Sample:
    following = [*sample[1:], ""]
    return tuple(
        item
        for item, after in zip(sample, following, strict=True)
        if isinstance(item, str) and not (isinstance(after, Gap) and item in language.directions)
    )


def _words(sample: Sample, types: Mapping[str, SlotType]) -> Iterator[str]:
    for item in sample:
        yield from words_of(item) if isinstance(item, str) else [placeholder(types[item.slot].family)]


def _shown(sample: Sample) -> str:
    return " ".join(item if isinstance(item, str) else f"{{{item.slot}}}" for item in sample)


def _marks(intent: Intent, sentences: Sequence[Sentence], words: frozenset[str], language: Language) -> frozenset[str]:
    # One example with "on" is reason enough not to act on "off". In talk, and for "in", most examples must have it.
    sided = Counter(word for sentence in sentences for word in set(sentence.words) if word in language.opposites)
    marks = {word for word, count in sided.items() if 2 * count >= len(sentences)}
    marks.update(word for word in sided if intent.acts and word not in language.directions)
    marks.update(word for word in words if word.endswith(language.past_endings))
    denials = 0
    for _, utterance in sentences:
        negations = [roles for roles in utterance.roles if roles & Role.NEGATIONS.value]
        denials += any(not roles & Role.QUALIFIERS.value for roles in negations)
        if negations:
            marks.add(NEGATES)
        if utterance.opening(Role.ENQUIRIES.value):
            marks.add(ENQUIRES)
        if opening := opening_prohibition(utterance):
            marks.update([FORBIDS, mood_mark(utterance, opening)])
        if intent.tools:
            marks.update(mood_mark(utterance, positions) for positions in musings(utterance))
            if reported_deed(utterance) is not None:
                marks.add(REPORTS)
    return frozenset(marks | {ALWAYS_NEGATES} if denials == len(sentences) > 0 else marks)


def _keywords(sampled: Sequence[Sample], language: Language) -> frozenset[str]:
    keywords: set[str] = set()
    for sample in sampled:
        content = [item for item in sample if isinstance(item, Gap) or not language.roles.get(item, 0) & GRAMMAR]
        keywords.update(item for item in content[1:] if isinstance(item, str))
    return frozenset(language.stems(sorted(keywords)))


def _cues(sampled: Sequence[Sample], language: Language, narrow: Mapping[str, set[str]]) -> dict[str, Cues]:
    def cue(item: str | Gap | None) -> str:
        return cue_of(item, language.stems([item])[0], language) if isinstance(item, str) else ""

    found: dict[str, list[tuple[str, str, Gap]]] = {}
    for sample in sampled:
        items = [item for item in sample if isinstance(item, Gap) or not language.roles.get(item, 0) & SKIPPABLE]
        for before, item, after in zip([None, *items], items, [*items[1:], None], strict=False):
            if isinstance(item, Gap):
                found.setdefault(item.slot, []).append((cue(before), cue(after), item))
    return {
        slot: Cues(
            before=frozenset(before for before, _, _ in own if before),
            after=frozenset(after for _, after, _ in own if after),
            strict=frozenset({before for before, _, _ in own} - {before for before, _, gap in own if not gap.strict}),
            narrow=round(sum(gap.type in narrow[slot] for *_, gap in own) / len(own), 2),
        )
        for slot, own in found.items()
    }
