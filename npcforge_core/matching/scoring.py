"""Scoring intents against a query: by their profiles, and by their examples' share in explaining it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from npcforge_core.index.dataset import Dataset
from npcforge_core.index.vectors import Floats, Integers
from npcforge_core.matching.confidence import confidence
from npcforge_core.matching.query import Query, make_query

_NEIGHBOURS = 60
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
    words: Sequence[str],
    limit: int,
    *,
    conditions_met: Sequence[bool] = (),
    among: Sequence[int] = (),
) -> Ranking:
    """Search the classes in `among`, or else all those whose condition is met."""
    vectors, query = dataset.vectors, make_query(dataset, words)
    rough = vectors.overlap(query.features, query.values)
    if among:
        examples = vectors.examples_of(among)
    else:
        examples = np.flatnonzero(rough > 0)
        examples = examples[np.array(conditions_met)[vectors.conditions[vectors.class_of[examples]]]]
    if not len(examples) or not len(query.features):
        return Ranking(query, [])
    examples = _nearest(examples, rough[examples].round(_DIGITS))
    values, cosines = vectors.compare(examples, query.features)
    closeness = values @ query.values

    # Examples that say the same thing share the credit for it: the request as a ridge least-squares mix of them.
    mix = np.linalg.solve(cosines + _RIDGE * np.eye(len(examples)), closeness)
    classes, first, owner = np.unique(vectors.class_of[examples], return_index=True, return_inverse=True)
    profiles = values[first]
    if (several := vectors.sizes(classes) > 1).any():
        profiles[several] = vectors.profiles(classes[several], query.features)
    scores = (_PROFILE_SHARE * (profiles @ query.values) + (1 - _PROFILE_SHARE) * np.bincount(owner, mix)).round(
        _DIGITS
    )

    order = [int(at) for at in np.argsort(-scores, kind="stable")[: max(limit, 2)] if scores[at] > 0]
    if not order:
        return Ranking(query, [])
    closeness = closeness.round(_DIGITS)
    nearest = np.where(owner == np.array(order)[:, None], closeness, -1).argmax(axis=1).tolist()
    top, second = [*scores[order[:2]].tolist(), 0.0][:2]
    seen = profiles[order[0], : len(query.stem_masses)] > 0
    scale = confidence(dataset, query, top, second, seen, int(examples[nearest[0]])) / top
    return Ranking(
        query,
        [
            Scored(int(classes[at]), score, round(scale * score, 4), int(examples[near]), float(closeness[near]))
            for at, near, score in zip(order, nearest, scores[order].tolist(), strict=True)
        ],
    )


def _nearest(examples: Integers, rough: Floats) -> Integers:
    if len(examples) <= _NEIGHBOURS:
        return examples
    close = np.flatnonzero(rough >= np.partition(rough, -_NEIGHBOURS)[-_NEIGHBOURS])
    return np.sort(examples[close[np.argsort(-rough[close], kind="stable")[:_NEIGHBOURS]]])
