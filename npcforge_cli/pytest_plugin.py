"""Collects NPCs' tests for pytest.

Every pytest run on the machine loads this module, so it imports nothing of NPC-Forge until it meets an NPC's files.
"""

import re
from pathlib import Path

import pytest

_INTENT_FILE = re.compile(r"((dataset|templates)(_.*)?|personality)\.jsonl?")
_SNIFFED_BYTES = 1 << 16
_MOST_SNIFFED = 8


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    name = file_path.name
    if name.startswith("test_") and name.endswith(".json") and file_path.parent.name == "tests":
        folder = file_path.parent.parent
        if _is_a_conversation_file(file_path, folder):
            from npcforge_cli.checks.pytest_items import ConversationFile

            return ConversationFile.from_parent(parent, path=file_path, folder=folder)
    elif (anchored := _folder_anchored_by(file_path)) and _is_an_npc(anchored):
        from npcforge_cli.checks.pytest_items import DatasetFile

        return DatasetFile.from_parent(parent, path=file_path, folder=anchored)
    return None


def _is_a_conversation_file(file: Path, folder: Path) -> bool:
    """A faulty file of an NPC counts, and so does a sound file of a faulty NPC. Data for Python tests does not."""
    if not _holds(file, rb'"(conversations|turns|say)"\s*:'):
        return False
    is_plainly_one = _holds(file, b'"conversations"', b'"turns"', b'"say"')
    return _is_an_npc(folder) or (is_plainly_one and (folder / "dataset").is_dir())


def _folder_anchored_by(file: Path) -> Path | None:
    """The checks of a dataset hang on one file: config.json, or without it the first file of intents."""
    if file.name == "config.json":
        return file.parent
    if _INTENT_FILE.fullmatch(file.name):
        folder = next((each.parent for each in file.parents if each.name == "dataset"), None)
        if folder and not (folder / "config.json").exists() and _intent_files(folder)[:1] == [file]:
            return folder
    return None


def _is_an_npc(folder: Path) -> bool:
    """Many a stranger's project has a config.json and a dataset/, so their contents have to look like NDF."""
    if not (folder / "dataset").is_dir():
        return False
    if _holds(folder / "config.json", rb'"(ndf|npc_name|sentence_threshold|synonym_contribution)"\s*:'):
        return True
    asks = rb'"(input|patterns)"\s*:\s*\[\s*"|"structure"\s*:\s*\[\s*\[|"permission"\s*:\s*"(ask|yolo)"'
    answers = rb'"(output|message|tools)"\s*:\s*["\[]'
    return any(_holds(file, asks, answers) for file in _intent_files(folder)[:_MOST_SNIFFED])


def _intent_files(folder: Path) -> list[Path]:
    """Deeper folders are searched only if need be, since a stranger's may hold a million files."""
    dataset = folder / "dataset"
    for pattern in ("*.json*", "*/*.json*"):
        if files := sorted(file for file in dataset.glob(pattern) if _INTENT_FILE.fullmatch(file.name)):
            return files
    return []


def _holds(file: Path, *regexes: bytes) -> bool:
    if not file.is_file():
        return False
    try:
        with file.open("rb") as opened:
            start = opened.read(_SNIFFED_BYTES).replace(b"\0", b"")  # which makes UTF-16 readable
    except OSError:
        return False
    return all(re.search(regex, start) for regex in regexes)
