"""Reading a domain's sections: intents, entities, slots, responses, actions and forms."""

from collections.abc import Mapping
from typing import NamedTuple

from npcforge_cli.importers.model import Remarks, Spot, quoted
from npcforge_cli.importers.rasa.nodes import Node
from npcforge_cli.importers.rasa.stories import RESPONSE_PREFIX

_READ_IN_A_SLOT = {"type", "values", "initial_value", "mappings", "influence_conversation", "auto_fill"}


class Response(NamedTuple):
    texts: list[str]
    spot: Spot


class DomainSlot(NamedTuple):
    spot: Spot
    initial: str
    values: list[str]
    """Those of a categorical slot."""
    entities: list[tuple[str, str]]
    """Each entity that fills it, with its role."""


class Domain:
    def __init__(self, remarks: Remarks) -> None:
        self.intents: dict[str, Spot] = {}
        self.triggers: dict[str, str] = {}
        self.entities: dict[str, Spot] = {}
        self.slots: dict[str, DomainSlot] = {}
        self.responses: dict[str, Response] = {}
        self._remarks = remarks

    def read_intents(self, section: Node) -> None:
        for name, settings in section.named('"intents"'):
            self.intents.setdefault(name, settings.spot)
            for key, setting in settings.fields(f"The intent {quoted(name)}").items():
                if key == "triggers" and (action := setting.text('"triggers"')).startswith(RESPONSE_PREFIX):
                    self.triggers[name] = action
                else:
                    self._remarks.leave_out(setting.spot, f"The {quoted(key)} of {quoted(name)}.")

    def read_entities(self, section: Node) -> None:
        self.entities |= {name: settings.spot for name, settings in section.named('"entities"')}

    def read_actions(self, section: Node) -> None:
        for name, settings in section.named('"actions"'):
            if not name.startswith(RESPONSE_PREFIX):
                self._remarks.leave_out(settings.spot, f"The custom action {quoted(name)}. Write it as a tool.")

    def read_forms(self, section: Node) -> None:
        for name, settings in section.named('"forms"'):
            mend = 'An intent asks for each of its slots that has an "ask".'
            self._remarks.leave_out(settings.spot, f"The form {quoted(name)}. {mend}")

    def read_slots(self, section: Node) -> None:
        for name, slot in section.named('"slots"'):
            fields, nothing = slot.fields(f"The slot {quoted(name)}"), Node(None, slot.spot)
            for key in fields.keys() - _READ_IN_A_SLOT:
                self._remarks.leave_out(fields[key].spot, f"The {quoted(key)} of the slot {quoted(name)}.")
            initial = fields.get("initial_value", nothing)
            if initial.value and not isinstance(initial.value, str):
                self._remarks.leave_out(initial.spot, f"The initial value of {quoted(name)}, which is not text.")
            # Rasa 2 has no mappings: there an entity fills the slot of its name.
            is_by_name = "mappings" not in fields and fields.get("auto_fill", nothing).value not in ("false", "False")
            mapped = [self._mapping(name, each) for each in fields.get("mappings", nothing).items('"mappings"')]
            self.slots[name] = DomainSlot(
                slot.spot,
                initial.value if isinstance(initial.value, str) else "",
                [value.text("A value") for value in fields.get("values", nothing).items('"values"')],
                [(name, "")] if is_by_name else [each for each in mapped if each],
            )

    def _mapping(self, slot: str, mapping: Node) -> tuple[str, str] | None:
        fields = mapping.fields("A mapping")
        kind, entity, role = (fields[key].text(key) if key in fields else "" for key in ("type", "entity", "role"))
        if kind != "from_entity":
            self._remarks.leave_out(mapping.spot, f"The {quoted(kind)} mapping of the slot {quoted(slot)}.")
            return None
        for key in fields.keys() - {"type", "entity", "role"}:
            self._remarks.leave_out(fields[key].spot, f"The {quoted(key)} of a mapping of the slot {quoted(slot)}.")
        return entity, role

    def read_responses(self, section: Node) -> None:
        for name, response in section.fields('"responses"').items():
            variations = response.value if isinstance(response.value, list) else [response]
            texts = [self._variation(name, variation) for variation in variations]
            if name in self.responses:
                problem = f"{quoted(name)} is given again in {response.spot.seen_from(self.responses[name].spot)}."
                self._remarks.leave_out(self.responses[name].spot, problem)
            self.responses[name] = Response(list(filter(None, texts)), response.spot)

    def _variation(self, name: str, variation: Node) -> str:
        if isinstance(variation.value, str):
            return variation.text("A response")
        fields: Mapping[str, Node] = variation.fields(f"A variation of {quoted(name)}")
        if limit := next((key for key in ("condition", "channel") if key in fields), None):
            self._remarks.leave_out(variation.spot, f"A variation of {quoted(name)} that has a {limit}.")
            return ""
        for key in fields.keys() - {"text", "image"}:
            self._remarks.leave_out(fields[key].spot, f"The {quoted(key)} of {quoted(name)}.")
        if "image" in fields:
            self._remarks.note(fields["image"].spot, f"The image of {quoted(name)} is given as its address.")
        lines = (fields[key].text(f"The {key} of {quoted(name)}") for key in ("text", "image") if key in fields)
        return "\n".join(filter(None, lines))
