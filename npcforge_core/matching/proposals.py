"""What similarity does for a plugin that chooses intents in its own way: it reads their slots and negations."""

from collections.abc import Collection, Sequence
from functools import cached_property

from npcforge_core.matching.coverage import covered
from npcforge_core.matching.objections import unheard_negations
from npcforge_core.matching.request import Candidate, Request
from npcforge_core.matching.resemblance import Resemblance
from npcforge_core.ndf.model import Intent
from npcforge_core.text.utterance import GRAMMAR

_SIMILAR = 8
_LIKE_A_COUNTER_EXAMPLE = 0.3  # a request in other words may share a mere "my" with one, and nothing with the examples


class Proposals(Resemblance):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        # The runners-up count in a plugin's score, so they must be the same in a turn as in `rank`.
        self._examines_all, self._limit = True, _SIMILAR

    @cached_property
    def similar(self) -> Sequence[Candidate]:
        return tuple(self.candidates())

    def examine(self, intent: Intent, confidence: float) -> Candidate | None:
        request, threshold = self._request, self._request.config.threshold
        assignment = self._assignment(intent)
        if assignment is None or self.contradicts(intent, assignment.fillings, floor=_LIKE_A_COUNTER_EXAMPLE):
            return None
        values = self._placeholders(intent, assignment.fillings)
        words = self._words(values)
        if not words or (values and values.keys() >= set(request.utterance.without(GRAMMAR))):
            return None  # values alone ask for nothing
        left, typos = self._account(intent, self._query(words), values, assignment.fillings)

        def confidence_without(positions: Collection[int]) -> float:
            rest = set(left).difference(positions)
            return covered(request, intent, rest, assignment.slots, confidence * assignment.trust)

        candidate = self._reading(intent, assignment, left, typos, confidence_without)
        by_words = next((each for each in self.similar if each.intent == intent.id), Candidate(intent.id, 0))
        objections = candidate.objections or by_words.objections
        if not objections and by_words.confidence < threshold <= candidate.confidence:
            objections = unheard_negations(request, intent, left)
        return candidate._replace(objections=objections, evidence=by_words.evidence)
