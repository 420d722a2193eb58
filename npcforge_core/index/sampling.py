"""Writing out a bounded number of the sentences that a pattern stands for."""

from collections import Counter
from collections.abc import Iterator, Mapping

from npcforge_core.index.tables import scatter
from npcforge_core.text.patterns import AnyOrder, Choice, Gap, Maybe, Node, Rule, Series, Words, parse_pattern, walk

Sample = tuple[str | Gap, ...]

_FEWEST = 8
_MOST = 32


def samples(source: str, rules: Mapping[str, str], most: int) -> list[Sample]:
    """The first has each first choice and no optional part. The rest take turns, so that each word gets used."""
    pattern = parse_pattern(source)
    widths = [len(node[0]) for node in walk(pattern, rules) if isinstance(node, Words | Choice)]
    sampler = _Sampler(rules)
    count = min(max(_FEWEST, 2 * max(widths, default=1)), _MOST)
    found: dict[Sample, None] = {}
    for number in range(count):
        found[tuple(sampler.sample(pattern, number))] = None
        if len(found) == most:
            break
    return list(found)


class _Sampler:
    def __init__(self, rules: Mapping[str, str]) -> None:
        self._rules = rules
        self._visits: Counter[int] = Counter()
        self._draws = 0

    def sample(self, node: Node, number: int) -> Iterator[str | Gap]:
        match node:
            case Gap():
                yield node
            case Words(keys):
                yield keys[self._turn(node, len(keys), number)]
            case Choice(parts):
                yield from self.sample(parts[self._turn(node, len(parts), number)], number)
            case Rule(name):
                yield from self.sample(parse_pattern(self._rules[name]), number)
            case Maybe(part):
                if number == 1 or (number and self._draw() % 2):
                    yield from self.sample(part, number)
            case Series(parts) | AnyOrder(parts):
                shuffled = isinstance(node, AnyOrder) and number > 1
                for part in sorted(parts, key=lambda _: self._draw()) if shuffled else parts:
                    yield from self.sample(part, number)

    def _turn(self, node: Node, options: int, number: int) -> int:
        """Go through the options once, then draw, so that neighbouring choices do not move in step."""
        turn = self._visits[id(node)]
        self._visits[id(node)] += bool(number)
        return turn if turn < options else self._draw() % options

    def _draw(self) -> int:
        self._draws += 1
        return scatter(str(self._draws))
