"""Scoring intents against a query: by their profiles, and by their examples' share in explaining it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from npcforge_core.index.dataset import Dataset
from npcforge_core.index.vectors import Integers, Vectors
from npcforge_core.matching.confidence import confidence
from npcforge_core.matching.query import Query

_WORTH_COMPARING = 0.25  # of the best rough score
_WORTH_PARTITIONING = 200
_RIDGE = 0.3
_PROFILE_SHARE = 0.7
_DIGITS = 5  # scores are rounded before they are compared, so that no machine's last bit decides


class Scored(NamedTuple):
    number: int
    """Of the intent, or of an intent's counter-examples."""
    score: float
    confidence: float
    example: int
    """The nearest of its examples."""
    closeness: float
    """The cosine with that example."""


class Ranking(NamedTuple):
    query: Query
    best: Sequence[Scored]


def rank(
    dataset: Dataset,
    query: Query,
    limit: int,
    *,
    conditions_met: Sequence[bool] = (),
    among: Sequence[int] = (),
) -> Ranking:
    """Search the classes in `among`, or else all those whose condition is met."""
    vectors = dataset.vectors
    if not len(query.features) or not len(examples := _nearest(vectors, query, limit, conditions_met, among)):
        return Ranking(query, [])
    values, cosines = vectors.compare(examples, query.features)
    closeness = values @ query.values
    # Examples that say the same thing share the credit for it: the request as a ridge least-squares mix of them.
    cosines.flat[:: len(examples) + 1] = 1 + _RIDGE
    mix = np.linalg.solve(cosines, closeness).tolist()

    shares: dict[int, float] = {}
    nearest: dict[int, int] = {}
    near = closeness.round(_DIGITS).tolist()
    for row, number in enumerate(vectors.class_of.take(examples).tolist()):
        shares[number] = shares.get(number, 0.0) + mix[row]
        if number not in nearest or near[row] > near[nearest[number]]:
            nearest[number] = row

    # The profile of a class with one example is that example.
    fits = {number: near[row] for number, row in nearest.items()}
    if several := [number for number in shares if len(vectors.examples_of(number)) > 1]:
        profiles = vectors.profiles(several, query.features)
        fits |= zip(several, (profiles @ query.values).tolist(), strict=True)
    scores = {n: round(_PROFILE_SHARE * fits[n] + (1 - _PROFILE_SHARE) * shares[n], _DIGITS) for n in shares}
    order = sorted((number for number in scores if scores[number] > 0), key=scores.__getitem__, reverse=True)
    if not order:
        return Ranking(query, [])

    best, second = order[0], scores[order[1]] if order[1:] else 0.0
    profile = profiles[several.index(best)] if best in several else values[nearest[best]]
    seen = [stem for stem, value in zip(query.masses, profile.tolist(), strict=False) if value > 0]
    scale = confidence(dataset, query, scores[best], second, seen, examples.item(nearest[best])) / scores[best]

    def scored(number: int) -> Scored:
        score, row = scores[number], nearest[number]
        return Scored(number, score, round(scale * score, 4), examples.item(row), near[row])

    return Ranking(query, [scored(number) for number in order[:limit]])


def _nearest(
    vectors: Vectors, query: Query, limit: int, conditions_met: Sequence[bool], among: Sequence[int]
) -> Integers:
    """The examples to compare the request with in full, in ascending order."""
    wanted = max(vectors.neighbours, limit)
    examples = np.array([example for number in sorted(among) for example in vectors.examples_of(number)], np.intp)
    if among and len(examples) <= wanted:
        return examples
    rough = vectors.overlap(query.features, query.values)
    if not among:
        if not all(conditions_met):
            rough[vectors.barred(tuple(conditions_met))] = 0
        examples = (rough > rough.max(initial=0) * _WORTH_COMPARING).nonzero()[0]
    if len(examples) > wanted:
        scores = rough.take(examples).round(_DIGITS)
        if len(examples) > _WORTH_PARTITIONING:
            close = (scores >= np.partition(scores, -wanted)[-wanted]).nonzero()[0]
            examples, scores = examples.take(close), scores.take(close)
        examples = examples.take((-scores).argsort(kind="stable")[:wanted])
    return np.sort(examples)
