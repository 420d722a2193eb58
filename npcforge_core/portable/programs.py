"""Authors' patterns, tags, wildcards and regexes as trees, so that another runtime needs no parser."""

import fnmatch
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

import numpy as np

from npcforge_core.text import patterns
from npcforge_core.text.bounded_regex import BoundedRegex
from npcforge_core.text.markup import Markup, MarkupError, Tag, parse_markup

_WILDCARD_PART = re.compile(r"\[!?+\]?+[^\]]*\]|.", re.DOTALL)
_GROUPS = {patterns.Series: "series", patterns.Choice: "choice", patterns.AnyOrder: "any order"}


class Programs:
    def __init__(self, rules: Mapping[str, str]) -> None:
        self.rules: dict[str, Any] = {}
        """Those that the patterns so far have used."""
        self.characters: list[tuple[int, ...]] = []
        """Sets of characters. Each lists the code points at which it begins and ceases to hold, in turn."""
        self._sources = rules

    def pattern(self, source: str) -> dict[str, Any]:
        return self._pattern(patterns.parse_pattern(source))

    def markup(self, texts: Iterable[str]) -> dict[str, Any]:
        trees = {}
        for text in dict.fromkeys(text for text in texts if "<||" in text):
            with suppress(MarkupError):  # validation has refused it in any text that is rendered
                trees[text] = self._markup(parse_markup(text))
        return trees

    def slot_type(self, name: str, definition: str | Mapping[str, str]) -> dict[str, Any]:
        if name == "string":  # free text is the same for everyone
            return {}
        if not isinstance(definition, str):
            return {"values": list(definition.items())}
        regex, nodes = BoundedRegex(definition), list[Any]()
        self._regex(regex.root, nodes, {})
        program = {"nodes": nodes, "approximate": regex.approximate, "needs_a_symbol": regex.needs_a_symbol}
        return {"regex": program}

    def _pattern(self, node: patterns.Node) -> dict[str, Any]:
        match node:
            case patterns.Words(keys):
                return {"kind": "words", "keys": keys}
            case patterns.Gap():
                return {"kind": "gap", **node._asdict()}
            case patterns.Maybe(part):
                return {"kind": "maybe", "part": self._pattern(part)}
            case patterns.Rule(name):
                if name not in self.rules:
                    self.rules[name] = self.pattern(self._sources[name])
                return {"kind": "rule", "name": name}
            case _:
                return {"kind": _GROUPS[type(node)], "parts": [self._pattern(part) for part in node.parts]}

    def _markup(self, markup: Sequence[Markup]) -> list[Any]:
        nodes: list[Any] = []
        for node in markup:
            if isinstance(node, str | Tag):
                nodes.append(node if isinstance(node, str) else node._asdict())
                continue
            name, format_name, options = node.condition
            wildcards = [[each, self._wildcard(each)] for each in options]
            condition = {"name": name, "format": format_name, "options": wildcards or None}
            sides = {"if_so": self._markup(node.then), "otherwise": self._markup(node.otherwise)}
            nodes.append({"condition": condition, **sides})
        return nodes

    def _wildcard(self, option: str) -> list[str | int]:
        """Each part is "*", a character, or the number of a set of them."""
        return [
            part if len(part) == 1 and part != "?" else self._set(re.compile(fnmatch.translate(part)[: -len(r"\Z")]))
            for part in _WILDCARD_PART.findall(option.casefold())
        ]

    def _regex(self, node: tuple[Any, ...], nodes: list[Any], numbers: dict[int, int]) -> int:
        """Add `node` after its parts, and return its number. A back-reference shares its group's."""
        if id(node) in numbers:
            return numbers[id(node)]
        fields: dict[str, Any]
        match node:
            case ("character", test):
                fields = {"set": self._set(test)}
            case ("anchor", test, name):
                fields = {"name": name, "multiline": bool(test.flags & re.MULTILINE), "empty": bool(test.match(""))}
                if name.endswith("BOUNDARY"):
                    fields["set"] = self._set(re.compile(r"\w", test.flags & re.ASCII))
                elif not name.startswith("AT_"):
                    fields["name"] = "FAILURE"
            case ("repeat", body, least, most):
                fields = {"body": self._regex(body, nodes, numbers), "least": int(least), "most": int(most)}
            case ("look", body, ahead, wanted):
                fields = {"body": self._regex(body, nodes, numbers), "ahead": ahead, "wanted": wanted}
            case _:
                fields = {"parts": [self._regex(part, nodes, numbers) for part in node[1]]}
        nodes.append({"kind": node[0], **fields})
        return numbers.setdefault(id(node), len(nodes) - 1)

    def _set(self, test: re.Pattern[str]) -> int:
        if (edges := _edges(test)) not in self.characters:
            self.characters.append(edges)
        return self.characters.index(edges)


@lru_cache(maxsize=1024)
def _edges(test: re.Pattern[str]) -> tuple[int, ...]:
    """Trying every character leaves nothing to another engine's idea of case, or of a letter."""
    found = "".join(test.findall(_every_character())).encode("utf-32-le", "surrogatepass")
    holds = np.zeros(sys.maxunicode + 2, np.int8)
    holds[np.frombuffer(found, "<u4")] = 1
    return tuple(np.flatnonzero(np.diff(holds, prepend=np.int8(0))).tolist())


@cache
def _every_character() -> str:
    return np.arange(sys.maxunicode + 1, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
