"""Finding the few patterns that a message could match, without reading the others.

A pattern needs one word from each of some groups: `(copy|duplicate) [the] file {path}` needs {copy, duplicate} and
{file}. It is filed under its rarest group and tried only when the message has them all.
"""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from npcforge_core.index.store import Store
from npcforge_core.index.tables import Arrays, Lookup, Rows, Strings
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
        numbers: dict[_Group, int] = {frozenset(): _ALWAYS}
        needs = [
            [numbers.setdefault(group, len(numbers)) for group in _needs(parse_pattern(source), rules)]
            for _, source in patterns
        ]
        groups: dict[str, list[int]] = {}
        for group, number in numbers.items():
            for word in sorted(group):
                groups.setdefault(word, []).append(number)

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
