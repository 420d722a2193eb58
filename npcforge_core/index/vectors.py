"""The weighted examples of a store, as numpy arrays over the mapped file."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from npcforge_core.index.features import rarity
from npcforge_core.index.store import Store

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.signedinteger[Any]]

_POSTINGS_PER_NEIGHBOUR = 250
_LARGEST_PRODUCT = 250_000
_FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS = 8, 60


class Vectors:
    """A numpy call costs more than the arithmetic in it at these sizes, so the methods make as few as they can."""

    def __init__(self, store: Store) -> None:
        def view(name: str) -> Any:
            return np.asarray(store[name])

        self.keys: Integers = view("features.keys")
        self.weights: Floats = view("features.weights")
        self.class_of: Integers = view("examples.classes")
        self.conditions: Integers = view("conditions")
        self.leniency: float = store["leniency"][0]
        self.unknown_weight = float(rarity(0, len(self.class_of), 0))
        usual_size = len(self.class_of) / max(len(self.conditions), 1)
        self.neighbours = min(max(round(_FEWEST_NEIGHBOURS * usual_size), _FEWEST_NEIGHBOURS), _MOST_NEIGHBOURS)
        """How many examples to compare a request with: enough to cover several intents."""
        self._class_starts, self._starts = store["classes.starts"], view("examples.starts")
        self._features, self._values = view("examples.features"), view("examples.values")
        self._posting_starts, self._postings = view("postings.starts"), view("postings.examples")
        self._posting_values = view("postings.values")
        self._cells, self._cell_values = view("profiles.cells"), view("profiles.values")
        self._scratch = threading.local()
        self.barred = lru_cache(16)(self._barred)

    def find(self, keys: Integers) -> tuple[Integers, NDArray[np.bool_]]:
        """The number of each feature, and whether the NPC has it at all."""
        return _find(self.keys, keys)

    def examples_with(self, feature: int) -> Integers:
        examples: Integers = self._postings[self._posting_starts[feature] : self._posting_starts[feature + 1]]
        return examples

    def examples_of(self, number: int) -> range:
        return range(self._class_starts[number], self._class_starts[number + 1])

    def example(self, number: int) -> tuple[Integers, Floats]:
        span = slice(self._starts[number], self._starts[number + 1])
        return self._features[span], self._values[span]

    def overlap(self, features: Integers, weights: Floats) -> Floats:
        """Each example's dot product with the weighted features. The commonest are left out, to bound the work."""
        starts = self._posting_starts.take(features)
        lengths = self._posting_starts[1:].take(features) - starts
        order = lengths.argsort(kind="stable")
        totals = lengths.take(order).cumsum()
        count = 1 + int(totals.searchsorted(_POSTINGS_PER_NEIGHBOUR * self.neighbours))
        order = order[:count]
        starts, lengths = starts.take(order), lengths.take(order)
        spans = list(map(slice, starts.tolist(), (starts + lengths).tolist()))
        examples = np.concatenate([self._postings[span] for span in spans], dtype=np.intp)
        products = np.concatenate([self._posting_values[span] for span in spans], dtype=weights.dtype)
        products *= weights.take(order).repeat(lengths)
        overlap: Any = np.bincount(examples, products, len(self.class_of))
        return overlap  # type: ignore[no-any-return]

    def nearest_in(self, number: int, features: Integers, weights: Floats) -> float:
        """The greatest dot product of one of a class's examples with the weighted features, which must be sorted."""
        examples = self.examples_of(number)
        if not (len(examples) and len(features)):
            return 0.0
        starts = self._starts[examples.start : examples.stop + 1]
        span = slice(starts[0], starts[-1])
        at, is_shared = _find(features, self._features[span])
        products = weights.take(at, mode="clip") * is_shared * self._values[span]
        return float(np.add.reduceat(products, starts[:-1] - span.start).max())

    def compare(self, examples: Integers, features: Integers) -> tuple[Floats, Floats]:
        """The examples' values for `features`, and their cosines with each other, but for the diagonal."""
        starts = self._starts.take(examples)
        lengths = self._starts[1:].take(examples) - starts
        rows = np.arange(len(examples)).repeat(lengths)
        at = np.arange(len(rows)) + (starts + lengths - lengths.cumsum()).take(rows)
        used = np.concatenate([features, self._features.take(at)])

        # A table by feature numbers the columns without sorting: each occurrence writes its place, and one stays.
        if (table := getattr(self._scratch, "table", None)) is None:
            table = self._scratch.table = np.empty(len(self.keys), np.int32)
        table[used] = places = np.arange(len(used))
        columns = table.take(used)
        width = len(used)
        if len(examples) > _FEWEST_NEIGHBOURS:
            # Only a feature that occurs twice needs a column of its own. The rest can share one that is then cleared.
            is_repeated = np.zeros(width, np.intp)
            is_repeated[columns.compress(columns != places)] = 1
            numbers = is_repeated.cumsum()
            columns, width = (numbers * is_repeated).take(columns), numbers[-1] + 1

        block = np.zeros((len(examples), width))
        block.put(rows * width + columns[len(features) :], self._values.take(at))
        block[:, 0] = 0  # no example has the feature whose place is 0, or it would have been overwritten
        return block.take(columns[: len(features)], axis=1), _cosines(block)

    def profiles(self, classes: Sequence[int], features: Integers) -> Floats:
        """The values of `features` in the profiles of classes that have several examples."""
        cells, present = _find(self._cells, np.array(classes, np.int64)[:, None] * len(self.keys) + features)
        values: Floats = self._cell_values.take(cells, mode="clip") * present
        return values

    def _barred(self, conditions_met: tuple[bool, ...]) -> Integers:
        """The examples of the classes whose condition is not met."""
        return np.flatnonzero(~np.array(conditions_met).take(self.conditions.take(self.class_of)))


def _cosines(block: Floats) -> Floats:
    """In strips, since BLAS gives a larger product to threads, which take milliseconds to wake on a busy machine."""
    width = max(_LARGEST_PRODUCT // len(block) ** 2, 1)
    cosines = block[:, :width] @ block[:, :width].T
    for start in range(width, block.shape[1], width):
        strip = block[:, start : start + width]
        cosines += strip @ strip.T
    return cosines


def _find(table: Integers, keys: Integers) -> tuple[Integers, NDArray[np.bool_]]:
    at = table.searchsorted(keys)
    return at, table.take(at, mode="clip") == keys
