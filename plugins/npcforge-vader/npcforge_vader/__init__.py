"""A sentiment score from VADER, between -1 and 1, which `when` sees as "sentiment.vader"."""

import re
from collections.abc import Callable, Mapping
from functools import cache

from npcforge_core import Request, SentimentAnalyzer, Setup, hookimpl

__all__ = ["register_sentiment_analyzers"]

_WORDS_AT_EACH_END = 75
_WORD = r"[!-~]+|\S"  # each emoji counts, since VADER spells it out in words


class _Vader:
    name = "vader"

    def set_up(self, setup: Setup) -> "_Vader":
        _scorer()  # reads the lexicon now, so that no turn has to
        return self

    def analyze(self, request: Request) -> Mapping[str, float]:
        text = _both_ends(request.text.replace("’", "'"))  # VADER knows "isn't" only with a straight apostrophe
        return {"vader": _scorer()(text)["compound"]}


def _both_ends(text: str) -> str:
    """VADER's time grows with the square of the number of words, so the middle of a long message is left out."""
    words = list(re.finditer(_WORD, text))
    if len(words) <= 2 * _WORDS_AT_EACH_END:
        return text
    return f"{text[: words[_WORDS_AT_EACH_END].start()]} {text[words[-_WORDS_AT_EACH_END].start() :]}"


@cache
def _scorer() -> Callable[[str], Mapping[str, float]]:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    score: Callable[[str], Mapping[str, float]] = SentimentIntensityAnalyzer().polarity_scores
    return score


@hookimpl
def register_sentiment_analyzers() -> list[SentimentAnalyzer]:
    return [_Vader()]
