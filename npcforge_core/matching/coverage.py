"""What words left over cost a command. Among a thousand intents, some will share two words with anything."""

from collections.abc import Collection

from npcforge_core.matching.request import Request
from npcforge_core.ndf.calls import runs_a_command
from npcforge_core.ndf.model import Intent
from npcforge_core.text.utterance import GRAMMAR

# Fitted on termy's validation requests.
_PER_SHARE, _PER_STRANGER, _OF_A_MISSING_VALUE = 0.45, 0.08, 0.1
_OF_A_MISFIT = 0.3  # the request has a value, and the intent would ask for another
_OF_MISSING_WORDS, _WHEN_DESTROYING = 0.05, 2  # so that "copy" is not taken for "copy and overwrite"
_ALLOWANCE, _ALLOWED_UP_TO = 1.05, 0.8
_CROWDED = 300  # intents; a small NPC knows so few words that an unexplained one says little


def covered(
    request: Request, intent: Intent, left: Collection[int], slots: Collection[str], confidence: float
) -> float:
    """Lower a probabilistic match by the share of the request that is `left`, and more for words new to the NPC."""
    if not runs_a_command(intent, request.config):
        return confidence
    utterance, vocabulary = request.utterance, request.dataset.vocabulary
    words = [request.tokens[at].key for at in set(left) if not utterance.roles[at]]
    cost = _PER_SHARE * len(words) / max(len(utterance.without(GRAMMAR)), 1)
    cost += _PER_STRANGER * sum(not vocabulary.senses(word) for word in words)
    if intent.lacks_a_value(slots):
        takes_none_given = not slots and not utterance.is_only_words()
        cost += _OF_A_MISFIT if takes_none_given else _OF_A_MISSING_VALUE
    if intent.patterns and request.dataset.number(intent.id) not in request.evoked:
        cost += _OF_MISSING_WORDS * (_WHEN_DESTROYING if intent.risk == "destroy" else 1)
    adjusted = max(confidence, min(confidence * _ALLOWANCE, _ALLOWED_UP_TO)) * max(1 - cost, 0.1)
    return confidence + (adjusted - confidence) * min(len(request.dataset) / _CROWDED, 1)
