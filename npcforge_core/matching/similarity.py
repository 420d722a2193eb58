"""The probabilistic matcher. It imports numpy only when a request gets this far."""

from npcforge_core.matching.request import Candidate, Request


class SimilarityMatcher:
    name = "similarity"
    reads_packs = True

    def match(self, request: Request) -> list[Candidate]:
        from npcforge_core.matching.resemblance import Resemblance

        return request.shared(Resemblance).candidates()
