"""Working out an intent's slots from its declarations and its patterns."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from npcforge_core.errors import did_you_mean
from npcforge_core.ndf.calls import strings_in
from npcforge_core.ndf.definitions import as_list, as_value_map
from npcforge_core.ndf.diagnostics import Place, Report
from npcforge_core.ndf.model import Definitions, Slot
from npcforge_core.ndf.pattern_checks import PatternChecker
from npcforge_core.text.formats import SEPARATOR
from npcforge_core.text.markup import TAG, MarkupError, Tag, parse_markup, tag_name
from npcforge_core.text.patterns import Gap, parse_pattern, walk
from npcforge_core.text.slot_types import BUILT_IN


class SlotReader:
    def __init__(self, definitions: Definitions, patterns: PatternChecker, report: Report) -> None:
        self._definitions = definitions
        self._patterns = patterns
        self._report = report

    def read(self, fields: Mapping[str, Any], patterns: Sequence[str], place: Place) -> dict[str, Slot]:
        """Return the slots in the order in which the patterns name them."""
        declared, gaps = dict(self._declared(fields.get("slots", {}), place.at("slots"))), self._gaps(patterns)
        if not declared and not gaps:
            return {}
        needed = _in_every_path(fields["structure"]) if fields.get("structure") else _used_without_condition(fields)
        slots = {}
        for name in dict.fromkeys([*(gap.slot for gap in gaps), *declared]):
            gap_types = [gap.type for gap in gaps if gap.slot == name]
            own = declared.get(name, {})
            # A slot that says what type it is owes nothing to its namesake in slots.json.
            is_typed = "type" in own or (all(gap_types) and name not in declared)
            declaration = own if is_typed else self._shared(name) | own
            at = place.at("slots" if name in declared else "patterns")
            if own and isinstance(fields["slots"], dict):
                at = at.at(name)
            slots[name] = self._slot(name, declaration, gap_types, name in needed, at)
        return slots

    def named(self, names: Sequence[str], slots: Mapping[str, Slot], place: Place) -> list[str]:
        """Each of `names` is one of `slots`, or a group of them."""
        found: list[str] = []
        for name in names:
            members = [name] if name in slots else [member for member, _ in self._declared([name], place)]
            if stranger := next((member for member in members if member not in slots), None):
                self._report.error(place, f'This intent has no slot "{stranger}".', 'Add it to "slots".')
            found += members
        return found

    def _declared(self, slots: Any, place: Place, within: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
        shared = self._definitions.slots
        for item in slots if isinstance(slots, list) else [slots]:
            if not isinstance(item, str):
                yield from ((tag_name(name), _as_declaration(slot)) for name, slot in item.items())
            elif item not in shared:
                mend = f"{did_you_mean(item, shared)}Add it there, or declare it here in an object."
                self._report.error(place, f'slots.json has no slot "{item}".', mend)
            elif not isinstance(shared[item], list):
                yield item, {}
            elif item not in within:
                yield from self._declared(shared[item], place, (*within, item))

    def _shared(self, name: str) -> dict[str, Any]:
        slot = self._definitions.slots.get(name, {})
        return {} if isinstance(slot, list) else dict(_as_declaration(slot))

    def _gaps(self, patterns: Sequence[str]) -> list[Gap]:
        nodes = (node for each in patterns for node in walk(parse_pattern(each), self._definitions.rules))
        return [node for node in nodes if isinstance(node, Gap)]

    def _slot(self, name: str, declaration: Mapping[str, Any], gap_types: list[str], is_used: bool, at: Place) -> Slot:
        phrases = [each for each in as_list(declaration.get("phrases", ())) if self._patterns.check(each, at)]
        own_gaps = self._gaps(phrases)
        if stranger := next((gap.slot for gap in own_gaps if gap.slot != name), None):
            problem = f'A phrase of the slot "{name}" has the slot "{stranger}" in it.'
            self._report.error(at, problem, f"Write {{{name}}}, or move the phrase to the other slot.")
        named = list(dict.fromkeys(filter(None, [declaration.get("type"), *gap_types, *(g.type for g in own_gaps)])))
        is_a_flag = "phrases" in declaration and not own_gaps and not gap_types
        # A slot with no type of its own takes the type that it is named after.
        types = named or ([] if declaration.get("values") or is_a_flag else [name])
        known_types = {*BUILT_IN, *self._definitions.types}
        for unknown in (kind for kind in types if kind not in known_types):
            problem = f'There is no type "{unknown}".' if named else f'The slot "{name}" has no type.'
            mend = f'{did_you_mean(unknown, known_types)}Give it a built-in type, such as "text", or one in types.json.'
            self._report.error(at, problem, mend)

        default = str(declaration["default"]) if "default" in declaration else None
        values = self._values(declaration.get("values", ()), at)
        maps = [values, *(each for kind in types if isinstance(each := self._definitions.types.get(kind), dict))]
        return Slot(
            types=[kind for kind in types if kind in known_types],
            values=values,
            default=default,
            ask=declaration.get("ask", ""),
            required=default is None and (bool(declaration.get("ask")) or is_used),
            phrases=phrases,
            many=declaration.get("many", False) or any(SEPARATOR in value for each in maps for value in each.values()),
        )

    def _values(self, values: Any, at: Place) -> dict[str, str]:
        if not isinstance(values, str):
            return as_value_map(values)
        if not isinstance(listed := self._definitions.types.get(values), dict):
            mend = "Add it there, or write the values here as a list."
            self._report.error(at, f'types.json has no list or map "{values}".', mend)
            return {}
        return listed


def _as_declaration(slot: str | Mapping[str, Any]) -> Mapping[str, Any]:
    return {"type": slot} if isinstance(slot, str) else slot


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
