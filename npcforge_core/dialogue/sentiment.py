"""The five sentiment counters, and the emoji that they earn."""

from collections.abc import Mapping

from npcforge_core.matching.request import Request
from npcforge_core.text.language import SENTIMENT_ROLES

COUNTERS = {str(role.name).lower(): role.value for role in SENTIMENT_ROLES}


class WordCounter:
    name = "counters"

    def analyze(self, request: Request) -> Mapping[str, float]:
        return {name: len(request.utterance.longest(role)) for name, role in COUNTERS.items()}


def emoji_for(sentiment: Mapping[str, float]) -> str:
    swearing, surprise, thanks, praise, scorn = (max(int(sentiment[name]), 0) for name in COUNTERS)
    if swearing and not scorn and not thanks:
        return _graded("😒😔😞😨😱", swearing)
    if scorn and not thanks:
        return _graded("😠😤😪😭😵", scorn)
    if swearing:
        return "😡" if scorn else "🤨"
    if thanks or praise:
        return _graded("😁😃😆😜😘", min(count for count in (thanks, praise) if count))
    return _graded("😏😒🧐😲😵", surprise) if surprise else "😑"


def _graded(faces: str, count: int) -> str:
    return faces[min(count, len(faces)) - 1]
