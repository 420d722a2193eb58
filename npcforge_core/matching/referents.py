"""Which value from an earlier turn a pronoun stands for."""

import re

from npcforge_core.matching.request import Referent, Request
from npcforge_core.ndf.model import Intent
from npcforge_core.text.quotes import quote_value
from npcforge_core.text.slot_types import BUILT_IN, SlotType
from npcforge_core.text.utterance import Utterance

_KINDS_OF_PATH = {"file": "file", "filename": "file", "directory": "directory"}
_WILDCARD = re.compile(r"[*?[]")
_NARROWER = {("integer", "number"), ("ip", "host"), ("ip_address", "host")}


class Referents:
    """A request asks this of dozens of slots with a few types between them, so each value is read once."""

    def __init__(self, request: Request) -> None:
        self._dataset, self._referents = request.dataset, request.situation.referents
        self._language, self._budget = request.utterance.language, request.utterance.budget
        self._forms: dict[str, list[Utterance]] = {}
        self._typed: dict[tuple[str, SlotType], bool] = {}

    def meaning(self, pronoun: str, intent: Intent, slot: str, kind: SlotType) -> str | None:
        # A value is remembered under the slot's usual type, whichever of its types found it.
        usual_name, usual = intent.slots[slot].usual_type, self._dataset.slot_type(intent.id, slot)
        allowed = self._language.pronouns[pronoun]
        possible = (each for each in self._referents if not allowed or each.type in allowed)
        meant = next((each for each in possible if self._fits(each, slot, usual_name, usual)), None)
        if meant is None or (usual_name == "glob" and meant.type != "glob" and _WILDCARD.search(meant.value)):
            return None  # the "[" in a file's name would become a wildcard
        is_plural = self._language.is_clause_word("plurals", pronoun)
        if is_plural and intent.risk != "read" and meant.family == "path" and not is_a_set_of_files(meant):
            return None  # "them" is not the last of several files, nor the folder that was searched
        # "it" is no `{file:archive}` if it stands for notes.txt.
        return meant.value if kind is usual or self._is_of_type(meant.value, kind) else None

    def _fits(self, referent: Referent, slot: str, type_name: str, kind: SlotType) -> bool:
        if referent.family != kind.family:  # an author's own type knows its values when it sees them
            return kind.family not in BUILT_IN and self._is_of_type(referent.value, kind)
        if kind.family == "word":  # a user and a package are both just words
            return referent.slot == slot
        if kind.family == "path":
            kinds = {_KINDS_OF_PATH.get(name) for name in (referent.type, type_name)} - {None}
            return len(kinds) < 2 and (type_name == "glob" or not _is_a_pattern(referent))
        return referent.type == type_name or (referent.type, type_name) in _NARROWER

    def _is_of_type(self, value: str, kind: SlotType) -> bool:
        """A path may have been made absolute since it was named, so its last part counts too."""
        if (value, kind) not in self._typed:
            if value not in self._forms:
                forms = dict.fromkeys([value, value.rpartition("/")[2] or value])
                self._forms[value] = [Utterance(quote_value(each), self._language, self._budget) for each in forms]
            self._typed[value, kind] = any(any(kind.find(form, 0)) for form in self._forms[value])
        return self._typed[value, kind]


def is_a_set_of_files(referent: Referent) -> bool:
    """A wildcard, or a value of an author's type that stands for one, as "python" may for `*.py`."""
    return referent.value.startswith("*.") or (referent.family == "path" and "*" in referent.value)


def _is_a_pattern(referent: Referent) -> bool:
    return referent.type == "glob" and bool(_WILDCARD.search(referent.value))
