"""Settling which intent owns an example or a pattern that several have."""

import json
from collections.abc import Hashable

from npcforge_core.ndf.diagnostics import Report
from npcforge_core.ndf.intents import Draft
from npcforge_core.text.tokens import input_key


def without_duplicates(drafts: list[Draft], report: Report) -> list[Draft]:
    """Of two equal inputs that are eligible together, the later keeps it."""
    owners: dict[Hashable, Draft] = {}

    def claims(draft: Draft, key: Hashable, shown: str) -> bool:
        key = key, draft.intent.parent, json.dumps(draft.intent.when, sort_keys=True) if draft.intent.when else ""
        if (owner := owners.get(key)) is None:
            owners[key] = draft
        elif owner is not draft and owner.intent.overlay == draft.intent.overlay:
            problem = f'"{shown}" is also an input of "{owner.intent.id}" ({owner.place}), which loads later and wins.'
            report.warn(draft.place, problem, "Remove one.")
        return owner is None

    kept = []
    for draft in reversed(drafts):
        intent = draft.intent
        slots = repr([intent.requires_one_of, *((slot.types, slot.values) for slot in intent.slots.values())])
        examples = [example for example in intent.examples if claims(draft, input_key(example), example)]
        patterns = [pattern for pattern in intent.patterns if claims(draft, (pattern, slots), pattern)]
        kept.append(draft._replace(intent=intent._replace(examples=examples, patterns=patterns)))
    return kept[::-1]
