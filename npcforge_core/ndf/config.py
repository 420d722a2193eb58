"""config.json in both of its generations, with the user's overlay over it."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from npcforge_core.errors import did_you_mean
from npcforge_core.ndf.diagnostics import Report
from npcforge_core.ndf.documents import Entry, read_document
from npcforge_core.ndf.model import Config
from npcforge_core.ndf.schema import Checker, load_schema

OLDER_NAMES = {"npc_name": "name", "sentence_threshold": "threshold"}


def read_config(files: Iterable[Path], report: Report) -> Config:
    settings: dict[str, Any] = {}
    for file in files:
        if entry := read_document(file, report):
            settings = merged(settings, check_settings(entry, report))
    return Config.from_settings(settings)


def check_settings(entry: Entry, report: Report) -> dict[str, Any]:
    """Return the sound settings of one file, under their current names."""
    settings = Checker("config", report).sound_part(entry)
    known = load_schema("config")["properties"]
    for key in settings:
        if key not in known and (hint := did_you_mean(key, known, cutoff=0.8)):
            report.warn(entry.place.at(key), f'"{key}" is not a setting.', hint.strip())
    for older, current in OLDER_NAMES.items():
        if older in settings:
            value = settings.pop(older)
            # The original engine prefers npc_name to name, but threshold to sentence_threshold.
            settings[current] = value if older == "npc_name" else settings.get(current, value)
    if "suggestions" in settings:
        settings["suggestions"] = int(settings["suggestions"])  # JSON Schema takes 5.0 for an integer
    return {key: value for key, value in settings.items() if key != "$schema"}


def merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Objects merge key by key; anything else, lists too, is replaced."""
    result = dict(base)
    for key, value in over.items():
        both_objects = isinstance(value, dict) and isinstance(result.get(key), dict)
        result[key] = merged(result[key], value) if both_objects else value
    return result
