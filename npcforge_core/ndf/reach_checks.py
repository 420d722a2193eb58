"""Follow-ups that nothing opens, and conditions that nothing meets."""

from collections.abc import Collection, Sequence
from functools import cache

from npcforge_core.errors import did_you_mean
from npcforge_core.ndf.conditions import meets
from npcforge_core.ndf.diagnostics import Report
from npcforge_core.ndf.intents import Draft


def check_reach(drafts: Sequence[Draft], variables: Collection[str], report: Report) -> None:
    """`drafts` have lost their duplicate inputs, and each follow-up comes after the intent that opens it."""
    nearest = cache(lambda name: did_you_mean(name, variables, cutoff=0.8))
    closed: set[str] = set()
    for draft in drafts:
        intent = draft.intent
        if intent.parent in closed:
            problem = f'Nothing reaches the follow-up "{intent.id}", because no message reaches "{intent.parent}".'
            report.warn(draft.place, problem, f'Give "{intent.parent}" an input of its own, or move the follow-up.')
        if intent.parent in closed or not (intent.examples or intent.patterns):
            closed.add(intent.id)

        for name, wanted in intent.when.items():
            if name in variables or name == "platform" or name.startswith("sentiment.") or meets({name: wanted}, {}):
                continue
            # A game may well pass variables in, so for other intents only a likely misspelling is pointed out.
            if intent.parent or nearest(name):
                problem = f'No intent sets "{name}", so nothing reaches "{intent.id}" unless a tool or a program does.'
                report.warn(draft.place.at("when", name), problem, f'{nearest(name)}Add it to some intent\'s "set".')
