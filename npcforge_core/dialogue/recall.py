"""What recent requests were found to mean. People ask the same things, and matching is a pure function."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, Generic, TypeVar

from npcforge_core.matching.request import Referent, Situation
from npcforge_core.text.utterance import Utterance

_Meaning = TypeVar("_Meaning")

_KEPT = 2048
_LONGEST_TEXT, _LONGEST_FACTS = 200, 1000


class Recall(Generic[_Meaning]):
    """Each operation on its dict is one step, so threads need no lock."""

    def __init__(self) -> None:
        self._known: dict[Hashable, tuple[_Meaning, int]] = {}

    def meaning(
        self, utterance: Utterance, situation: Situation, layers: int, work_out: Callable[[Situation], _Meaning]
    ) -> _Meaning:
        """A meaning that is recalled spends the steps that it first took, so the step limit falls alike."""
        facts = repr(situation.facts)
        if len(utterance.text) > _LONGEST_TEXT or len(facts) > _LONGEST_FACTS:
            return work_out(situation)
        # Referents differ in every conversation, so they are part of the key only for a request that reads them.
        general, budget = (utterance.text, situation.context, facts, layers), utterance.budget
        particular = (*general, tuple(situation.referents))
        if known := self._known.get(general) or self._known.get(particular):
            budget.spend(known[1])
            return known[0]

        before, referents = budget.spent, _Watched(situation.referents)
        meaning = work_out(situation._replace(referents=referents))
        if len(self._known) >= _KEPT:
            self._known.clear()
        self._known[particular if referents.were_read else general] = meaning, budget.spent - before
        return meaning


class _Watched(Sequence[Referent]):
    def __init__(self, referents: Sequence[Referent]) -> None:
        self._referents = referents
        self.were_read = False

    def __getitem__(self, index: Any) -> Any:
        self.were_read = True
        return self._referents[index]

    def __len__(self) -> int:
        self.were_read = True
        return len(self._referents)
