"""The weighted examples, at a small part of their size in the cache, and exact to the bit.

Postings and profiles are left out, since they are the same numbers in another order, and sums of them.
"""

from base64 import b64encode
from typing import Any

import numpy as np
from numpy.typing import NDArray

from npcforge_core.index.dataset import Dataset
from npcforge_core.index.features import FAMILY_SHIFT, GRAM, STEM_BITS

_NARROW_BITS = 25


def vectors_of(dataset: Dataset) -> dict[str, Any]:
    vectors = dataset.vectors
    starts, features, values, class_starts = (
        np.asarray(dataset.store[name])
        for name in ("examples.starts", "examples.features", "examples.values", "classes.starts")
    )
    rows = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    # An example's values are its features' weights at unit length, but for the last bit, which rounding has decided.
    weights = vectors.weights[features].astype(float)
    expected = (weights / np.sqrt(np.bincount(rows, weights * weights))[rows]).astype(np.float32)
    errors = values.view(np.int32) - expected.view(np.int32)
    most_error = int(np.abs(errors).max(initial=0))
    gaps = np.diff(features.astype(np.int64), prepend=0)
    gaps[starts[:-1]] = features[starts[:-1]]
    distinct, weight_of = np.unique(vectors.weights, return_inverse=True)
    return {
        "leniency": vectors.leniency,
        "unknown_weight": vectors.unknown_weight,
        "neighbours": vectors.neighbours,
        "key_gaps": _packed(np.diff(_narrowed(vectors.keys), prepend=0)),
        "weight_bits": _packed(distinct.view(np.uint32)),
        "weight_of": _packed(weight_of),
        "class_sizes": _packed(np.diff(class_starts)),
        "example_sizes": _packed(np.diff(starts)),
        "most_error": most_error,
        "entries": _packed(gaps * (2 * most_error + 1) + errors + most_error),
    }


def _narrowed(keys: NDArray[Any]) -> NDArray[Any]:
    """The same keys in the same order, in the 53 bits that a float holds."""
    family, rest, narrow = keys >> FAMILY_SHIFT, keys & (1 << FAMILY_SHIFT) - 1, (1 << _NARROW_BITS) - 1
    pairs = (rest >> STEM_BITS & narrow) << _NARROW_BITS | rest & narrow
    narrowed: NDArray[Any] = family << 2 * _NARROW_BITS | np.where(family == GRAM, rest, pairs)
    return narrowed


def _packed(numbers: NDArray[Any]) -> str:
    """Seven bits to a byte, lowest first, with the eighth set while more follow; then base 64."""
    octets = bytearray()
    for number in numbers.tolist():
        while number > 0x7F:
            octets.append(number & 0x7F | 0x80)
            number >>= 7
        octets.append(number)
    return b64encode(octets).decode()
