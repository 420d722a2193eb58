"""How near a request's vector is to each intent's examples."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import islice

import numpy as np

from npcforge_semantic._encoder import Floats
from npcforge_semantic._vectors import Vectors

_NEIGHBOURS, _RIDGE = 40, 0.25
_DIGITS = 4  # so that no machine's last bit decides


class Space:
    def __init__(self, ids: Sequence[str], vectors: Vectors) -> None:
        self._ids = ids
        self._numbers = {intent: number for number, intent in enumerate(ids)}
        self._starts = np.cumsum([0, *vectors.counts]).tolist()
        self._owners = np.repeat(np.arange(len(ids)), vectors.counts[: len(ids)]).tolist()
        stored = np.frombuffer(vectors.body, "<f2", self._starts[-1] * vectors.width)
        self._rows = stored.reshape(-1, vectors.width).astype(np.float32)
        self._centre = cache(self._centre_of)
        self.examples = len(self._owners)

    def scores(self, vector: Floats, allows: Callable[[str], bool], also: Iterable[str]) -> dict[str, float]:
        """For the intents of the nearest examples and those in `also`: half their centre's cosine, half their share."""
        closeness = (self._rows[: self.examples] @ vector).round(_DIGITS)
        nearest_first = map(int, np.argsort(-closeness, kind="stable"))
        nearest = list(islice((row for row in nearest_first if allows(self._owner(row))), _NEIGHBOURS))

        # Examples that say the same thing share the credit for it: the request as a ridge least-squares mix of them.
        block = self._rows[nearest].astype(np.float64)
        mix = np.linalg.solve(block @ block.T + _RIDGE * np.eye(len(nearest)), block @ vector)
        shares = defaultdict(float, dict.fromkeys(also, 0.0))
        for row, weight in zip(nearest, mix.tolist(), strict=True):
            shares[self._owner(row)] += weight
        return {
            intent: round((float(self._centre(intent) @ vector) + share) / 2, _DIGITS)
            for intent, share in shares.items()
        }

    def lead(self, vector: Floats, intent: str) -> float:
        """How much nearer the intent's examples come than its counter-examples, if it has any."""
        number = self._numbers[intent]
        own, contrary = ((self._group(at) @ vector).max(initial=-1) for at in (number, number + len(self._ids)))
        return round(float(own - contrary), _DIGITS)

    def _owner(self, row: int) -> str:
        owner: str = self._ids[self._owners[row]]
        return owner

    def _group(self, number: int) -> Floats:
        return self._rows[self._starts[number] : self._starts[number + 1]]

    def _centre_of(self, intent: str) -> Floats:
        total = self._group(self._numbers[intent]).sum(axis=0)
        centre: Floats = total / max(np.linalg.norm(total), 1)
        return centre
