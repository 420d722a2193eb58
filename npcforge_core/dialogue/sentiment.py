"""The five sentiment counters, and the emoji that they earn."""

from collections.abc import Mapping

from npcforge_core.matching.request import Request
from npcforge_core.text.language import SENTIMENT_ROLES
from npcforge_core.text.utterance import SENTIMENT

COUNTERS = {str(role.name).lower(): role.value for role in SENTIMENT_ROLES}
_NEUTRAL = "😑"


class WordCounter:
    name = "counters"

    def analyze(self, request: Request) -> Mapping[str, float]:
        if not any(phrase.roles & SENTIMENT for phrase in request.utterance.phrases):
            return {}  # the counters start at zero
        return {name: len(request.utterance.longest(role)) for name, role in COUNTERS.items()}


def emoji_for(sentiment: Mapping[str, float]) -> str:
    if not any(sentiment.values()):
        return _NEUTRAL
    swearing, surprise, thanks, praise, scorn = (max(int(sentiment[name]), 0) for name in COUNTERS)
    if swearing and not scorn and not thanks:
        return _graded("😒😔😞😨😱", swearing)
    if scorn and not thanks:
        return _graded("😠😤😪😭😵", scorn)
    if swearing:
        return "😡" if scorn else "🤨"
    if thanks or praise:
        return _graded("😁😃😆😜😘", min(count for count in (thanks, praise) if count))
    return _graded("😏😒🧐😲😵", surprise) if surprise else _NEUTRAL


def _graded(faces: str, count: int) -> str:
    return faces[min(count, len(faces)) - 1]
