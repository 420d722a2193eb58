"""Writing the new NPC as files that a person would want to edit."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from npcforge_cli.editing import ndf_versions
from npcforge_cli.importers.model import NO_ANSWER, TAG_OPENING, NewIntent, NewNpc
from npcforge_cli.staging import schema_line

IMPORTED = "dataset/dataset_imported.json"
_OWN_TAGS = {TAG_OPENING: "<||", NO_ANSWER: "I know what you mean, but I have no answer to that yet."}


def write_npc(npc: NewNpc, name: str, folder: Path) -> None:
    closes = any(intent.follow_ups for intent in npc.intents)
    entries = [_entry(intent, closes) for intent in npc.intents]
    written = json.dumps([entries, npc.tags])
    tags = npc.tags | {tag: [text] for tag, text in _OWN_TAGS.items() if f"<||{tag}||>" in written}
    config = {"$schema": schema_line("config", folder), "ndf": ndf_versions()[-1], "name": name, "lang": npc.lang}
    files = {
        "config.json": _without_empty(config),
        IMPORTED: {"$schema": schema_line("dataset", folder), "intents": entries},
        "dataset/personality.json": tags and [tags],
        "dataset/types.json": npc.types,
    }
    (folder / "dataset").mkdir(exist_ok=True)
    for path, content in files.items():
        if not content:
            (folder / path).unlink(missing_ok=True)
            continue
        text = json.dumps(content, indent=2, ensure_ascii=False)
        # The folder is a draft until it is moved whole. A lone surrogate becomes its JSON escape.
        (folder / path).write_bytes(f"{text}\n".encode(errors="backslashreplace"))


def every_intent(intents: Sequence[NewIntent]) -> Iterator[NewIntent]:
    for intent in intents:
        yield intent
        yield from every_intent(intent.follow_ups)


def _entry(intent: NewIntent, closes: bool) -> dict[str, Any]:
    """With `closes`, an intent ends the follow-ups that are open, so that a late "yes" answers no old question."""
    entry = {
        "id": intent.id,
        "category": intent.category,
        "input": [example.text for example in intent.examples],
        "patterns": list(dict.fromkeys(example.pattern for example in intent.examples if example.pattern)),
        "slots": intent.slots,
        "set": intent.assignments,
        "output": intent.replies if intent.replies[1:] else intent.replies[0],
    }
    return _without_empty(entry) | ({"context": [_entry(each, closes) for each in intent.follow_ups]} if closes else {})


def _without_empty(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}
