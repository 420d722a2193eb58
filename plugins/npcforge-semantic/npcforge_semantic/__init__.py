"""Matching by meaning, with a small sentence-embedding model."""

from collections.abc import Iterable

from npcforge_core import Candidate, Matcher, Request, Setup, hookimpl

__all__ = ["register_matchers"]


class _Semantic:
    name = "semantic"

    def set_up(self, setup: Setup) -> Matcher:
        from npcforge_semantic._matcher import SemanticMatcher
        from npcforge_semantic._vectors import open_vectors

        return SemanticMatcher(setup.intents, open_vectors(setup))

    def match(self, request: Request) -> Iterable[Candidate]:
        return ()  # an NPC uses what `set_up` returns


@hookimpl
def register_matchers() -> list[Matcher]:
    return [_Semantic()]
