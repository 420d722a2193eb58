"""Entities as slots: their types, and a pattern for each annotated example."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from npcforge_cli.importers.model import Example, Remarks, numbered, quoted
from npcforge_cli.importers.rasa.nlu import Annotated, Line, Mention
from npcforge_cli.importers.rasa.project import Project
from npcforge_core.text.bounded_regex import BoundedRegex
from npcforge_core.text.language import compile_language, language_data
from npcforge_core.text.patterns import escape
from npcforge_core.text.tokens import phrase_key, tokenize

_SHAPES = {"number": r"\d+(?:\.\d+)?", "email": r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+", "url": r"https?://\S+", "word": r"\S+"}


class Entities:
    def __init__(self, project: Project, lang: str, remarks: Remarks) -> None:
        self.types: dict[str, Any] = {}
        """For types.json."""
        self._project = project
        self._remarks = remarks
        data = language_data(lang)
        self._roles = compile_language(data, data["vocabulary"])["roles"]
        self._slots_by_entity = {pair: name for name, slot in project.domain.slots.items() for pair in slot.entities}
        self._synonyms = {
            phrase_key(line.text): value for value, lines in project.nlu.lists["synonym"].items() for line in lines
        }
        self._mentions: dict[str, list[Mention]] = defaultdict(list)
        for example in (example for examples in project.nlu.examples.values() for example in examples):
            for mention in example.mentions:
                self._mentions[mention.entity].append(mention)
        self._values: set[str] = set()
        self._declarations = {entity: self._declare(entity) for entity in self._mentions}
        self._leave_out_unused()

    def slot_of(self, mention: Mention) -> str:
        own = "_".join(filter(None, [mention.entity, mention.role]))
        return tag_for(self._slots_by_entity.get((mention.entity, mention.role), own))

    def declarations(self, examples: Iterable[Annotated]) -> dict[str, dict[str, str]]:
        mentions = (mention for example in examples for mention in example.mentions)
        return {self.slot_of(mention): dict(self._declarations[mention.entity]) for mention in mentions}

    def example(self, annotated: Annotated) -> Example:
        slots = tuple(map(self.slot_of, annotated.mentions))
        if len(set(slots)) < len(slots):
            problem = f"The entities of {quoted(annotated.text)}, since two would fill one slot. Give each a role."
            self._remarks.leave_out(annotated.spot, problem)
        if not slots or len(set(slots)) < len(slots):
            return Example(annotated.text, annotated.spot)
        words = [token.key for part in annotated.parts if isinstance(part, str) for token in tokenize(part)]
        is_anchored = any(not self._roles.get(word) for word in words)
        pieces = [escape(part) if isinstance(part, str) else self._gap(part, is_anchored) for part in annotated.parts]
        return Example(annotated.text, annotated.spot, "".join(pieces).rstrip(".?! "), slots)

    def _gap(self, mention: Mention, is_anchored: bool) -> str:
        """A new value is welcome in "my name is {name}", but "I am {name}" would take half of all messages."""
        is_strict = not is_anchored and self._declarations[mention.entity].get("type") in ("word", "term")
        return f"{{{self.slot_of(mention)}{'!' * is_strict}}}"

    def _categories(self, entity: str) -> list[str]:
        slots = (slot for slot in self._project.domain.slots.values() if entity in dict(slot.entities))
        return [value for slot in slots for value in slot.values]

    def _declare(self, entity: str) -> dict[str, str]:
        mentions, declaration = self._mentions[entity], {}
        lookup = self._project.nlu.lists["lookup"].get(entity, [])
        phrases = [*(line.text for line in lookup), *self._categories(entity)]
        values = [(phrase, self._synonyms.get(phrase_key(phrase), phrase)) for phrase in phrases]
        values += [(each.text, self._synonyms.get(phrase_key(each.value), each.value)) for each in mentions]
        if regex := "|".join(filter(None, map(self._regex, self._project.nlu.lists["regex"].get(entity, [])))):
            declaration["type"] = self._add_type(f"{entity}_regex", f"^(?:{regex})$")
        elif not phrases:  # with only examples to go by, other values of their shape are taken too
            fits = (name for name, form in _SHAPES.items() if all(re.fullmatch(form, value) for _, value in values))
            declaration["type"] = next(fits, "term")
        if listed := self._listed(values, is_evident=declaration.get("type") in ("number", "email", "url")):
            declaration["values"] = self._add_type(f"{entity}_values", listed)
        return declaration

    def _listed(self, values: list[tuple[str, str]], is_evident: bool) -> list[str] | dict[str, str]:
        synonyms = self._project.nlu.lists["synonym"]
        meant = {value.casefold() for _, value in values}
        self._values |= meant
        others = [(line.text, value) for value in synonyms if value.casefold() in meant for line in synonyms[value]]
        # What an annotation or a synonym says a phrase means goes before the phrase as it stands.
        ranked = sorted(
            [*values, *others, *((value, value) for _, value in values)], key=lambda each: each[0] == each[1]
        )
        by_key = {phrase_key(phrase): (phrase, value) for phrase, value in reversed(ranked)}
        pairs = sorted(
            (pair for pair in by_key.values() if not is_evident or pair[0] != pair[1]), key=lambda p: p[::-1]
        )
        if all(phrase == value and "|" not in phrase for phrase, value in pairs):
            return [phrase for phrase, _ in pairs]
        return dict(pairs)

    def _add_type(self, name: str, definition: Any) -> str:
        self.types[name := numbered(tag_for(name), self.types)] = definition
        return name

    def _regex(self, line: Line) -> str:
        # An entity's regexes are joined, so none may set a flag for all, or have a group's name that another has.
        source = re.sub(r"\(\?P<\w+>", "(?:", line.text.removeprefix("(?i)"))
        try:
            with warnings.catch_warnings(action="ignore"):
                re.compile(source)
                problem = "has a back-reference or an atomic group" * BoundedRegex(f"^(?:{source})$").approximate
        except (re.error, RecursionError, OverflowError) as error:
            problem = f"cannot be read: {error}"
        if problem:
            self._remarks.leave_out(line.spot, f"The regex {quoted(line.text)}, which {problem}.")
        elif " " in source or "\\s" in source:
            self._remarks.leave_out(
                line.spot, f"What {quoted(line.text)} matches across a space: a regex takes one word."
            )
        return "" if problem else source

    def _leave_out_unused(self) -> None:
        for (kind, name), spot in self._project.nlu.spots.items():
            if kind in ("lookup", "regex") and name not in self._mentions:
                self._remarks.leave_out(spot, f"The {kind} {quoted(name)}: no example has an entity of that name.")
            elif kind == "synonym" and name.casefold() not in self._values:
                self._remarks.leave_out(spot, f"The synonyms of {quoted(name)}: it is not the value of any entity.")
        for name, spot in self._project.domain.entities.items():
            if name not in self._mentions:
                self._remarks.leave_out(spot, f"The entity {quoted(name)}: no example has it.")


def tag_for(name: str) -> str:
    """A name that means nothing else in a tag or a pattern."""
    plain = re.sub(r"[^\w.-]", "_", name)
    return f"{plain}_" if plain in ("", "else") else plain
