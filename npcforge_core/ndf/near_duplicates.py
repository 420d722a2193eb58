"""Intents that are so alike that they are probably one. Only those that share a gist or an effect are compared."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from npcforge_core.ndf.diagnostics import Report
from npcforge_core.ndf.duplicates import eligibility
from npcforge_core.ndf.gist import Gist, Gists
from npcforge_core.ndf.intents import Draft
from npcforge_core.ndf.model import Definitions

_MOST_COMPARED = 8


def check_near_duplicates(drafts: Sequence[Draft], definitions: Definitions, report: Report) -> None:
    gists = Gists(definitions)
    examples = [{gists.of(text): text for text in reversed(draft.intent.examples)} for draft in drafts]
    sizes = [len(own) + len(draft.intent.patterns) for own, draft in zip(examples, drafts, strict=True)]
    earlier: dict[Hashable, list[int]] = {}

    def meet(number: int, key: Hashable) -> list[int]:
        """File an intent under `key`, and return the last few that were there before it."""
        intent = drafts[number].intent
        filed = earlier.setdefault((key, eligibility(intent), intent.overlay), [])
        filed.append(number)
        return filed[-_MOST_COMPARED - 1 : -1]

    for number, draft in enumerate(drafts):
        intent, own = draft.intent, examples[number]
        shared = Counter(other for gist in own for other in meet(number, gist))
        alike = [other for other, count in shared.most_common() if 2 * count >= min(sizes[number], sizes[other])]
        does = intent.replies, intent.tools or None, intent.assignments
        twins = meet(number, repr(does)) if any(does) and own and intent.context != "open" else []
        if alike:
            gist = next(gist for gist in reversed(own) if gist in examples[alike[0]])
            why = f'"{own[gist]}" is nearly the same as "{examples[alike[0]][gist]}"'
            mend = "Merge them, or give each inputs that tell them apart."
        elif alike := [other for other in twins if _overlap(own, examples[other])]:
            why, mend = "they answer alike, and share most of their words", "Merge their inputs into one intent."
        else:
            continue
        other = drafts[alike[0]]
        problem = f'"{intent.id}" is nearly a duplicate of "{other.intent.id}" ({other.place}): {why}.'
        report.warn(draft.place, problem, mend)


def _overlap(one: Iterable[Gist], other: Iterable[Gist]) -> bool:
    first, second = set[str]().union(*one), set[str]().union(*other)
    return 3 * len(first & second) >= 2 * len(first | second)
