"""Matching by meaning, with a small sentence-embedding model."""

from npcforge_core import Matcher, Setup, hookimpl

__all__ = ["register_matchers"]


class _Semantic:
    name = "semantic"

    def set_up(self, setup: Setup) -> Matcher:
        from npcforge_semantic._matcher import SemanticMatcher
        from npcforge_semantic._vectors import open_vectors

        return SemanticMatcher(setup.intents, open_vectors(setup))


@hookimpl
def register_matchers() -> list[_Semantic]:
    return [_Semantic()]
