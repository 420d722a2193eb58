"""YAML as texts, lists and mappings that know their line.

Nothing is constructed, so no tag can run code, and `yes`, `no`, `on` and `007` stay the text that they are.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import yaml

from npcforge_cli.importers.files import text_of
from npcforge_cli.importers.model import Remarks, SourceError, Spot, quoted, tidy

_CORE = "tag:yaml.org,2002:"
_PLAIN_TAGS = {_CORE + name for name in "str int float bool null timestamp merge value seq map".split()}  # noqa: SIM905
_MOST_REPEATED = 5_000_000
_MENDS = {
    "found character '\\t'": "Indent with spaces, not tabs.",
    "found character '`'": "Remove any ``` lines, which are Markdown, and quote text that begins with `.",
    "found undefined alias": "Define it with & above, or put text that begins with * in quotes.",
    "found unknown escape": "Write a backslash as \\\\, or use single quotes.",
    "found unexpected end": "Close the quote.",
    "mapping values": 'Put text that holds ": " in quotes, and check the indentation.',
}
_USUAL_MEND = "Check the indentation and the quotes. Text that begins with [ or { needs quotes, or `|` after its key."


class Node(NamedTuple):
    value: "str | list[Node] | dict[str, Node] | None"
    spot: Spot
    """For the value of a key, the key's line."""
    style: str = ""
    """ "|" or ">" for a block of text."""

    def text(self, what: str) -> str:
        if not isinstance(self.value, str | None):
            raise SourceError(self.spot, f"{what} must be text. If it begins with [ or {{ or has a colon, quote it.")
        return tidy(self.value or "")

    def items(self, what: str) -> list["Node"]:
        if not isinstance(self.value, list | None):
            raise SourceError(self.spot, f'{what} must be a list. Begin each item with "- ".')
        return self.value or []

    def fields(self, what: str) -> Mapping[str, "Node"]:
        if not isinstance(self.value, dict | None):
            raise SourceError(self.spot, f'{what} must have keys. Write each as "key: value".')
        return self.value or {}

    def named(self, what: str) -> Iterator[tuple[str, "Node"]]:
        """The names of a mapping, or of a list in which a name may have settings."""
        for item in self.value if isinstance(self.value, list) else [self]:
            if isinstance(item.value, str):
                yield item.value, Node(None, item.spot)
            else:
                yield from item.fields(what).items()


def read_yaml(file: Path, remarks: Remarks) -> list[Node]:
    """Return each of the file's documents."""
    # Text that is pasted from a web page has no-break spaces even in its indentation.
    text = text_of(file, remarks).replace("\xa0", " ")
    try:
        # The loader in C would crash the process on deep nesting.
        return [_Tree(file, remarks).node(root) for root in yaml.compose_all(text, yaml.SafeLoader)]
    except yaml.MarkedYAMLError as error:
        problem = error.problem or "it cannot be read"
        mend = next((mend for start, mend in _MENDS.items() if problem.startswith(start)), _USUAL_MEND)
        mark = error.context_mark if "quoted" in (error.context or "") else error.problem_mark
        raise SourceError(
            Spot(file, line=mark.line + 1 if mark else 0), f"This is not YAML: {problem}. {mend}"
        ) from error
    except yaml.reader.ReaderError as error:
        spot = Spot(file, line=text.count("\n", 0, error.position) + 1)
        raise SourceError(spot, "YAML allows no control character. Remove it.") from error
    except RecursionError as error:
        raise SourceError(Spot(file), "It is nested too deeply, or an alias contains itself. Flatten it.") from error


def block_lines(node: Node) -> Iterator[tuple[str, Spot]]:
    """The lines of a text that are not empty, each with its own place."""
    for offset, line in enumerate(str(node.value).split("\n"), bool(node.style)):
        if line.strip():
            yield tidy(line), node.spot._replace(line=node.spot.line + offset)


class _Tree:
    def __init__(self, file: Path, remarks: Remarks) -> None:
        self._file = file
        self._remarks = remarks
        self._seen: set[yaml.Node] = set()
        self._repeated = 0

    def node(self, source: yaml.Node) -> Node:
        spot = Spot(self._file, line=source.start_mark.line + 1)
        if source in self._seen:
            self._repeated += 100 + len(source.value)
            if self._repeated > _MOST_REPEATED:
                raise SourceError(spot, "Aliases repeat too much of the file. Write out what you need.")
        self._seen.add(source)
        if source.tag not in _PLAIN_TAGS:
            tag = source.tag.replace(_CORE, "!!")
            raise SourceError(spot, f"The tag {quoted(tag)} is not read. Remove it, or quote text that begins with !.")
        if isinstance(source, yaml.ScalarNode):
            return Node(source.value or None, spot, source.style if source.style in ("|", ">") else "")
        if isinstance(source, yaml.SequenceNode):
            return Node([self.node(item) for item in source.value], spot)
        return Node(self._fields(source), spot)

    def _fields(self, source: yaml.Node) -> dict[str, Node]:
        merged: dict[str, Node] = {}
        own: dict[str, Node] = {}
        for key_source, value_source in source.value:
            key, value = self.node(key_source), self.node(value_source)
            if key_source.tag == f"{_CORE}merge":
                for each in value.value if isinstance(value.value, list) else [value]:
                    merged = {**each.fields("What << merges"), **merged}
                continue
            name = key.text("A key") or str(key_source.value)
            if name in own:
                self._remarks.leave_out(own[name].spot, f"{quoted(name)} is given again in line {key.spot.line}.")
            own[name] = Node(None if value_source.tag == f"{_CORE}null" else value.value, key.spot, value.style)
        return merged | own
