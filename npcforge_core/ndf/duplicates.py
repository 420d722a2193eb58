"""Settling which intent owns an example or a pattern that several have."""

import json
from collections.abc import Hashable

from npcforge_core.ndf.diagnostics import Report
from npcforge_core.ndf.intents import Draft
from npcforge_core.ndf.model import Intent
from npcforge_core.text.tokens import input_key


def eligibility(intent: Intent) -> Hashable:
    """Equal for two intents that can answer at just the same moments."""
    return intent.parent, json.dumps(intent.when, sort_keys=True) if intent.when else ""


def without_duplicates(drafts: list[Draft], report: Report) -> list[Draft]:
    """Of two equal inputs that are eligible together, one that was added keeps it, or else the later."""
    owners: dict[Hashable, Draft] = {}
    adders: dict[Hashable, Draft] = {
        (input_key(text), eligibility(draft.intent)): draft for draft in drafts for text in draft.added
    }

    def claims(draft: Draft, key: Hashable, shown: str) -> bool:
        key = key, eligibility(draft.intent)
        owner = owners.get(key) or adders.get(key, draft)
        if owner is draft:
            is_first, owners[key] = key not in owners, draft
            return is_first
        both = f'"{shown}" of "{draft.intent.id}" is also an input of "{owner.intent.id}"'
        if key in adders:
            place = next(at for text, at in owner.added.items() if (input_key(text), eligibility(owner.intent)) == key)
            report.warn(place, f"{both}, which wins because it is added here.", "Remove one.")
        elif owner.intent.overlay == draft.intent.overlay:
            report.warn(draft.place, f"{both} ({owner.place}), which loads later and wins.", "Remove one.")
        return False

    kept = []
    for draft in reversed(drafts):
        intent = draft.intent
        slots = repr([intent.requires_one_of, *((slot.types, slot.values) for slot in intent.slots.values())])
        examples = [example for example in intent.examples if claims(draft, input_key(example), example)]
        patterns = [pattern for pattern in intent.patterns if claims(draft, (pattern, slots), pattern)]
        kept.append(draft._replace(intent=intent._replace(examples=examples, patterns=patterns)))
    return kept[::-1]
