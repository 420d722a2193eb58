"""The intents, words and tables of an NPC. Where order matters, a mapping is a list of pairs."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from npcforge_core.index.dataset import Dataset
from npcforge_core.index.tables import Lookup, Strings
from npcforge_core.ndf import calls
from npcforge_core.ndf.model import Intent, Slot, effect_of
from npcforge_core.npc import Npc
from npcforge_core.plugins import KINDS
from npcforge_core.portable.programs import Programs
from npcforge_core.portable.vectors import vectors_of
from npcforge_core.text.splitting import split_requests, split_sentences

VERSION = 1
_SETTINGS = ("name", "creator", "creation_date", "lang", "threshold", "sure_threshold", "synonym_contribution")


def form_of(npc: Npc) -> dict[str, Any]:
    dataset, *packs = npc._mind.layers
    store, definitions, intents = dataset.store, dataset.definitions, list(dataset.values())
    programs = Programs(definitions.rules)
    patterns, phrases = _strings(dataset, "patterns"), _strings(dataset, "phrases")
    phrase_numbers, effects, order = _numbered(phrases), _numbered(map(effect_of, intents)), _numbered(sorted(dataset))
    type_names = {name for intent in intents for slot in intent.slots.values() for name in slot.types}
    form = {
        "version": VERSION,
        "needs": {"parts": list(_parts(npc)), "tools": list(_tools(dataset)), "packs": bool(packs)},
        "config": {key: getattr(npc.config, key) for key in (*_SETTINGS, "suggestions")},
        "language": {**definitions.language, "changes": sorted(dataset.language.changes)},
        "entries": dataset.entries,
        "intents": [
            _intent(dataset, each, phrase_numbers) | {"effect": effects[effect_of(each)], "order": order[each.id]}
            for each in intents
        ],
        "tags": definitions.tags,
        "prose_tags": sorted(definitions.prose_tags),
        "markup": programs.markup(_texts(dataset)),
        "types": {name: programs.slot_type(name, own) for name, own in definitions.types.items() if name in type_names},
        "patterns": _pattern_table(dataset, "patterns", patterns, programs),
        "pattern_owners": store["patterns.owners"].tolist(),
        "phrases": _pattern_table(dataset, "phrases", phrases, programs),
        "rules": programs.rules,
        "characters": programs.characters,
        "spoken": sorted(dataset.spoken),
        "word_stems": store["words.stems"].tolist(),
        "authored": dataset.authored.tolist(),
        "conditions": dataset.conditions,
        "condition_of": store["conditions"].tolist(),
        **{name: _strings(dataset, name) for name in ("words", "stems", "openers")},
        **{name: _lookup(dataset, name) for name in ("synonyms", "speakers", "exact", "follow_ups", "contrasts")},
        "vectors": vectors_of(dataset),
    }
    plain: dict[str, Any] = json.loads(json.dumps(form))  # a copy, which shares nothing with the NPC
    return plain


def _parts(npc: Npc) -> Iterator[dict[str, Any]]:
    for key, parts in npc._parts.items():
        for part in parts if key != "tools" else ():
            is_built_in = type(part).__module__.startswith("npcforge_core.")
            yield {"key": key, "noun": KINDS[key].noun, "name": part.name, "built_in": is_built_in}


def _tools(dataset: Dataset) -> Iterator[dict[str, Any]]:
    for intent in dataset.values():
        for tool in intent.tools or ():
            name = calls.name_of(tool)
            command = calls.command_of(name, calls.arguments_of(tool), dataset.config.tools)
            yield {"intent": intent.id, "name": name, "is_shell": name == calls.TERMINAL or command is not None}


def _intent(dataset: Dataset, intent: Intent, phrases: Mapping[str, int]) -> dict[str, Any]:
    fields = {name: value for name, value in intent._asdict().items() if name not in ("examples", "patterns")}
    return fields | {
        "slots": [[name, _slot(slot, phrases)] for name, slot in intent.slots.items()],
        "assignments": list(intent.assignments.items()),
        "tools": None if intent.tools is None else [_tool(tool) for tool in intent.tools],
        "is_a_workflow": calls.is_a_workflow(intent),
        "acts": intent.acts,
        "wording": dataset.wording(intent.id).to_json(),
        # Of its inputs, a turn needs only their keys, and into how many pieces they split.
        "pieces": {
            name: sorted({len(split(example)) for example in intent.examples})
            for name, split in (("requests", split_requests), ("sentences", split_sentences))
        },
    }


def _slot(slot: Slot, phrases: Mapping[str, int]) -> dict[str, Any]:
    return slot._asdict() | {"values": list(slot.values.items()), "phrases": [phrases[each] for each in slot.phrases]}


def _tool(tool: Mapping[str, Any]) -> dict[str, Any]:
    """As JSON text, a tool keeps the order of its keys and the spelling of its numbers in any language."""
    arguments, on_failure = calls.arguments_of(tool), tool.get(calls.ON_FAILURE, [])
    return {
        "name": calls.name_of(tool),
        "authored": json.dumps(tool),
        "arguments": None if arguments is None else json.dumps(arguments),
        "result": tool.get(calls.RESULT_NAME, ""),
        "on_failure": [on_failure] if isinstance(on_failure, str) else on_failure,
    }


def _texts(dataset: Dataset) -> Iterator[str]:
    yield from calls.strings_in(dataset.definitions.tags)
    for intent in dataset.values():
        asks = [slot.ask for slot in intent.slots.values()]
        arguments = [calls.arguments_of(tool) for tool in intent.tools or ()]
        own = intent.replies, intent.thinking, intent.description, intent.assignments, intent.tools, arguments, asks
        yield from (text.removeprefix(calls.BARE) for text in calls.strings_in(own))


def _pattern_table(dataset: Dataset, name: str, sources: Sequence[str], programs: Programs) -> dict[str, Any]:
    order = _numbered(sorted(sources))
    return {
        "nodes": [programs.pattern(source) for source in sources],
        "order": [order[source] for source in sources],
        "flags": dataset.store[f"{name}.flags"].tolist(),
        "groups": _lookup(dataset, f"{name}.groups"),
    }


def _numbered(texts: Iterable[str]) -> dict[str, int]:
    return {text: number for number, text in enumerate(dict.fromkeys(texts))}


def _strings(dataset: Dataset, name: str) -> list[str]:
    strings = Strings(dataset.store, name)
    return [strings[number] for number in range(len(strings))]


def _lookup(dataset: Dataset, name: str) -> dict[str, list[int]]:
    lookup = Lookup(dataset.store, name)
    return {key: list(lookup[key]) for key in sorted(_strings(dataset, f"{name}.keys"))}
