"""Working out an intent's slots from its declarations and its patterns."""

from collections.abc import Mapping, Sequence
from typing import Any

from npcforge_core.errors import did_you_mean
from npcforge_core.ndf.calls import strings_in
from npcforge_core.ndf.definitions import as_value_map
from npcforge_core.ndf.diagnostics import Place, Report
from npcforge_core.ndf.model import Definitions, Slot
from npcforge_core.text.markup import TAG, MarkupError, Tag, parse_markup, tag_name
from npcforge_core.text.patterns import Gap, parse_pattern, walk
from npcforge_core.text.slot_types import BUILT_IN


def read_slots(
    fields: Mapping[str, Any], patterns: Sequence[str], place: Place, definitions: Definitions, report: Report
) -> dict[str, Slot]:
    """Return the slots in the order in which the patterns name them."""
    declared = {
        tag_name(name): {"type": slot} if isinstance(slot, str) else slot
        for name, slot in fields.get("slots", {}).items()
    }
    gaps = [node for each in patterns for node in walk(parse_pattern(each), definitions.rules) if isinstance(node, Gap)]
    if not declared and not gaps:
        return {}

    needed = _in_every_path(fields["structure"]) if fields.get("structure") else _used_without_condition(fields)
    known_types = {*BUILT_IN, *definitions.types}
    slots = {}
    for name in dict.fromkeys([*(gap.slot for gap in gaps), *declared]):
        declaration = declared.get(name, {})
        named = [declaration.get("type"), *(gap.type for gap in gaps if gap.slot == name)]
        # A slot with no type of its own takes the type that it is named after.
        types = list(dict.fromkeys(filter(None, named))) or ([] if declaration.get("values") else [name])
        for unknown in (kind for kind in types if kind not in known_types):
            problem = f'There is no type "{unknown}".' if any(named) else f'The slot "{name}" has no type.'
            mend = f'{did_you_mean(unknown, known_types)}Give it a built-in type, such as "text", or one in types.json.'
            report.error(place.at("slots", name) if declaration else place.at("patterns"), problem, mend)
        default = str(declaration["default"]) if "default" in declaration else None
        slots[name] = Slot(
            types=[kind for kind in types if kind in known_types],
            values=as_value_map(declaration.get("values", ())),
            default=default,
            ask=declaration.get("ask", ""),
            required=default is None and ("ask" in declaration or name in needed),
        )
    return slots


def _in_every_path(structure: Sequence[Sequence[Mapping[str, Any]]]) -> set[str]:
    """In NDF 0.0 a slot that some path can leave out is simply empty."""
    paths = [
        {tag_name(tag) for node in path if node.get("required", True) for tag in strings_in(node["tag"])}
        for path in structure
    ]
    return set.intersection(*paths)


def _used_without_condition(fields: Mapping[str, Any]) -> set[str]:
    names = set()
    for text in strings_in([fields.get(key) for key in ("tools", "output", "message", "set")]):
        try:
            names |= {node.name for node in parse_markup(text) if isinstance(node, Tag)}
        except MarkupError:  # reported with the intent's other texts
            names |= set(TAG.findall(text))
    return names
