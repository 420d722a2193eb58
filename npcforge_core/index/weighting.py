"""Counting over an NPC's examples: the weights, vectors and postings that similarity reads."""

import math
from array import array
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from npcforge_core.index.features import FAMILY_SHIFT, FAMILY_WEIGHTS, LIGHT_WEIGHT, STEM, feature_keys, rarity
from npcforge_core.index.tables import Arrays

_USUAL_FAMILIARITY = 0.87
_PRIOR_EXAMPLES = 300
_MOST_LENIENCY = 0.6


def pack_vectors(
    sentences: Sequence[Sequence[str]],
    owners: Sequence[int],
    classes: int,
    stem_of: Mapping[str, int],
    light_words: Collection[str],
) -> Arrays:
    """Each sentence has a word, and `owners` gives their classes in ascending order. A class is usually an intent."""
    class_of = np.array(owners, np.int32)
    sizes = np.bincount(class_of, minlength=classes)
    keys, rows, features = _features(sentences, stem_of)
    width = len(keys)

    # A cell is one feature of one class.
    occurrences = class_of[rows].astype(np.int64) * width + features
    cells, cell_of, counts = np.unique(occurrences, return_inverse=True, return_counts=True)
    cell_class, cell_feature = np.divmod(cells, width)
    frequency = np.bincount(features, minlength=width)
    part = counts / frequency[cell_feature]
    entropy = np.bincount(cell_feature, -part * np.log(part), width) / math.log(max(2, len(set(owners))))
    weights = FAMILY_WEIGHTS[keys >> FAMILY_SHIFT] * rarity(frequency, len(sentences), entropy)
    weights[sorted({stem_of[word] for word in light_words if word in stem_of})] *= LIGHT_WEIGHT
    values = _unit_rows(rows, weights[features])

    # The root keeps what most of a class's examples share from drowning what only a few say.
    profiles = _unit_rows(cell_class, np.cbrt(np.bincount(cell_of, values)))
    stored = sizes[cell_class] > 1  # a class's only example is its profile
    by_feature = np.argsort(features, kind="stable")
    stem_mass = np.where(keys[features] >> FAMILY_SHIFT == STEM, values**2, 0)
    familiarity = np.bincount(rows, stem_mass * (counts[cell_of] > 1)) / np.bincount(rows, stem_mass)
    return {
        "features.keys": keys,
        "features.weights": weights.astype(np.float32),
        "examples.classes": class_of,
        "examples.starts": _starts(rows, len(sentences)),
        "examples.features": features,
        "examples.values": values,
        "classes.starts": _starts(class_of, classes),
        "postings.starts": _starts(features, width),
        "postings.examples": rows[by_feature],
        "postings.values": values[by_feature],
        "profiles.cells": cells[stored],
        "profiles.values": profiles[stored],
        "leniency": array("d", [_leniency(familiarity[sizes[class_of] > 1])]),
    }


def _features(
    sentences: Sequence[Sequence[str]], stem_of: Mapping[str, int]
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int32]]:
    """Return the distinct keys, then the sentence and the key's number for each occurrence."""
    flat, lengths = array("q"), []
    for words in sentences:
        flat.extend(own := sorted(feature_keys(words, [stem_of[word] for word in words])))
        lengths.append(len(own))
    rows = np.repeat(np.arange(len(sentences), dtype=np.int32), lengths)
    # Every stem is a feature, even one that no sample has, so a stem's number is its feature's number.
    flat.extend([0, *stem_of.values()])
    keys, features = np.unique(np.frombuffer(flat, np.int64), return_inverse=True)
    return keys, rows, features[: len(rows)].astype(np.int32)


def _leniency(familiarity: NDArray[Any]) -> float:
    """Calibrate from the examples, each left out in turn.

    An example's familiarity is how much of its wording the rest of its intent has. Where that is low, true requests
    will score low too, and less evidence has to do. A few examples prove little, hence the prior.
    """
    shortfall = (_USUAL_FAMILIARITY - familiarity).sum() / (len(familiarity) + _PRIOR_EXAMPLES)
    return round(float(np.clip(3 * shortfall, 0, _MOST_LENIENCY)), 4)


def _starts(owners: NDArray[np.int32], count: int) -> NDArray[np.int32]:
    return np.concatenate([[0], np.cumsum(np.bincount(owners, minlength=count))]).astype(np.int32)


def _unit_rows(rows: NDArray[Any], values: NDArray[Any]) -> NDArray[np.float32]:
    unit: NDArray[np.float32] = (values / np.sqrt(np.bincount(rows, values**2))[rows]).astype(np.float32)
    return unit
