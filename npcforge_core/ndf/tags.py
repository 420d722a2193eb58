"""Expanding authors' text, while keeping apart what is data in it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from npcforge_core.ndf.model import Definitions
from npcforge_core.text.formats import FOR_SED
from npcforge_core.text.markup import Condition, chosen, parse_markup

SYSTEM_TAGS = ("username", "npc_name", "creator", "creation_date", "computer_name", "response_classes")
LATE_TAGS = ("date", "time", "platform", "working_folder", "description", "category")
"""Newer than NDF 0.0, so an author's tag of the same name wins."""
INSTALLED = "installed"
"""Only for a condition: `<||if installed = dnf||>`."""


class Datum(NamedTuple):
    """Text that a tag brought in. It is never expanded again, and is quoted for where it lands."""

    name: str
    text: str
    format: str = ""

    def is_escaped_for(self, reader: str) -> bool:
        return self.format in FOR_SED and reader == "a sed program"


class Expansion(NamedTuple):
    definitions: Definitions
    values: Mapping[str, str]
    holds: Callable[[Condition], bool]
    pick: Callable[[str, Sequence[str]], str]

    def parts(self, source: str) -> Iterator[str | Datum]:
        """A tag that resolves to nothing is left out."""
        if "<||" not in source:
            yield source
            return
        for node in chosen(parse_markup(source), self.holds):
            if isinstance(node, str):
                yield node
            elif node.name in self.values:
                yield Datum(node.name, self.values[node.name], node.format)
            elif options := self.definitions.tags.get(node.name):
                is_prose = node.name in self.definitions.prose_tags
                for part in self.parts(self.pick(node.name, options)):
                    yield Datum("", part) if is_prose and isinstance(part, str) else part
