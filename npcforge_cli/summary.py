"""An NPC in figures. They are counted from its files, because compiling a large NPC takes many seconds."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from npcforge_core.index.cache import cached_store, fingerprint
from npcforge_core.index.store import pack_store
from npcforge_core.ndf.diagnostics import Report
from npcforge_core.ndf.folders import Folder
from npcforge_core.registry import Location

_CHECKED_BYTES = 100_000
"""Up to this size every error is looked for. Past it, only those of the config and of syntax."""
_WORD, _SLOT_OR_RULE = re.compile(r"[^\W\d_]+"), re.compile(r"\{[^{}]*\}|<[^<>]*>")


def summarise(location: Location) -> dict[str, Any]:
    """The overlay counts, and knowledge packs do not. Raises DatasetError if the files have errors."""
    sources = location.sources()
    files = [file for folder in sources for file in folder.files()]
    statuses = [file.stat() for file in files if file.exists()]
    size, key = sum(status.st_size for status in statuses), fingerprint([*files, Path(__file__)])

    def build() -> bytes:
        return pack_store({"fingerprint": key, "counts": _count(sources, checks_all=size <= _CHECKED_BYTES)}, {})

    counts: dict[str, Any] = cached_store(f"{location.name}.summary", location.folder, key, build).header["counts"]
    changed = datetime.fromtimestamp(max(status.st_mtime for status in statuses or [location.folder.stat()]))
    return counts | {"size": size, "modified": changed.astimezone().isoformat(timespec="seconds")}


def _count(sources: Sequence[Folder], *, checks_all: bool) -> dict[str, Any]:
    from npcforge_core.ndf.config import read_config
    from npcforge_core.ndf.documents import read_document, read_entries
    from npcforge_core.ndf.reader import read_npc

    report, words, intents, templates = Report(wants_warnings=False), set[str](), 0, 0
    if checks_all:
        read_npc(sources, report)
    config = read_config([folder.config for folder in sources if folder.config], report)
    for folder in sources:
        entries = (entry.value for file in folder.intents for entry in read_entries(file, report))
        for intent in (each for entry in entries for each in _with_follow_ups(entry)):
            is_template = bool(intent.get("patterns") or intent.get("structure"))
            intents += is_template or bool(intent.get("input"))
            templates += is_template
            words.update(_words(intent.get("input")), _words(intent.get("patterns")))
        for kind, file in folder.definitions.items():
            document = read_document(file, report)
            if document and isinstance(document.value, dict) and kind in ("vocabulary", "synonyms", "rules"):
                words.update(*(_words(texts) for name, texts in document.value.items() if name != "$schema"))
    report.raise_errors()
    return {"creator": config.creator, "intents": intents, "templates": templates, "vocabulary": len(words)}


def _with_follow_ups(entry: Any) -> Iterator[dict[str, Any]]:
    pending = [entry]
    while pending:
        if isinstance(intent := pending.pop(), dict):
            yield intent
            pending += intent["context"] if isinstance(intent.get("context"), list) else []


def _words(texts: Any) -> list[str]:
    text = " ".join(each for each in (texts if isinstance(texts, list) else [texts]) if isinstance(each, str))
    return _WORD.findall(_SLOT_OR_RULE.sub(" ", text).lower())
