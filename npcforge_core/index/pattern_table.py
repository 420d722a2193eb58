"""Finding the few patterns that a message could match, without reading the others.

A pattern needs one word from each of some groups: `(copy|duplicate) [the] file {path}` needs {copy, duplicate} and
{file}. It is tried only when the message has them all.
"""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache

from npcforge_core.index.store import Store
from npcforge_core.index.tables import Arrays, Lookup, Strings
from npcforge_core.ndf.model import Intent
from npcforge_core.text.patterns import AnyOrder, Choice, Node, Rule, Series, Words, parse_pattern

_Group = frozenset[str]


class _Needs:
    """Tests the needs of all patterns with one addition.

    In one long integer, each pattern has a bit for each of its groups and then a flag. A message's words set the bits
    of their groups. Adding one at a pattern's first bit then carries into its flag only if all of its bits are set.
    """

    def __init__(self, store: Store, name: str) -> None:
        self._flag_places, places = store[f"{name}.flags"], Lookup(store, f"{name}.groups")
        self._bits_of = lru_cache(4096)(lambda word: _bits(places[word]))

    @cached_property
    def _flags(self) -> int:
        return _bits(self._flag_places)

    def met_by(self, words: Iterable[str]) -> list[int]:
        """The numbers of the patterns, in ascending order."""
        present, numbers = 0, []
        for word in words:
            present |= self._bits_of(word)
        raised = (present + (self._flags << 1 | 1)) & self._flags
        while raised:
            raised ^= 1 << (place := raised.bit_length() - 1)
            numbers.append(bisect_left(self._flag_places, place))
        return numbers[::-1]

    @staticmethod
    def pack(name: str, sources: Iterable[str], rules: Mapping[str, str]) -> Arrays:
        places: dict[str, list[int]] = {}
        flags, place = array("I"), 0
        for source in sources:
            for group in _needs(parse_pattern(source), rules):
                for word in group:
                    places.setdefault(word, []).append(place)
                place += 1
            flags.append(place)
            place += 1
        return {f"{name}.flags": flags, **Lookup.pack(f"{name}.groups", dict(sorted(places.items())))}


class PatternTable:
    def __init__(self, store: Store) -> None:
        self._needs, self._owners = _Needs(store, "patterns"), store["patterns.owners"]
        self.source = lru_cache(8192)(Strings(store, "patterns").__getitem__)

    def __len__(self) -> int:
        return len(self._owners)

    def possible(self, words: Iterable[str]) -> list[tuple[int, int]]:
        """The intent's number and the pattern's, for each pattern whose needs `words` meet."""
        return [(self._owners[number], number) for number in self._needs.met_by(words)]

    @staticmethod
    def pack(intents: Sequence[Intent], rules: Mapping[str, str]) -> Arrays:
        sources = [source for intent in intents for source in intent.patterns]
        return {
            **Strings.pack("patterns", sources),
            **_Needs.pack("patterns", sources, rules),
            "patterns.owners": array("I", (owner for owner, intent in enumerate(intents) for _ in intent.patterns)),
        }


class PhraseTable:
    """The same for slots' own phrases, which many intents share."""

    def __init__(self, store: Store) -> None:
        self._needs, self._source = _Needs(store, "phrases"), lru_cache(4096)(Strings(store, "phrases").__getitem__)

    def possible(self, words: Iterable[str]) -> set[str]:
        return set(map(self._source, self._needs.met_by(words)))

    @staticmethod
    def pack(intents: Sequence[Intent], rules: Mapping[str, str]) -> Arrays:
        sources = sorted({source for intent in intents for slot in intent.slots.values() for source in slot.phrases})
        return Strings.pack("phrases", sources) | _Needs.pack("phrases", sources, rules)


def _bits(places: Sequence[int]) -> int:
    """The integer with the bits at these ascending places set."""
    octets = bytearray(places[-1] // 8 + 1 if places else 0)
    for place in places:
        octets[place >> 3] |= 1 << (place & 7)
    return int.from_bytes(octets, "little")


def _needs(node: Node, rules: Mapping[str, str]) -> list[_Group]:
    match node:
        case Words(keys):
            return [frozenset(keys)]
        case Rule(name):
            return _needs(parse_pattern(rules[name]), rules)
        case Series(parts) | AnyOrder(parts):
            return [group for part in parts for group in _needs(part, rules)]
        case Choice(parts):
            branches = [_needs(part, rules) for part in parts]
            if all(branches):
                # A longer word is usually a rarer one.
                return [frozenset().union(*(max(own, key=lambda group: min(map(len, group))) for own in branches))]
    return []
