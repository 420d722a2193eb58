"""Making sure that a pattern can be read and that its rules end."""

from collections.abc import Mapping

from npcforge_core.errors import did_you_mean
from npcforge_core.limits import NESTING
from npcforge_core.ndf.diagnostics import Place, Report
from npcforge_core.text.patterns import AnyOrder, Choice, Maybe, Node, PatternError, Rule, Series, parse_pattern

_MOST_PARTS = 20_000
_DEEPEST = 4 * NESTING


class PatternChecker:
    def __init__(self, rules: Mapping[str, str], report: Report) -> None:
        self._rules = rules
        self._report = report
        self._measured: dict[str, tuple[int, int]] = {}

    def check(self, source: str, place: Place, within: tuple[str, ...] = ()) -> bool:
        try:
            depth, parts = self._measure(parse_pattern(source), within)
            if depth > _DEEPEST or parts > _MOST_PARTS:
                raise PatternError(f"with its rules it is past the limit of {_MOST_PARTS:,} parts or {_DEEPEST} levels")
        except (PatternError, RecursionError) as error:
            problem, _, mend = str(error).partition("; ")
            mend = mend[:1].upper() + mend[1:] or "Mend it, or put \\\\ before a character that is meant literally"
            self._report.error(place, f"The pattern cannot be read: {problem}.", f"{mend}.")
            return False
        return True

    def _measure(self, node: Node, within: tuple[str, ...]) -> tuple[int, int]:
        """Return how deep and how large `node` is, with its rules written out."""
        match node:
            case Series(parts) | Choice(parts) | AnyOrder(parts):
                sizes = [self._measure(part, within) for part in parts]
                return 1 + max((depth for depth, _ in sizes), default=0), 1 + sum(size for _, size in sizes)
            case Maybe(part):
                depth, size = self._measure(part, within)
                return depth + 1, size + 1
            case Rule(name):
                return self._measure_rule(name, within)
        return 1, 1

    def _measure_rule(self, name: str, within: tuple[str, ...]) -> tuple[int, int]:
        if name in within:
            raise PatternError(f"the rule <{name}> contains itself; write out the repeats that you need")
        if len(within) > NESTING:
            raise PatternError(f"rules are nested past the limit of {NESTING}; flatten them")
        if name not in self._rules:
            raise PatternError(f"there is no rule <{name}>; {did_you_mean(name, self._rules)}Add it to rules.json")
        if name not in self._measured:
            try:
                body = parse_pattern(self._rules[name])
            except PatternError:
                raise PatternError(f"the rule <{name}> has an error; mend it in rules.json") from None
            depth, size = self._measure(body, (*within, name))
            self._measured[name] = depth + 1, size
        return self._measured[name]
