"""A request's words as a vector, with typos and synonyms read as the words that the NPC knows."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from npcforge_core.index.dataset import Dataset
from npcforge_core.index.features import FAMILY_SHIFT, FAMILY_WEIGHTS, LIGHT_WEIGHT, feature_keys
from npcforge_core.index.vectors import Floats, Integers
from npcforge_core.index.vocabulary import Sense

_FIRST_STRANGER = 1 << 29  # unknown words are numbered past every real stem


class Query(NamedTuple):
    words: Sequence[str]
    senses: Mapping[str, Sense]
    """How each word is read. A word that is not here is unknown."""
    features: Integers
    """Those that the NPC has, stems first."""
    values: Floats
    masses: Mapping[int, float]
    """What each known stem weighs, in unknown words; in the order of `features`."""
    total_mass: float


def make_query(dataset: Dataset, words: Sequence[str]) -> Query:
    """Unknown features count in the vector's length, which is what makes text from outside the NPC score low."""
    vectors, senses = dataset.vectors, _choose_senses(dataset, words)
    unknown, light_words = vectors.unknown_weight, dataset.language.light_words
    strangers: dict[str, int] = {}
    read, stems, said = [], [], {}
    for word in words:
        if sense := senses.get(word):
            word, stem = sense.word, sense.stem
            said[stem] = vectors.weights.item(stem), sense.credit
        else:
            stem = strangers.setdefault(word, _FIRST_STRANGER + len(strangers))
            said[stem] = unknown * LIGHT_WEIGHT if word in light_words else unknown, 1.0
        read.append(word)
        stems.append(stem)

    weights, masses, total, credited = [], {}, 0.0, 0.0
    for stem, (weight, credit) in sorted(said.items()):
        mass = (weight / unknown) ** 2
        weights.append(weight)
        total, credited = total + mass, credited + mass * credit
        if stem < _FIRST_STRANGER:
            masses[stem] = mass * credit

    keys = np.fromiter(feature_keys(read, stems), np.int64)
    keys.sort()
    features, known = vectors.find(keys)
    features = features[known]
    values = vectors.weights.take(features).astype(float)
    # Stems sort first, and the unknown ones are already among the weights.
    missing = FAMILY_WEIGHTS.take(keys[~known][len(strangers) :] >> FAMILY_SHIFT)
    strange = sum([weight * weight for weight in weights[len(masses) :]])
    values *= credited / total / math.sqrt(values @ values + unknown**2 * (missing @ missing) + strange)
    return Query(words, senses, features, values, masses, total)


def _choose_senses(dataset: Dataset, words: Sequence[str]) -> dict[str, Sense]:
    """Where a word can be read in several ways, take the one in the example that best fits the whole request."""
    vectors = dataset.vectors
    options = {word: senses for word in words if (senses := dataset.vocabulary.senses(word))}
    if sum(map(len, options.values())) == len(options):
        return {word: senses[0] for word, senses in options.items()}

    by_credit = sorted((sense for senses in options.values() for sense in senses), key=lambda sense: sense.credit)
    credits = {sense.stem: sense.credit for sense in by_credit}
    stems = np.array(sorted(credits))
    fit = vectors.overlap(stems, vectors.weights[stems] * [credits[stem] for stem in sorted(credits)])

    def support(sense: Sense) -> float:
        return round(sense.credit * float(fit[vectors.examples_with(sense.stem)].max(initial=0)), 5)

    return {word: max(senses, key=support) if senses[1:] else senses[0] for word, senses in options.items()}
