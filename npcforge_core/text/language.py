"""What the engine knows of a language. The words themselves are in data/."""

import json
import threading
from collections.abc import Iterable, Mapping, Sequence
from enum import IntFlag, auto
from functools import cached_property
from pathlib import Path
from typing import Any

from npcforge_core.text import snowball
from npcforge_core.text.tokens import phrase_key

_DATA = Path(__file__).with_name("data")


class Role(IntFlag):
    """What a word or phrase does in a sentence. Each is a word list of the same name, in lower case."""

    STOP_WORDS = auto()
    FILLERS = auto()
    FUNCTION_WORDS = auto()
    VAGUE_WORDS = auto()
    NEGATIONS = auto()
    PROHIBITIONS = auto()
    COMPLAINTS = auto()
    QUALIFIERS = auto()
    EXCEPTIONS = auto()
    ENQUIRIES = auto()
    CANCELLATIONS = auto()
    PRONOUNS = auto()
    EXPLETIVES = auto()
    INTERJECTIONS = auto()
    THANKING_WORDS = auto()
    ENCOURAGING_WORDS = auto()
    DISCOURAGING_WORDS = auto()
    NOISE = auto()
    """Not a list: the sentiment words that mean nothing else to this NPC."""


SENTIMENT_ROLES = (
    Role.EXPLETIVES,
    Role.INTERJECTIONS,
    Role.THANKING_WORDS,
    Role.ENCOURAGING_WORDS,
    Role.DISCOURAGING_WORDS,
)


def language_data(lang: str) -> dict[str, Any]:
    """Read the data for a tag such as "de-AT". What a language's file leaves out is empty, or said in English."""
    code = lang.replace("_", "-").partition("-")[0].lower()
    english, stemmers = _read("en"), _read("stemmers")
    own = english if code == "en" else _read(code) if code.isalpha() and (_DATA / f"{code}.json").exists() else {}
    return {
        **{key: type(value)() for key, value in english.items()},
        **own,
        "stemmer": stemmers.get(code, ""),
        "phrases": english["phrases"] | own.get("phrases", {}),
    }


def _read(name: str) -> dict[str, Any]:
    data: dict[str, Any] = json.loads((_DATA / f"{name}.json").read_bytes())
    return data


def compile_language(data: Mapping[str, Any], vocabulary: Mapping[str, Iterable[str]]) -> dict[str, Any]:
    """Fold the word lists once, into the JSON that `Language` opens."""
    roles: dict[str, int] = {}
    lists = {**vocabulary, "pronouns": data["pronouns"]}
    for role in Role:
        for key in map(phrase_key, lists.get(str(role.name).lower(), ())):
            roles[key] = roles.get(key, 0) | int(role)
            words = key.split(" ")
            for length in range(1, len(words)):
                roles.setdefault(" ".join(words[:length]), 0)  # tells the reader to look further

    opposites: dict[str, list[str]] = {}
    for sides in data["opposites"]:
        left, right = ([phrase_key(word) for word in side.split()] for side in sides)
        for words, others in ((left, right), (right, left)):
            for word in words:
                opposites.setdefault(word, []).extend(others)

    plain_verbs: dict[str, list[str]] = {}
    for plain, others in data["plain_verbs"].items():
        for other in others:
            plain_verbs.setdefault(phrase_key(other), []).append(plain)

    grammar = [word for name in ("stop_words", "function_words") for word in data["vocabulary"].get(name, ())]
    word_sets = {
        "choice_words": data["choice_words"],
        "question_words": data["question_words"],
        "light_words": data["light_words"] or grammar,
    }
    tables = ("pronouns", "numbers", "ordinals", "size_units", "time_units", "directions", "operators")
    return {
        "stemmer": data["stemmer"],
        "roles": roles,
        "opposites": opposites,
        "plain_verbs": plain_verbs,
        "past_endings": data["past_endings"],
        "possessive_endings": data["possessive_endings"],
        "plural_endings": data["plural_endings"],
        "path_nouns": data["path_nouns"],
        "clause_words": {kind: [phrase_key(word) for word in words] for kind, words in data["clause_words"].items()},
        **{name: [phrase_key(word) for word in words] for name, words in word_sets.items()},
        **{table: {phrase_key(word): value for word, value in data[table].items()} for table in tables},
    }


class Language:
    """One NPC's language: the built-in data with the author's vocabulary over it."""

    def __init__(self, compiled: Mapping[str, Any]) -> None:
        self.roles: Mapping[str, int] = compiled["roles"]
        self.opposites: Mapping[str, Sequence[str]] = compiled["opposites"]
        self.pronouns: Mapping[str, Sequence[str]] = compiled["pronouns"]
        """Each pronoun, with the slot types that it can stand for; none listed means any."""
        self.numbers: Mapping[str, int] = compiled["numbers"]
        self.ordinals: Mapping[str, int] = compiled["ordinals"]
        self.choice_words: Sequence[str] = compiled["choice_words"]
        """What people say around the number of a choice: "option 2", "the first one"."""
        self.question_words = frozenset[str](compiled["question_words"])
        self.light_words = frozenset[str](compiled["light_words"])
        """Words that seldom change what is asked."""
        self.plain_verbs: Mapping[str, Sequence[str]] = compiled["plain_verbs"]
        """Formal and slang verbs, with the everyday ones that each may mean."""
        self.past_endings = tuple[str, ...](compiled["past_endings"])
        self.plural_endings = tuple[str, ...](compiled["plural_endings"])
        self._possessive_endings: Sequence[str] = compiled["possessive_endings"]
        self.path_nouns: Mapping[str, Sequence[str]] = compiled["path_nouns"]
        self._clause_words = {kind: frozenset[str](words) for kind, words in compiled["clause_words"].items()}
        self.size_units: Mapping[str, int] = compiled["size_units"]
        self.time_units: Mapping[str, float] = compiled["time_units"]
        self.operators: Mapping[str, str] = compiled["operators"]
        self.directions: Mapping[str, str] = compiled["directions"]
        """Small words by what they do to a value: "into" and "to" both mark a destination, "called" a name."""
        self._algorithm: str = compiled["stemmer"]
        self._stemming = threading.Lock()  # a Snowball stemmer keeps state between calls

    def stems(self, words: Sequence[str]) -> list[str]:
        if not self._algorithm:
            return list(words)
        words = [word if word.isascii() else word.encode(errors="replace").decode() for word in words]  # surrogates
        with self._stemming:
            stems: list[str] = self._stemmer.stemWords(words)
        return stems

    def is_clause_word(self, kind: str, key: str) -> bool:
        return key in self._clause_words.get(kind, ())

    def possessor(self, word: str) -> str:
        """The "alice" of "alice's", or nothing."""
        return next((word.removesuffix(each) for each in self._possessive_endings if word.endswith(each)), "")

    @cached_property
    def clause_openings(self) -> frozenset[tuple[str, str]]:
        """Each kind of clause word, with each word that one of its phrases begins with."""
        return frozenset((kind, each.partition(" ")[0]) for kind, own in self._clause_words.items() for each in own)

    @cached_property
    def operator_openings(self) -> frozenset[str]:
        return frozenset(operator.partition(" ")[0] for operator in self.operators)

    @cached_property
    def changes(self) -> frozenset[str]:
        """The stems of verbs that change something."""
        return frozenset(self.stems(sorted(self._clause_words.get("changes", ()))))

    @cached_property
    def _stemmer(self) -> Any:
        return snowball.library().stemmer(self._algorithm)
