"""The exact matcher: the message is one of an intent's inputs, give or take case, punctuation and noise."""

from npcforge_core.matching.assignment import assign
from npcforge_core.matching.request import Candidate, Request
from npcforge_core.matching.template import Fit, best_fits
from npcforge_core.ndf.model import Intent
from npcforge_core.text.tokens import input_key
from npcforge_core.text.utterance import IGNORABLE


class ExactMatcher:
    name = "exact"
    reads_packs = True

    def match(self, request: Request) -> list[Candidate]:
        utterance = request.utterance
        if intent := _look_up(request, input_key(request.text, utterance.key())):
            return [_candidate(request, intent)]

        kept = utterance.without(IGNORABLE)
        if 0 < len(kept) < len(request.tokens):
            intent = _look_up(request, input_key(request.text, " ".join([request.tokens[at].key for at in kept])))
            if intent and not any(_takes_noise(fit, kept) for fit in best_fits(request)):
                return [_candidate(request, intent)]
        return []


def _takes_noise(fit: Fit, kept: list[int]) -> bool:
    """In "say thanks", a template takes "thanks" as a value, so it is no noise."""
    return fit.is_complete and not fit.value_positions.issubset(kept)


def _look_up(request: Request, key: str) -> Intent | None:
    """An open follow-up shadows any other intent."""
    for parent in dict.fromkeys([request.situation.context, ""]):
        for intent in request.dataset.with_input(parent, key):
            if request.allows(intent):
                return intent
    return None


def _candidate(request: Request, intent: Intent) -> Candidate:
    candidate = Candidate(intent.id, 1.0, status="context match" if intent.parent else "exact match")
    if not intent.slots:
        return candidate
    for fit in best_fits(request, only=intent):
        if fit.is_complete:
            return candidate._replace(slots=fit.candidate.slots, guessed=fit.candidate.guessed)
    assignment = assign(request, intent)
    return candidate._replace(slots=assignment.slots, guessed=assignment.guessed)
