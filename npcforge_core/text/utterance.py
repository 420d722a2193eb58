"""One request, read once for every matcher."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from npcforge_core.limits import Budget
from npcforge_core.text.language import SENTIMENT_ROLES, Language, Role
from npcforge_core.text.shapes import WORD, shape_of
from npcforge_core.text.tokens import Token, tokenize

# Plain integers, because arithmetic on an enum costs a microsecond a token.
IGNORABLE = int(Role.FILLERS | Role.NOISE)
_STOP_WORDS, _PRONOUNS = int(Role.STOP_WORDS), int(Role.PRONOUNS)
SKIPPABLE = IGNORABLE | _STOP_WORDS
GRAMMAR = SKIPPABLE | int(Role.FUNCTION_WORDS)
SENTIMENT = sum(role.value for role in SENTIMENT_ROLES)
NEGATING = int(Role.NEGATIONS | Role.PROHIBITIONS)
RESTRICTING = NEGATING | int(Role.QUALIFIERS)
NEVER_A_VALUE = RESTRICTING | _STOP_WORDS | _PRONOUNS | int(Role.FILLERS | Role.FUNCTION_WORDS | Role.VAGUE_WORDS)


class Phrase(NamedTuple):
    """A run of tokens that one of the language's word lists holds."""

    start: int
    end: int
    roles: int


class Utterance:
    def __init__(self, text: str, language: Language, budget: Budget | None = None) -> None:
        self.text = text
        self.language = language
        self.budget = budget or Budget()
        self.tokens: list[Token] = tokenize(text)
        self.phrases = list(self._find_phrases())
        self.roles = [0] * len(self.tokens)
        """For each token, the roles of the phrases that it is part of."""
        for start, end, roles in self.phrases:
            for position in range(start, end):
                self.roles[position] |= roles

    @cached_property
    def shapes(self) -> list[str]:
        return [shape_of(token) for token in self.tokens]

    @cached_property
    def stems(self) -> list[str]:
        return self.language.stems([token.key for token in self.tokens])

    @cached_property
    def pronouns(self) -> list[Phrase]:
        return [phrase for phrase in self.phrases if phrase.roles & _PRONOUNS]

    def direction(self, position: int) -> str:
        """The token's entry in the language's `directions`; empty if it has none, or there is no such token."""
        return self.language.directions.get(self.tokens[position].key, "") if 0 <= position < len(self.tokens) else ""

    def opening(self, roles: int) -> range:
        """The positions of a phrase with one of `roles` that only noise and politeness come before."""
        for start, end, _ in self.longest(roles):
            if not self.roles[start] & IGNORABLE:
                return range(start, end) if all(own & IGNORABLE for own in self.roles[:start]) else range(0)
        return range(0)

    def key(self, start: int = 0, end: int | None = None) -> str:
        return " ".join([token.key for token in self.tokens[start:end]])

    def source(self, start: int, end: int) -> str:
        """The tokens from `start` up to `end`, as they were typed."""
        return self.text[self.tokens[start].start : self.tokens[end - 1].end]

    def gap_before(self, position: int) -> str:
        """The spaces and punctuation before a token. Past the last token, those that close the text."""
        start = self.tokens[position - 1].end if position else 0
        return self.text[start : self.tokens[position].start if position < len(self.tokens) else None]

    def is_only_words(self, start: int = 0, end: int | None = None) -> bool:
        """Whether there are tokens, and none looks like a value."""
        return set(self.shapes[start:end]) == {WORD}

    def without(self, roles: int) -> list[int]:
        """The positions of the tokens that have none of `roles`."""
        return [position for position, own in enumerate(self.roles) if not own & roles]

    def longest(self, roles: int) -> list[Phrase]:
        """The phrases with any of `roles`, without those inside a longer one: "thanks a lot" is one."""
        found: list[Phrase] = []
        for phrase in self.phrases:
            if phrase.roles & roles:
                if found and found[-1].start == phrase.start:
                    found.pop()
                if not found or found[-1].end <= phrase.start:
                    found.append(phrase)
        return found

    def runs(self, positions: Iterable[int]) -> tuple[str, ...]:
        """The tokens at `positions`, with neighbours joined into one phrase."""
        spans: list[list[int]] = []
        for position in sorted(set(positions)):
            if spans and spans[-1][1] == position:
                spans[-1][1] += 1
            else:
                spans.append([position, position + 1])
        return tuple(self.source(start, end) for start, end in spans)

    def _is_a_name(self, position: int) -> bool:
        """The "a" of "a, b and c" and of "rename a to b" is no article, nor is the "My" of "delete My Notes.txt"."""
        if 0 < position < len(self.tokens) - 1:
            before, own, after = self.tokens[position - 1 : position + 2]
            if before.text.islower() and own.text.istitle() and after.text[:1].isupper():
                return not self.text.startswith((".", "!", "?", ";"), before.end)
        if self.direction(position) != "one":
            return False
        is_listed = self.text.startswith(",", self.tokens[position].end)
        return is_listed or self.direction(position + 1) in ("and", "or", "to")

    def _find_phrases(self) -> Iterator[Phrase]:
        listed, tokens = self.language.roles, self.tokens
        for start, token in enumerate(tokens):
            key, end = token.key, start + 1
            while not tokens[end - 1].quoted and (roles := listed.get(key)) is not None:
                if roles and not (roles & _STOP_WORDS and end == start + 1 and self._is_a_name(start)):
                    yield Phrase(start, end, roles)
                if end == len(tokens):
                    break
                key, end = f"{key} {tokens[end].key}", end + 1
