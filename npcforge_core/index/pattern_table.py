"""Finding the few patterns that a message could match, without reading the others.

A pattern needs one word from each of some groups: `(copy|duplicate) [the] file {path}` needs {copy, duplicate} and
{file}. It is filed under its rarest group and tried only when the message has them all.
"""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from npcforge_core.index.store import Store
from npcforge_core.index.tables import Arrays, Lookup, Names, Rows, Strings
from npcforge_core.ndf.model import Intent
from npcforge_core.text.patterns import AnyOrder, Choice, Node, Rule, Series, Words, parse_pattern

_Group = frozenset[str]
_ALWAYS = 0  # the group of the patterns that need no word


class PatternTable:
    def __init__(self, store: Store) -> None:
        self._sources = Strings(store, "patterns")
        self._owners = store["patterns.owners"]
        self._needs = Rows(store, "patterns.needs")
        self._filed = Rows(store, "patterns.filed")
        self._groups = Lookup(store, "patterns.groups")

    def __len__(self) -> int:
        return len(self._sources)

    def possible(self, keys: Iterable[str]) -> Iterator[tuple[int, str]]:
        """Yield the intent's number and the source of each pattern whose needs `keys` meet."""
        present = {_ALWAYS}.union(*(self._groups[key] for key in keys))
        for number in sorted([number for group in present for number in self._filed[group]]):
            if present.issuperset(self._needs[number]):
                yield self._owners[number], self._sources[number]

    @staticmethod
    def pack(intents: Sequence[Intent], rules: Mapping[str, str]) -> Arrays:
        patterns = [(owner, source) for owner, intent in enumerate(intents) for source in intent.patterns]
        numbers, needs, groups = _number_groups((source for _, source in patterns), rules)
        demand = Counter(number for own in needs for number in own)
        word_demand = {word: sum(demand[number] for number in own) for word, own in groups.items()}
        commonness = [sum(word_demand[word] for word in group) for group in numbers]
        filed: list[list[int]] = [[] for _ in numbers]
        for pattern, own in enumerate(needs):
            filed[min(own, key=commonness.__getitem__, default=_ALWAYS)].append(pattern)

        return {
            **Strings.pack("patterns", (source for _, source in patterns)),
            "patterns.owners": array("I", (owner for owner, _ in patterns)),
            **Rows.pack("patterns.needs", needs),
            **Rows.pack("patterns.filed", filed),
            **Lookup.pack("patterns.groups", groups),
        }


class PhraseTable:
    """The same for slots' own phrases, which many intents share."""

    def __init__(self, store: Store) -> None:
        self._sources = Names(store, "phrases")
        self._needs = Rows(store, "phrases.needs")
        self._groups = Lookup(store, "phrases.groups")
        self._needs_of = lru_cache(4096)(lambda source: tuple(self._needs[self._sources.find(source) or 0]))

    def possible(self, intent: Intent, keys: Iterable[str]) -> list[tuple[str, str]]:
        """The slot and the source of each of the intent's phrases whose needs `keys` meet."""
        own = [(name, source) for name, slot in intent.slots.items() for source in slot.phrases]
        present = set().union(*(self._groups[key] for key in keys)) if own else set()
        return [(name, source) for name, source in own if present.issuperset(self._needs_of(source))]

    @staticmethod
    def pack(intents: Sequence[Intent], rules: Mapping[str, str]) -> Arrays:
        sources = sorted({source for intent in intents for slot in intent.slots.values() for source in slot.phrases})
        _, needs, groups = _number_groups(sources, rules)
        return {
            **Names.pack("phrases", sources),
            **Rows.pack("phrases.needs", needs),
            **Lookup.pack("phrases.groups", groups),
        }


def _number_groups(
    sources: Iterable[str], rules: Mapping[str, str]
) -> tuple[dict[_Group, int], list[list[int]], dict[str, list[int]]]:
    """Return the number of each group, the groups that each source needs, and those that each word is in."""
    numbers: dict[_Group, int] = {frozenset(): _ALWAYS}
    needs = [
        [numbers.setdefault(group, len(numbers)) for group in _needs(parse_pattern(source), rules)]
        for source in sources
    ]
    groups: dict[str, list[int]] = {}
    for group, number in numbers.items():
        for word in sorted(group):
            groups.setdefault(word, []).append(number)
    return numbers, needs, groups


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
