"""Giving intents the examples of "adds_to" entries."""

from collections.abc import Sequence

from npcforge_core.errors import did_you_mean
from npcforge_core.ndf.diagnostics import Report
from npcforge_core.ndf.intents import Addition, Draft


def with_additions(drafts: list[Draft], additions: Sequence[Addition], report: Report) -> list[Draft]:
    """An upgrade may take an intent away, so an addition that finds none is no error."""
    by_id = {draft.intent.id: draft for draft in drafts}
    for name, examples, counter_examples, place in additions:
        if draft := by_id.get(name):
            intent = draft.intent._replace(
                examples=[*draft.intent.examples, *examples],
                counter_examples=[*draft.intent.counter_examples, *counter_examples],
            )
            by_id[name] = draft._replace(intent=intent, added={**draft.added, **dict.fromkeys(examples, place)})
        elif report.wants_warnings:
            mend = f"{did_you_mean(name, by_id)}Give the id of an intent, or remove the entry."
            report.warn(place.at("adds_to"), f'There is no intent "{name}" to add to.', mend)
    return list(by_id.values())
