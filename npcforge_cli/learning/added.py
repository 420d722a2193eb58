"""The phrases that a user has added to an NPC's intents: "adds_to" entries in one file of the overlay."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from npcforge_cli.checks.results import quoted
from npcforge_cli.checks.subject import Subject
from npcforge_cli.editing import EditedFile, ndf_versions
from npcforge_cli.filesystem import locked, plain_os_errors
from npcforge_core import LimitError, NpcForgeError, Reply
from npcforge_core.errors import did_you_mean
from npcforge_core.ndf.calls import strings_in
from npcforge_core.ndf.diagnostics import Report
from npcforge_core.ndf.documents import read_entries
from npcforge_core.ndf.folders import scan_folder
from npcforge_core.registry import Location
from npcforge_core.text.tokens import input_key


def added_file(location: Location) -> Path:
    return location.overlay / "dataset" / "dataset_added.json"


def added_phrases(location: Location) -> dict[str, str]:
    """Each phrase, with the id of the intent that it is added to."""
    entries = (entry.value for entry in read_entries(added_file(location), Report()) if isinstance(entry.value, dict))
    return {phrase: str(entry.get("adds_to", "")) for entry in entries for phrase in strings_in(entry.get("input"))}


def add_phrase(location: Location, phrase: str, intent: str, progress: Callable[[str], None]) -> Reply:
    """Return what the phrase now gets. If that is not an exact match of `intent`, nothing is changed."""
    if not (phrase := phrase.strip()):
        raise NpcForgeError("The phrase is empty. Give the message that should match.")
    before = Subject(location, progress)
    if intent not in before.dataset:
        raise NpcForgeError(f'{location.name} has no intent "{intent}". {_likely_intent(before, intent)}')
    if phrase.isdigit() and len(phrase) <= 2 and not before.dataset[intent].parent:
        raise NpcForgeError(f"Give --add the message itself, in quotes, and not its number {phrase} in the list.")
    _refuse_to_steal(before, phrase, intent)

    file = added_file(location)
    with plain_os_errors():
        file.parent.mkdir(parents=True, exist_ok=True)
        with locked(file.parent):
            _refuse_to_hide_files(location)
            edited = EditedFile(file)
            edited.write(_with_phrase(_additions(edited.value, file), phrase, intent))
            try:
                return _exact_reply(Subject(location, progress), phrase, intent)
            except BaseException:
                edited.restore()
                raise


def _likely_intent(subject: Subject, given: str) -> str:
    """What was given may be a misspelt id, or what the intent is about."""
    with suppress(LimitError):
        if hint := did_you_mean(given, subject.dataset).strip():
            return hint
        for candidate in subject.npc.rank(given, 1):
            if candidate.confidence >= subject.npc.config.threshold:
                return f'Did you mean "{candidate.intent}"?'
    return "`npc-forge chat` shows the id of each that answers."


def _refuse_to_steal(subject: Subject, phrase: str, intent: str) -> None:
    """A phrase that the user added earlier may move. One that an author wrote would fail `npc-forge test`."""
    key, meant = input_key(phrase), subject.dataset[intent]
    if key not in map(input_key, added_phrases(subject.location)):
        for owner in subject.dataset.with_input(meant.parent, key):
            if owner.id != intent and owner.when == meant.when and owner.examples:
                problem = f"{quoted(phrase)} is already an input of {subject.named(owner.id)}."
                raise NpcForgeError(f"{problem} Use other words, or replace that intent in your overlay.")


def _refuse_to_hide_files(location: Location) -> None:
    for file in scan_folder(location.overlay).intents:
        if file.stem == "dataset":
            problem = f"{file} would no longer load beside {added_file(location).name}."
            raise NpcForgeError(f"{problem} Rename it to dataset_mine{file.suffix} first.")


def _additions(document: Any, file: Path) -> dict[str, Any]:
    document = document or {"ndf": ndf_versions()[-1], "intents": []}
    if not isinstance(document, dict) or not isinstance(document.get("intents"), list):
        mend = "Edit it by hand, or rename it to dataset_mine.json, which loads as well."
        raise NpcForgeError(f'{file} has no "intents" list, so it is left as it is. {mend}')
    return document


def _with_phrase(document: dict[str, Any], phrase: str, intent: str) -> dict[str, Any]:
    additions = [entry for entry in document["intents"] if isinstance(entry, dict) and "adds_to" in entry]
    for entry in additions:
        entry["input"] = [each for each in strings_in(entry.get("input")) if input_key(each) != input_key(phrase)]
    if (own := next((entry for entry in additions if str(entry["adds_to"]) == intent), None)) is None:
        document["intents"].append(own := {"adds_to": intent, "input": []})
    own["input"].append(phrase)
    emptied = [entry for entry in additions if not entry["input"] and len(entry) == 2]
    return document | {"intents": [entry for entry in document["intents"] if entry not in emptied]}


def _exact_reply(subject: Subject, phrase: str, intent: str) -> Reply:
    reply = subject.ask(subject.dataset[intent], phrase)
    if reply is None:
        problem = f'The "when" of "{intent}" cannot be met here, so the phrase cannot be tried.'
        raise NpcForgeError(f"{problem} Add it to {added_file(subject.location)} by hand.")
    if reply.intent != intent:
        raise NpcForgeError(f"Nothing was added: even then {quoted(phrase)} {subject.outcome(reply, intent)}.")
    return reply
