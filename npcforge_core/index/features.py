"""What similarity counts in a sentence, as integers. The same functions serve examples and requests."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike, NDArray

from npcforge_core.index.tables import encode

FAMILY_SHIFT = 60
STEM, ADJACENT, NEARBY, GRAM = range(4)
FAMILY_WEIGHTS = np.array([1.0, 0.35, 0.3, 0.45])
LIGHT_WEIGHT = 0.4
"""Of a word such as "the" or "want", which a small NPC has too few examples to learn is unimportant."""

STEM_BITS = 30
_EDGE = (1 << STEM_BITS) - 1  # stands for either end of a sentence
_WINDOW = 5
_GRAM = 4
_IDF_POWER = 0.3
_ENTROPY_CEILING = 1.3


def feature_keys(words: Sequence[str], stems: Sequence[int]) -> set[int]:
    """They sort as stems, adjacent pairs in order, nearby pairs in any order, then groups of four letters."""
    adjacent, nearby = ADJACENT << FAMILY_SHIFT, NEARBY << FAMILY_SHIFT
    keys = {adjacent | a << STEM_BITS | b for a, b in pairwise([_EDGE, *stems, _EDGE])}
    pairs = [(a, b) for after, a in enumerate(stems, 1) for b in stems[after : after + _WINDOW]]
    nearby_keys = [nearby | (a << STEM_BITS | b if a < b else b << STEM_BITS | a) for a, b in pairs]
    keys.update(stems, nearby_keys, *map(_gram_keys, words))
    return keys


def rarity(examples_with_feature: ArrayLike, examples: int, entropy: ArrayLike) -> NDArray[np.float64]:
    """A feature weighs more the fewer examples have it (IDF), and the less it is spread over intents (entropy)."""
    idf = 1 + np.log((examples + 1) / np.add(examples_with_feature, 1))
    weight: NDArray[np.float64] = idf**_IDF_POWER * np.sqrt(np.subtract(_ENTROPY_CEILING, entropy))
    return weight


@lru_cache(maxsize=1 << 14)
def _gram_keys(word: str) -> list[int]:
    if word.startswith("{"):  # a slot's placeholder has no spelling to resemble
        return []
    padded = f" {word[:40]} "
    starts = range(max(1, len(padded) - _GRAM + 1))
    return [GRAM << FAMILY_SHIFT | crc32(encode(padded[start : start + _GRAM])) for start in starts]
