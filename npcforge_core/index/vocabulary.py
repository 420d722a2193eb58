"""The words that an NPC knows, and what a word in a request may stand for: itself, a typo's target or a synonym."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from npcforge_core.index.store import Store
from npcforge_core.index.tables import Arrays, Lookup, Names, encode
from npcforge_core.text.language import Language
from npcforge_core.text.tokens import words_of

_TYPO_LENGTHS = range(4, 31)
# What a typo costs, in letters. A dropped, doubled or swapped letter is seldom another real word; a foreign one may be.
_SLIP, _STRAY = 0.1, 0.5
_NUMBER_BITS = 30


class Sense(NamedTuple):
    """A known word that a request's word can be read as."""

    word: str
    stem: int
    root: str
    """The stem that `stem` is the number of."""
    credit: float
    corrected: str = ""
    """The spelling that a typo was taken for."""


class Vocabulary:
    def __init__(self, store: Store, language: Language, synonym_credit: float) -> None:
        self._language = language
        self._synonym_credit = synonym_credit
        self._words, self._stems = Names(store, "words"), Names(store, "stems")
        self._stem_of, self._typos = store["words.stems"], store["words.typos"]
        self._synonyms = Lookup(store, "synonyms")
        self.senses = lru_cache(8192)(self._senses)
        self.corrections = lru_cache(1024)(self._corrections)

    def knows(self, key: str) -> bool:
        return all(self._words.find(word) is not None for word in words_of(key) or [key])

    def _corrections(self, word: str) -> Sequence[str]:
        """The known words one edit away from an unknown one. "unmount" is never a typo, nor is "lock"."""
        language = self._language
        is_a_real_word = language.roles.get(word) or word in language.opposites or self._words.find(word) is not None
        if len(word) not in _TYPO_LENGTHS or not word.isalpha() or is_a_real_word:
            return ()
        near = set()
        for key in _deletion_keys(word):
            position = bisect_left(self._typos, key << _NUMBER_BITS)
            while position < len(self._typos) and self._typos[position] >> _NUMBER_BITS == key:
                near.add(self._words[self._typos[position] & (1 << _NUMBER_BITS) - 1])
                position += 1
        if not near:
            return ()

        from rapidfuzz.distance import OSA

        return tuple(known for known in sorted(near) if OSA.distance(word, known) == 1)

    def _senses(self, word: str) -> Sequence[Sense]:
        [root] = self._language.stems([word])
        stem = self._stems.find(root)
        senses = [] if stem is None else [Sense(word, stem, root, 1.0)]
        mates = [(mate, 1.0, "") for mate in self._synonyms[root]]
        for known in () if senses or mates else self.corrections(word):
            credit = 1 - (_SLIP if set(word) <= set(known) else _STRAY) / len(known)
            senses.append(self._sense(self._words.find(known) or 0, credit, known))
            mates += [(mate, credit, known) for mate in self._synonyms[senses[-1].root]]
        if self._synonym_credit:
            senses += [self._sense(mate, credit * self._synonym_credit, typo) for mate, credit, typo in mates]
        return tuple(senses)

    def _sense(self, word: int, credit: float, corrected: str) -> Sense:
        return Sense(self._words[word], self._stem_of[word], self._stems[self._stem_of[word]], credit, corrected)


def pack_vocabulary(
    words: Iterable[str], synonyms: Iterable[Sequence[str]], settled: Sequence[str], language: Language
) -> tuple[Arrays, Mapping[str, int]]:
    """Return the arrays, and the number of each word's stem. The `settled` words take no synonyms."""
    words = sorted(words)
    stems: dict[str, int] = {}
    stem_of = {
        word: stems.setdefault(stem, len(stems)) for word, stem in zip(words, language.stems(words), strict=True)
    }
    speaks_for = {stem_of[word]: number for number, word in reversed(list(enumerate(words)))}

    mates: dict[str, set[int]] = {}
    for group in map(language.stems, synonyms):
        known = {stem: speaks_for[stems[stem]] for stem in group if stem in stems}
        for stem in group:
            mates.setdefault(stem, set()).update(word for other, word in known.items() if other != stem)
    mates |= {stem: set() for stem in language.stems(settled)}

    spellable = [(number, word) for number, word in enumerate(words) if len(word) in _TYPO_LENGTHS and word.isalpha()]
    typos = {key << _NUMBER_BITS | number for number, word in spellable for key in _deletion_keys(word)}
    return {
        **Names.pack("words", words),
        **Names.pack("stems", stems),
        "words.stems": array("I", stem_of.values()),
        "words.typos": array("Q", sorted(typos)),
        **Lookup.pack("synonyms", {stem: sorted(own) for stem, own in mates.items() if own}),
    }, stem_of


def _deletion_keys(word: str) -> list[int]:
    """Hashes of the word and of the word less each letter. Two words one edit apart always share one."""
    return [crc32(encode(word[:position] + word[position + 1 :])) for position in range(len(word) + 1)]
