"""Reading what intents share: vocabulary, synonyms, rules, types and slots."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from npcforge_core.ndf.diagnostics import Place, Report
from npcforge_core.ndf.documents import read_document
from npcforge_core.ndf.folders import Folder
from npcforge_core.ndf.model import Definitions
from npcforge_core.ndf.pattern_checks import PatternChecker
from npcforge_core.ndf.schema import Checker
from npcforge_core.ndf.structure import structure_rules
from npcforge_core.text.bounded_regex import BoundedRegex
from npcforge_core.text.formats import SEPARATOR
from npcforge_core.text.language import compile_language, language_data
from npcforge_core.text.markup import tag_name
from npcforge_core.text.patterns import escape

_SCHEMAS = {"vocabulary": "words", "synonyms": "words", "rules": "rules", "types": "types", "slots": "slots"}
_LIST_NAMES = {"interjection": "interjections"}
_TAG_NAMES = {
    "interjections": "interjection",
    "thanking_words": "thanking",
    "encouraging_words": "encouraging",
    "discouraging_words": "discouraging",
}


def read_definitions(folders: Sequence[Folder], lang: str, report: Report) -> Definitions:
    """The author's lists replace the language's own, name by name, and the overlay's replace the author's."""
    data = language_data(lang)
    found = {kind: {name: (value, at) for name, value, at in _read(folders, kind, report)} for kind in _SCHEMAS}

    vocabulary = data["vocabulary"] | {
        _LIST_NAMES.get(name, name): as_list(words) for name, (words, _) in found["vocabulary"].items()
    }
    own_synonyms = {name: as_list(words) for name, (words, _) in found["synonyms"].items()}
    word_lists = data["synonyms"] | own_synonyms | structure_rules(data)
    rules = {name: "|".join(map(escape, words)) for name, words in word_lists.items() if words}
    rules |= {name: _alternatives(as_list(rule)) for name, (rule, _) in found["rules"].items()}
    types = {name: _read_type(definition, place, report) for name, (definition, place) in found["types"].items()}

    checker = PatternChecker(rules, report)
    for name, (_, place) in found["rules"].items():
        checker.check(rules[name], place, within=(name,))

    tags = vocabulary | {alias: vocabulary.get(name, []) for name, alias in _TAG_NAMES.items()} | data["phrases"]
    synonyms = list((own_synonyms or data["synonyms"]).values())
    slots = {name: slot for name, (slot, _) in found["slots"].items()}
    language = compile_language(data, vocabulary)
    return Definitions(language, synonyms, bool(own_synonyms), rules, types, tags, sorted(tags), slots)


def as_list(texts: str | Sequence[str]) -> list[str]:
    return [text for text in ([texts] if isinstance(texts, str) else texts) if text.strip()]


def as_value_map(values: Sequence[str] | Mapping[str, Any]) -> dict[str, str]:
    """A listed phrase stands for itself, and a key such as "js|javascript" gives one value several phrases."""
    if not isinstance(values, Mapping):
        return {phrase: phrase for phrase in as_list(values)}
    return {
        phrase: SEPARATOR.join(value) if isinstance(value, list) else str(value)
        for key, value in values.items()
        for phrase in as_list(key.split("|"))
    }


def _alternatives(patterns: Sequence[str]) -> str:
    return patterns[0] if len(patterns) == 1 else "|".join(f"({pattern})" for pattern in patterns)


def _read(folders: Sequence[Folder], kind: str, report: Report) -> Iterator[tuple[str, Any, Place]]:
    for folder in folders:
        if kind in folder.definitions and (entry := read_document(folder.definitions[kind], report)):
            for key, value in Checker(_SCHEMAS[kind], report).sound_part(entry).items():
                if key != "$schema":
                    yield tag_name(key), value, entry.place.at(key)


def _read_type(definition: Any, place: Place, report: Report) -> str | dict[str, str]:
    if not isinstance(definition, str):
        return as_value_map(definition)
    try:
        with warnings.catch_warnings(action="ignore"):  # `re` warns of syntax that it may one day read differently
            regex = BoundedRegex(definition)
    except (re.error, RecursionError, OverflowError) as error:
        report.error(place, f"This is not a regex: {error}.", "Use Python's syntax, and write a backslash as \\\\.")
        return {}
    if regex.approximate:
        problem = "Back-references and atomic groups are read loosely, so this type may accept more than you mean."
        report.warn(place, problem, "Write the regex without them.")
    return definition
