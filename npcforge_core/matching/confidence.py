"""From scores to a confidence with two anchors: 0.7 is worth answering, and 0.9 is right about 99 times in 100.

The constants were fitted on validation data, for NPCs from a few examples to 15,000; see docs/matching.md.
"""

import math
from collections.abc import Sequence

import numpy as np

from npcforge_core.index.dataset import Dataset
from npcforge_core.index.features import FAMILY_SHIFT, STEM
from npcforge_core.matching.query import Query
from npcforge_core.matching.request import TIE_RATIO

# Evidence is in log-odds, and is zero where an answer becomes worth giving.
_BASE, _PER_LOG_SCORE, _PER_MARGIN, _PER_LOG_EXPLAINED = 3.83, 2.9, 5.5, 1.2
_SURE = 3.4
_MOST_DOUBT, _WHOLE, _FEW_EXAMPLES = 5.5, 0.8, 3
_TIED = 0.85


def confidence(dataset: Dataset, query: Query, best: float, second: float, seen: Sequence[int], example: int) -> float:
    """`seen` holds the query's stems that the best intent has, and `example` is its nearest."""
    explained = sum([query.masses[stem] for stem in seen])
    evidence = (
        _BASE
        + _PER_LOG_SCORE * math.log(best)
        + _PER_MARGIN * (best - second)
        + _PER_LOG_EXPLAINED * math.log(explained + 0.1)
        - _lone_word_doubt(dataset, query, set(seen), example)
    )
    # Leniency moves what is answered, and is gone by the time that a match is sure.
    evidence += dataset.vectors.leniency * min(1, max(0, 1 - evidence / _SURE))
    odds: float = 7 / 3 * (27 / 7) ** (evidence / _SURE)  # 7:3 with no evidence, 9:1 when sure
    ceiling = _TIED if second >= TIE_RATIO * best else 0.7 + 0.3 * explained / query.total_mass
    return min(odds / (1 + odds), ceiling)


def _lone_word_doubt(dataset: Dataset, query: Query, seen: set[int], example: int) -> float:
    """Evidence against a match that rests on one word, when the request has others."""
    language, vectors = dataset.language, dataset.vectors
    shared, left = set(), 0
    for word in set(query.words):
        sense = query.senses.get(word)
        if (read := sense.word if sense else word) in language.light_words:
            continue
        if sense is None or sense.stem not in seen:
            left += 1
        elif read not in language.question_words:
            shared.add(sense.stem)
    if len(shared) > 1 or (shared and not left):
        return 0.0

    # "say hello" holds all of the example "hello"; "copy machine" only half of "copy a list".
    features, values = vectors.example(example)
    masses = values**2 * (vectors.keys[features] >> FAMILY_SHIFT == STEM)
    is_partial = masses @ np.array([feature in seen for feature in features.tolist()]) < _WHOLE * masses.sum()
    # With many examples, the scores already show whether one word is enough.
    thinness = min(1, _FEW_EXAMPLES / max(dataset.authored[int(vectors.class_of[example])], 1)) ** 2
    return float(thinness * (_MOST_DOUBT if is_partial else min(left, _MOST_DOUBT)))
