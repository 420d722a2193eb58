"""From a slot's declaration to the type that finds its values."""

from collections.abc import Mapping
from typing import Any

from npcforge_core.ndf.model import Slot
from npcforge_core.text.slot_types import SlotType, listed_type, named_type


def slot_type(name: str, slot: Slot, authored: Mapping[str, Any], type_name: str = "") -> SlotType:
    """`type_name` picks one of the slot's types; the first is the usual one."""
    type_name = type_name or next(iter(slot.types), "")
    named = named_type(type_name, authored) if type_name else None
    return named if named and not slot.values else listed_type(name, slot.values, named)


def is_inert(slot: Slot, authored: Mapping[str, Any]) -> bool:
    """Whether the slot's types rule out that a value is code. Listed values are the author's own."""
    return all(named_type(name, authored).inert for name in slot.types)
