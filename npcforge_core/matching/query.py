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
    stem_masses: Floats
    """What each known stem weighs, in unknown words."""
    total_mass: float


def make_query(dataset: Dataset, words: Sequence[str]) -> Query:
    """Unknown features count in the vector's length, which is what makes text from outside the NPC score low."""
    vectors, senses = dataset.vectors, _choose_senses(dataset, words)
    strangers: dict[str, int] = {}
    read, stems, said = [], [], {}
    for word in words:
        if sense := senses.get(word):
            stem, said[sense.stem] = sense.stem, (float(vectors.weights[sense.stem]), sense.credit)
        else:
            stem = strangers.setdefault(word, _FIRST_STRANGER + len(strangers))
            said[stem] = vectors.unknown_weight * (LIGHT_WEIGHT if word in dataset.language.light_words else 1), 1.0
        read.append(sense.word if sense else word)
        stems.append(stem)

    weights, credits = np.array([said[stem] for stem in sorted(said)]).T
    keys = np.array(feature_keys(read, stems), np.int64)
    features, known = vectors.find(keys)
    values = np.where(known, vectors.weights[features], FAMILY_WEIGHTS[keys >> FAMILY_SHIFT] * vectors.unknown_weight)
    values[: len(said)] = weights
    masses = (weights / vectors.unknown_weight) ** 2
    values *= (masses @ credits) / masses.sum() / math.sqrt(values @ values)
    return Query(words, senses, features[known], values[known], (masses * credits)[known[: len(said)]], masses.sum())


def _choose_senses(dataset: Dataset, words: Sequence[str]) -> dict[str, Sense]:
    """Where a word can be read in several ways, take the one in the example that best fits the whole request."""
    vectors = dataset.vectors
    options = {word: senses for word in words if (senses := dataset.vocabulary.senses(word))}
    if all(len(senses) == 1 for senses in options.values()):
        return {word: senses[0] for word, senses in options.items()}

    by_credit = sorted((sense for senses in options.values() for sense in senses), key=lambda sense: sense.credit)
    credits = {sense.stem: sense.credit for sense in by_credit}
    stems = np.array(sorted(credits))
    fit = vectors.overlap(stems, vectors.weights[stems] * [credits[stem] for stem in sorted(credits)])

    def support(sense: Sense) -> float:
        return round(sense.credit * float(fit[vectors.examples_with(sense.stem)].max(initial=0)), 5)

    return {word: max(senses, key=support) if senses[1:] else senses[0] for word, senses in options.items()}
