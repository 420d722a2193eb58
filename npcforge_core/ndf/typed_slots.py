"""From a slot's declaration to the type that finds its values."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from npcforge_core.ndf.model import Slot
from npcforge_core.text.language import Language
from npcforge_core.text.slot_types import SlotType, listed_type, named_type


class SlotTypes:
    def __init__(self, authored: Mapping[str, Any], language: Language) -> None:
        self._language = language
        self._listed: dict[tuple[object, ...], SlotType] = {}
        self._named = cache(lambda name: named_type(name, authored, language))

    def of(self, name: str, slot: Slot, type_name: str = "") -> SlotType:
        """`type_name` picks one of the slot's types in place of its usual one."""
        type_name = type_name or slot.usual_type
        named = self._named(type_name) if type_name else None
        if named and not slot.values:
            return named
        key = name, type_name, *slot.values.items()  # many intents may share the slot
        if key not in self._listed:
            self._listed[key] = listed_type(name, slot.values, self._language, named)
        return self._listed[key]

    def is_inert(self, slot: Slot) -> bool:
        """Whether the slot's types rule out that a value is code. Listed values are the author's own."""
        return all(self._named(name).inert for name in slot.types)
