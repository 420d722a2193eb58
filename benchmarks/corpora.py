"""The public data sets, read from a folder and written out as NPCs. docs/benchmarks.md says where to get them."""

import json
import random
import re
import string
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from npcforge_cli.evaluation import Case

_TLDR_EXAMPLE = re.compile(r"^- (.+?):?\n\n`(.+)`$", re.MULTILINE)


def read_cases(file: Path) -> list[Case]:
    rows = map(json.loads, file.read_text(encoding="utf-8").splitlines())
    return [Case(row["text"], row["intent"]) for row in rows]


def intent_split(data: Path, name: str, *, ten_examples: bool, split: str) -> tuple[list[Case], list[Case]]:
    """Return what to build from and what to measure on. BANKING77 has no validation set, so it is cut from train."""
    folder = data / "intents" / name
    train, few = read_cases(folder / "train.jsonl"), read_cases(folder / "train-10.jsonl")
    if (folder / f"{split}.jsonl").exists():
        measured = read_cases(folder / f"{split}.jsonl")
    else:
        measured = [case for case in train[::5] if case not in few]
        held_out = set(measured)
        train = [case for case in train if case not in held_out]
    return [case for case in (few if ten_examples else train) if case.intent is not None], measured


def as_intents(cases: Iterable[Case]) -> list[dict[str, Any]]:
    inputs: dict[str | None, list[str]] = {}
    for text, intent in cases:
        inputs.setdefault(intent, []).append(text)
    return [{"id": intent, "input": texts, "output": intent} for intent, texts in inputs.items()]


def tldr_intents(data: Path) -> list[dict[str, Any]]:
    """One intent for each example on the common and Linux pages."""
    intents = []
    with zipfile.ZipFile(data / "tldr.zip") as archive:
        for name in sorted(archive.namelist()):
            if name.startswith(("pages/common/", "pages/linux/")) and name.endswith(".md"):
                for number, (description, command) in enumerate(_TLDR_EXAMPLE.findall(archive.read(name).decode())):
                    tool = {"name": "run_in_terminal", "arguments": {"command": command}}
                    text = re.sub(r"[\[\]]", "", description)
                    intents.append({"id": f"{name[6:-3]}/{number}", "input": [text], "tools": [tool]})
    return intents


def write_npc(folder: Path, intents: Sequence[dict[str, Any]], **config: Any) -> Path:
    (folder / "dataset").mkdir(parents=True)
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "dataset" / "dataset_all.jsonl").write_text("".join(json.dumps(intent) + "\n" for intent in intents))
    return folder


def with_typo(text: str, chance: random.Random) -> str:
    """Insert, drop, replace or swap one letter, in one word of four letters or more."""
    words = list(re.finditer(r"[A-Za-z]{4,}", text))
    if not words:
        return text
    word = chance.choice(words)
    at, letter = chance.randrange(word.start(), word.end() - 1), chance.choice(string.ascii_lowercase)
    edits = [letter + text[at : at + 2], text[at + 1], letter + text[at + 1], text[at + 1] + text[at]]
    return text[:at] + chance.choice(edits) + text[at + 2 :]
