"""Responses as NDF text, in which `{slot}` is the intent's own value or one that an earlier turn left."""

import re
from collections.abc import Collection, Sequence

from npcforge_cli.importers.model import Remarks, Spot, literal, quoted
from npcforge_cli.importers.rasa.domain import Domain
from npcforge_cli.importers.rasa.entities import tag_for

_PLACEHOLDER = re.compile(r"\{\{(?P<escaped>[^{}\n]*)\}\}|\{(?P<slot>[\w.-]+)\}")


def variable_for(slot: str) -> str:
    """Inside an intent that has the slot, a variable of the same name could not be read."""
    return f"last_{slot}"


class Replies:
    def __init__(self, domain: Domain, filled: Collection[str], remarks: Remarks) -> None:
        self.remembered: set[str] = set()
        """The slots that some reply takes from an earlier turn."""
        self._domain = domain
        self._filled = filled
        self._remarks = remarks
        self._used: set[str] = set()
        self._shown: set[str] = set()

    def of(self, names: Sequence[str], own_slots: Collection[str], spot: Spot) -> list[str]:
        """Several responses in a row make one reply, in as many variations as it takes to use all of theirs."""
        parts = []
        for name in names:
            if not (response := self._domain.responses.get(name)):
                self._remarks.leave_out(spot, f"The response {quoted(name)}, which no file defines.")
            elif response.texts:
                parts.append([self._text(text, own_slots, response.spot) for text in response.texts])
            self._used.add(name)
        variations = range(max(map(len, parts), default=0))
        return list(dict.fromkeys("\n".join(part[number % len(part)] for part in parts) for number in variations))

    def _text(self, text: str, own_slots: Collection[str], spot: Spot) -> str:
        def replace(found: re.Match[str]) -> str:
            if not (name := found["slot"]):
                return f"{{{found['escaped']}}}"
            self._shown.add(name)
            initial = literal(self._domain.slots[name].initial) if name in self._domain.slots else ""
            if (slot := tag_for(name)) in own_slots:
                return f"<||{slot}||>"
            if slot in self._filled:
                self.remembered.add(slot)
                tag = f"<||{variable_for(slot)}||>"
                return f"<||if {variable_for(slot)}||>{tag}<||else||>{initial}<||/if||>" if initial else tag
            if not initial:
                self._remarks.leave_out(spot, f"The value of {found[0]}, which no entity fills. It is said as written.")
            return initial or found[0]

        return _PLACEHOLDER.sub(replace, literal(text))

    def leave_out_unused(self) -> None:
        for name, response in self._domain.responses.items():
            if name not in self._used:
                self._remarks.leave_out(response.spot, f"The response {quoted(name)}: nothing that is carried says it.")
        for name, slot in self._domain.slots.items():
            if tag_for(name) not in self._filled and not (slot.initial and name in self._shown):
                self._remarks.leave_out(slot.spot, f"The slot {quoted(name)}: no entity in an example fills it.")
