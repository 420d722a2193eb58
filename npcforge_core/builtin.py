"""The built-in plugin, which uses the hooks as any other would."""

from collections.abc import Callable
from typing import Any

from npcforge_core.dialogue.sentiment import WordCounter
from npcforge_core.hookspecs import hookimpl
from npcforge_core.matching.exact import ExactMatcher
from npcforge_core.matching.protocols import Matcher, SentimentAnalyzer
from npcforge_core.matching.similarity import SimilarityMatcher
from npcforge_core.matching.template import TemplateMatcher
from npcforge_core.tools.files import write_file
from npcforge_core.tools.terminal import run_in_terminal


@hookimpl
def register_matchers() -> list[Matcher]:
    return [ExactMatcher(), TemplateMatcher(), SimilarityMatcher()]


@hookimpl
def register_sentiment_analyzers() -> list[SentimentAnalyzer]:
    return [WordCounter()]


@hookimpl
def register_tools() -> list[Callable[..., Any]]:
    return [run_in_terminal, write_file]
