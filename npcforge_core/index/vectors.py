"""The weighted examples of a store, as numpy arrays over the mapped file."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from npcforge_core.index.features import rarity
from npcforge_core.index.store import Store

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.signedinteger[Any]]

_POSTINGS_BUDGET = 10_000


class Vectors:
    def __init__(self, store: Store) -> None:
        def view(name: str) -> Any:
            return np.asarray(store[name])

        self.keys: Integers = view("features.keys")
        self.weights: Floats = view("features.weights")
        self.class_of: Integers = view("examples.classes")
        self.conditions: Integers = view("conditions")
        self.leniency: float = store["leniency"][0]
        self.unknown_weight = float(rarity(0, len(self.class_of), 0))
        self._class_starts = view("classes.starts")
        self._starts, self._features, self._values = (view(f"examples.{n}") for n in ("starts", "features", "values"))
        self._posting_starts, self._postings = view("postings.starts"), view("postings.examples")
        self._posting_values = view("postings.values")
        self._cells, self._cell_values = view("profiles.cells"), view("profiles.values")

    def find(self, keys: Integers) -> tuple[Integers, NDArray[np.bool_]]:
        """The number of each feature, and whether the NPC has it at all."""
        return _find(self.keys, keys)

    def examples_with(self, feature: int) -> Integers:
        examples: Integers = self._postings[self._posting_starts[feature] : self._posting_starts[feature + 1]]
        return examples

    def examples_of(self, classes: Sequence[int]) -> Integers:
        numbers = np.array(classes)
        return _spans(self._class_starts[numbers], self._class_starts[numbers + 1])[0]

    def sizes(self, classes: Integers) -> Integers:
        sizes: Integers = self._class_starts[classes + 1] - self._class_starts[classes]
        return sizes

    def example(self, number: int) -> tuple[Integers, Floats]:
        span = slice(self._starts[number], self._starts[number + 1])
        return self._features[span], self._values[span]

    def overlap(self, features: Integers, weights: Floats) -> Floats:
        """Each example's dot product with the weighted features. The commonest are left out, to bound the work."""
        starts, ends = self._posting_starts[features], self._posting_starts[features + 1]
        order = np.argsort(ends - starts, kind="stable")
        order = order[: 1 + np.cumsum((ends - starts)[order]).searchsorted(_POSTINGS_BUDGET)]
        at, lengths = _spans(starts[order], ends[order])
        products = self._posting_values[at] * np.repeat(weights[order], lengths)
        overlap: Any = np.bincount(self._postings[at], products, len(self.class_of))
        return overlap  # type: ignore[no-any-return]

    def compare(self, examples: Integers, features: Integers) -> tuple[Floats, Floats]:
        """The examples' values for `features`, and their cosines with each other."""
        at, lengths = _spans(self._starts[examples], self._starts[examples + 1])
        used = np.concatenate([self._features[at], features, features])
        _, places, uses = np.unique(used, return_inverse=True, return_counts=True)
        # A feature that occurs once adds only to the diagonal, which is known, so all those share a spare column.
        columns: Any = (np.cumsum(uses > 1) * (uses > 1))[places]
        block = np.zeros((len(examples), columns.max() + 1))
        block[np.repeat(np.arange(len(examples)), lengths), columns[: len(at)]] = self._values[at]
        block[:, 0] = 0
        cosines = block @ block.T
        np.fill_diagonal(cosines, 1)
        return block[:, columns[-len(features) :]], cosines

    def profiles(self, classes: Integers, features: Integers) -> Floats:
        """The values of `features` in the profiles of classes that have several examples."""
        cells, present = _find(self._cells, classes[:, None].astype(np.int64) * len(self.keys) + features)
        values: Floats = self._cell_values[cells] * present
        return values


def _spans(starts: Integers, ends: Integers) -> tuple[Integers, Integers]:
    """The positions in all the ranges, and the length of each range."""
    lengths = ends - starts
    return np.repeat(ends - np.cumsum(lengths), lengths) + np.arange(lengths.sum()), lengths


def _find(table: Integers, keys: Integers) -> tuple[Integers, NDArray[np.bool_]]:
    at = np.minimum(table.searchsorted(keys), len(table) - 1)
    return at, table[at] == keys
