"""Turning checked JSON objects into intents."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from npcforge_core.errors import did_you_mean
from npcforge_core.ndf.calls import as_tool
from npcforge_core.ndf.definitions import as_list
from npcforge_core.ndf.diagnostics import Place, Report
from npcforge_core.ndf.documents import Entry
from npcforge_core.ndf.key_checks import check_inner_keys
from npcforge_core.ndf.model import Definitions, Intent
from npcforge_core.ndf.pattern_checks import PatternChecker
from npcforge_core.ndf.schema import Checker, load_schema
from npcforge_core.ndf.slots import SlotReader
from npcforge_core.ndf.structure import path_as_pattern
from npcforge_core.text.markup import tag_name

_OF_AN_INTENT = frozenset(["input", "structure", "output", "message", "tools", "context", "patterns"])
_NEWER_KEYS = frozenset(["risk", "when", "set", "slots"])
_OF_AN_ADDITION = ("adds_to", "input", "counter_examples", "source", "license", "$schema")


class Draft(NamedTuple):
    """An intent as its own entry gives it: it may lack its id, and its risk is only what the author declared."""

    intent: Intent
    place: Place
    declares_risk: bool
    follow_ups: list["Draft"]
    pattern_places: Mapping[str, Place]
    added: Mapping[str, Place] = {}
    """Those of its examples that an "adds_to" entry gave it."""

    def place_of(self, example: str) -> Place:
        return self.added.get(example, self.place).at("input")


class Addition(NamedTuple):
    """An entry with "adds_to": more examples for an intent that is written elsewhere."""

    intent: str
    examples: list[str]
    counter_examples: list[str]
    place: Place


class IntentReader:
    def __init__(self, definitions: Definitions, report: Report) -> None:
        self.tags: dict[str, tuple[list[str], Place]] = {}
        """The custom tags met so far. The last of one name wins."""
        self.additions: list[Addition] = []
        self._definitions = definitions
        self._report = report
        self._checker = Checker("intent", report)
        self._patterns = PatternChecker(definitions.rules, report)
        self._slots = SlotReader(definitions, self._patterns, report)
        self._keys = load_schema("intent")["properties"]
        self._misspellings: dict[str, str] = {}

    def read(self, entry: Entry, *, overlay: bool) -> Draft | None:
        """Return None for an object that only defines tags, or adds to another intent."""
        entry = self._without_plain_tags(entry)
        fields = self._checker.sound_part(entry)
        # Warnings about what an entry lacks would mislead when the key is there but faulty.
        whole = isinstance(entry.value, dict) and len(fields) == sum(part is not None for part in entry.value.values())
        return self._draft(fields, entry.place, overlay, whole)

    def _without_plain_tags(self, entry: Entry) -> Entry:
        """In NDF 0.0, "risk" or "when" is a tag like any other. It still is, in an object that holds only tags."""
        value = entry.value
        if not isinstance(value, dict) or not _OF_AN_INTENT.isdisjoint(value):
            return entry
        for key in _NEWER_KEYS.intersection(value):
            self._define_tag(key, value[key], entry.place)
        return entry._replace(value={key: part for key, part in value.items() if key not in _NEWER_KEYS})

    def _define_tag(self, key: str, value: Any, place: Place) -> None:
        options = value if isinstance(value, list) else [value]
        self.tags[tag_name(key)] = [str(each) for each in options if isinstance(each, str | int | float)], place.at(key)

    def _draft(self, fields: Mapping[str, Any], place: Place, overlay: bool, whole: bool) -> Draft | None:
        if "adds_to" in fields:
            self._add(fields, place)
            return None
        misspelt = self._collect_tags(fields, place)
        if self._report.wants_warnings:
            check_inner_keys(fields, place, self._report)
        examples = as_list(fields.get("input", ()))
        patterns = list(pattern_places := dict(self._read_patterns(fields, place)))
        replies = as_list(fields.get("output", ())) or as_list(fields.get("message", ()))
        if whole and not misspelt:
            self._warn_of_gaps(fields, place, reachable=bool(examples or patterns), replies=bool(replies))
        if not examples and not patterns and whole:
            return None

        context = fields.get("context")
        intent = Intent(
            id=str(fields.get("id", "")),
            description=fields.get("description", ""),
            category=fields.get("category", str(fields.get("id", "")).rpartition(".")[0]),
            examples=examples,
            patterns=patterns,
            counter_examples=as_list(fields.get("counter_examples", ())),
            slots=(slots := self._slots.read(fields, patterns, place)),
            requires_one_of=self._slots.named(fields.get("requires_one_of", ()), slots, place.at("requires_one_of")),
            wins_ties=fields.get("wins_ties", False),
            replies=replies,
            thinking=as_list(fields.get("thinking", ())),
            tools=[as_tool(tool) for tool in fields["tools"]] if "tools" in fields else None,
            permission="ask" if fields.get("permission", "ask") == "ask" else "yolo",
            risk=fields.get("risk", "read"),
            when=fields.get("when", {}),
            assignments=fields.get("set", {}),
            context="keep" if context is None else "open" if context else "close",
            overlay=overlay,
        )
        follow_ups = (self._draft(each, place.at("context", n), overlay, True) for n, each in enumerate(context or ()))
        return Draft(intent, place, "risk" in fields, list(filter(None, follow_ups)), pattern_places)

    def _add(self, fields: Mapping[str, Any], place: Place) -> None:
        for key in (key for key in fields if key not in _OF_AN_ADDITION):
            mend = did_you_mean(key, _OF_AN_ADDITION) or 'To replace the whole intent, write "id" for "adds_to".'
            self._report.warn(place.at(key), f'"{key}" has no effect beside "adds_to".', mend.strip())
        examples, counter_examples = (as_list(fields.get(key, ())) for key in ("input", "counter_examples"))
        self.additions.append(Addition(str(fields["adds_to"]), examples, counter_examples, place))

    def _read_patterns(self, fields: Mapping[str, Any], place: Place) -> Iterator[tuple[str, Place]]:
        for number, pattern in enumerate(as_list(fields.get("patterns", ()))):
            if self._patterns.check(pattern, at := place.at("patterns", number)):
                yield pattern, at
        for number, path in enumerate(fields.get("structure", ())):
            pattern = path_as_pattern(path, at := place.at("structure", number), self._definitions, self._report)
            if pattern and self._patterns.check(pattern, at):
                yield pattern, at

    def _collect_tags(self, fields: Mapping[str, Any], place: Place) -> bool:
        """Keep the keys that are not the format's own, and return whether one looks like a misspelling."""
        misspelt = False
        for key in (key for key in fields if key not in self._keys and key != "$schema"):
            self._define_tag(key, fields[key], place)
            if key not in self._misspellings:
                self._misspellings[key] = did_you_mean(key.lower(), self._keys, cutoff=0.8)
            if hint := self._misspellings[key]:
                problem = f'"{key}" is not a key of an intent, so it defines a tag.'
                self._report.warn(place.at(key), problem, hint.strip())
                misspelt = True
        return misspelt

    def _warn_of_gaps(self, fields: Mapping[str, Any], place: Place, *, reachable: bool, replies: bool) -> None:
        acts = bool(fields.get("tools"))
        if not reachable and (replies or acts or fields.get("context")) and not fields.get("patterns"):
            what = "this entry or its follow-ups" if fields.get("context") else "this entry"
            self._report.warn(place, f"No message can reach {what}.", 'Add "input" or "patterns".')
        if reachable and not replies and not acts:
            self._report.warn(place, "This intent has no reply and no tool.", 'Add "output".')
        if fields.get("output") and fields.get("message") and fields["output"] != fields["message"]:
            self._report.warn(place.at("message"), 'There is also an "output", which is used.', "Remove one.")
