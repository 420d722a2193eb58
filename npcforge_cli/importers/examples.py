"""Giving each example and each pattern to one intent, as the engine would, but saying so."""

from collections.abc import Sequence

from npcforge_cli.importers.model import Example, NewIntent, Remarks, quoted
from npcforge_core.text.tokens import input_key


def settle_examples(intents: Sequence[NewIntent], remarks: Remarks) -> list[NewIntent]:
    """The first intent that has an example keeps it. Return the intents that still have one."""
    owners: dict[str, tuple[NewIntent, Example]] = {}
    pattern_owners: dict[str, NewIntent] = {}
    for intent in intents:
        kept = []
        for example in intent.examples:
            owner, first = owners.setdefault(input_key(example.text), (intent, example))
            if owner is not intent:
                where = first.spot.seen_from(example.spot)
                problem = f"{quoted(example.text)} is already an example of {quoted(owner.id)}, in {where}."
                remarks.leave_out(example.spot, f"{problem} Reword one.")
            elif first is example:
                kept.append(_with_own_pattern(example, intent, pattern_owners, remarks))
        if not kept:
            remarks.leave_out(intent.spot, f"The intent {quoted(intent.id)}, which has no example left.")
        intent.examples = kept
        intent.follow_ups = settle_examples(intent.follow_ups, remarks)
    return [intent for intent in intents if intent.examples]


def _with_own_pattern(example: Example, intent: NewIntent, owners: dict[str, NewIntent], remarks: Remarks) -> Example:
    if not example.pattern or (owner := owners.setdefault(example.pattern.casefold(), intent)) is intent:
        return example
    return without_pattern(example, f"also fits {quoted(owner.id)}", remarks)


def without_pattern(example: Example, why: str, remarks: Remarks) -> Example:
    remarks.leave_out(example.spot, f"The pattern {quoted(example.pattern)}, which {why}. The example stays.")
    return Example(example.text, example.spot)
