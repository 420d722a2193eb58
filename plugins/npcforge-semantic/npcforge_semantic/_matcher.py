"""Blending meaning with the built-in similarity. docs/benchmarks.md says how the constants were fitted."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property
from typing import TYPE_CHECKING

from npcforge_core import Candidate, Intent, Request
from npcforge_semantic._vectors import Vectors

if TYPE_CHECKING:
    from npcforge_semantic._space import Space

_WEIGHT_OF_WORDS = 0.15
# Evidence is in log-odds, and is zero where an answer becomes worth giving.
_BASE, _PER_LOG_SCORE, _PER_MARGIN, _PER_LOG_EXAMPLES = 4.2, 4.0, 4.85, -0.31
_SURE = 3.0
_TIE, _TIED = 0.96, 0.85
_FOLLOW_UP_ADVANTAGE, _BEHIND_A_FOLLOW_UP = 0.1, 0.9
_CLEAR_LEAD = 0.15  # over a counter-example
_EXAMINED = 5


class SemanticMatcher:
    name = "semantic"
    replaces = "similarity"

    def __init__(self, intents: Mapping[str, Intent], vectors: Vectors) -> None:
        self._intents = intents
        self._vectors = vectors

    def match(self, request: Request) -> list[Candidate]:
        kept = [each for each in request.similar() if _stands_by_words(each, request)]
        found = sorted([*self._by_meaning(request), *kept], key=lambda each: (-each.confidence, each.intent))
        best: dict[str, Candidate] = {}
        for candidate in found:
            best.setdefault(candidate.intent, candidate)
        return list(best.values())

    @cached_property
    def _space(self) -> "Space":
        """An exact or a template match never gets here, so it waits for neither numpy nor the model."""
        from npcforge_semantic._space import Space

        return Space(list(self._intents), self._vectors)

    def _by_meaning(self, request: Request) -> Iterator[Candidate]:
        from npcforge_semantic._encoder import encoder_for

        words = {each.intent: each.confidence for each in request.similar()}
        encoder = encoder_for(self._vectors.model)
        vector = encoder.encode(_without_typos(request, encoder.knows))
        meaning = self._space.scores(vector, cache(request.allows), words)
        scores = {intent: own + _WEIGHT_OF_WORDS * words.get(intent, 0) for intent, own in meaning.items()}
        confidences = _confidences(self._with_follow_ups_ahead(scores), self._space.examples)

        short_of_sure, scale = max(round(request.config.sure_threshold - 0.01, 4), 0), 1.0
        for intent, confidence in list(confidences.items())[: max(request.wanted, _EXAMINED)]:
            lead, by_words = self._space.lead(vector, intent), words.get(intent, 0)
            if lead < 0 or not (candidate := request.examine(intent, confidence * scale)):
                continue
            # To a model "start" and "stop" mean nearly the same, so only its words make an intent with tools sure.
            lacks_words = bool(self._intents[intent].tools) and by_words < request.config.sure_threshold
            if (lacks_words or lead < _CLEAR_LEAD) and candidate.confidence > short_of_sure:
                scale *= short_of_sure / candidate.confidence  # so that those behind it stay behind
                candidate = candidate._replace(confidence=short_of_sure)
            line = f"meaning {meaning[intent]:.2f}; similarity {by_words:.2f}"
            yield candidate._replace(evidence=[line, *candidate.evidence])

    def _with_follow_ups_ahead(self, scores: dict[str, float]) -> dict[str, float]:
        """An open follow-up wins unless another intent is clearly better."""
        follow_ups = {intent: score for intent, score in scores.items() if self._intents[intent].parent}
        if not follow_ups or (best := max(follow_ups.values())) < max(scores.values()) - _FOLLOW_UP_ADVANTAGE:
            return scores
        return {intent: min(score, best * _BEHIND_A_FOLLOW_UP) for intent, score in scores.items()} | follow_ups


def _without_typos(request: Request, is_a_word: Callable[[str], bool]) -> str:
    """One wrong letter costs the model a whole word. What the model knows is no typo, though the NPC may think so."""
    corrections = {typo: word for each in reversed(request.similar()) for typo, word in each.corrections.items()}
    corrections = {typo: word for typo, word in corrections.items() if not is_a_word(typo)}
    return re.sub(r"\w+", lambda word: corrections.get(word[0], word[0]), request.text)


def _confidences(scores: Mapping[str, float], examples: int) -> dict[str, float]:
    """Best first, on the engine's scale: 0.7 is worth answering, and 0.9 is right about 99 times in 100."""
    order = sorted((intent for intent in scores if scores[intent] > 0), key=lambda intent: (-scores[intent], intent))
    if not order:
        return {}
    best, second = scores[order[0]], scores[order[1]] if order[1:] else 0.0
    evidence = (
        _BASE + _PER_LOG_SCORE * math.log(best) + _PER_MARGIN * (best - second) + _PER_LOG_EXAMPLES * math.log(examples)
    )
    odds: float = 7 / 3 * (27 / 7) ** (evidence / _SURE)
    confidence = min(odds / (1 + odds), _TIED if second >= _TIE * best else 1)
    return {intent: confidence * scores[intent] / best for intent in order}


def _stands_by_words(candidate: Candidate, request: Request) -> bool:
    """The model takes a value for the topic, and samples of patterns are poor prose, so words do better there."""
    intent = request.intents[candidate.intent]
    return bool(intent.slots or intent.patterns) or candidate.confidence >= request.config.sure_threshold
