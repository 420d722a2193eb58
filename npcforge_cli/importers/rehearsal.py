"""Trying the new NPC as `npc-forge test` will, and taking out what does not work."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from npcforge_cli.checks.patterns import check_patterns
from npcforge_cli.checks.subject import Subject
from npcforge_cli.importers.examples import settle_examples, without_pattern
from npcforge_cli.importers.model import Example, NewIntent, NewNpc, Remarks, quoted
from npcforge_cli.importers.writing import every_intent, write_npc
from npcforge_core.paths import cache_folder
from npcforge_core.registry import Location

_ABANDONED_SECONDS = 24 * 3600


def write_rehearsed(npc: NewNpc, name: str, folder: Path, remarks: Remarks, progress: Callable[[str], None]) -> None:
    """Each round takes something out, so the rounds end."""
    # Under a name of its own, the draft takes no overlay, and its cache can be told from the others.
    alias = f"import-{os.urandom(8).hex()}"
    while npc.intents:
        write_npc(npc, name, folder)
        try:
            subject = Subject(Location(alias, folder), lambda step: progress(step.replace(alias, name)))
            if _patterns_work(npc, subject, remarks) and _examples_work(npc, subject, remarks):
                return
        finally:
            _remove_caches(alias)
        npc.intents = settle_examples(npc.intents, remarks)


def _remove_caches(alias: str) -> None:
    """Those of imports that were killed go too."""
    with suppress(OSError):
        for file in cache_folder().glob(f"import-{'[0-9a-f]' * 16}[.-]*"):
            if file.name.startswith(alias) or time.time() - file.stat().st_ctime > _ABANDONED_SECONDS:
                file.unlink()


def _patterns_work(npc: NewNpc, subject: Subject, remarks: Remarks) -> bool:
    intents = {intent.id: intent for intent in every_intent(npc.intents)}
    if not any(intent.slots for intent in intents.values()):
        return True
    failures = check_patterns(subject).failures
    for failure in failures:
        own, *rivals = failure.intents
        [pattern] = [each for each, place in subject.drafts[own].pattern_places.items() if place == failure.place]
        why = f"also fits {quoted(rivals[0])}" if rivals else "matches nothing"
        intents[own].examples = [
            without_pattern(each, why, remarks) if each.pattern == pattern else each for each in intents[own].examples
        ]
    return not failures


def _examples_work(npc: NewNpc, subject: Subject, remarks: Remarks) -> bool:
    work = True
    for number, intent in enumerate(every_intent(npc.intents)):
        subject.progress(f"Trying the examples: {number:,} of {len(subject.dataset):,} intents")
        kept = [example for example in intent.examples if _reaches(example, intent, subject, remarks)]
        work &= len(kept) == len(intent.examples)
        intent.examples = kept
    return work


def _reaches(example: Example, intent: NewIntent, subject: Subject, remarks: Remarks) -> bool:
    reply = subject.ask(subject.dataset[intent.id], example.text)
    assert reply, "an imported intent has no conditions"
    if reply.intent != intent.id:
        why = reply.response if reply.reason == "limit" else "It does not reach its own intent. Reword it."
        remarks.leave_out(example.spot, f"The example {quoted(example.text)}. {why}")
        return False
    for slot in (slot for slot in example.slots if slot not in reply.slots):
        problem = f"The {quoted(slot)} in {quoted(example.text)}, which is not picked up."
        remarks.leave_out(example.spot, f"{problem} A value has to be whole words.")
    return True
