"""Reading the `nlu` section: examples with their annotations, synonyms, lookup tables and regexes."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from npcforge_cli.importers.model import Remarks, SourceError, Spot, quoted
from npcforge_cli.importers.rasa.nodes import Node, block_lines

_KINDS = ("intent", "synonym", "lookup", "regex")
_ANNOTATION = re.compile(r"\[([^\[\]]+)\](?:\(([^():]+)(?::([^()]+))?\)|(\{[^{}]*\}|\[\s*\{[^\[\]]*\}\s*\]))")


class Mention(NamedTuple):
    text: str
    entity: str
    value: str
    role: str = ""


class Line(NamedTuple):
    text: str
    spot: Spot


class Annotated(NamedTuple):
    parts: list[str | Mention]
    spot: Spot

    @property
    def text(self) -> str:
        return "".join(part if isinstance(part, str) else part.text for part in self.parts)

    @property
    def mentions(self) -> list[Mention]:
        return [part for part in self.parts if isinstance(part, Mention)]


class Nlu:
    def __init__(self, remarks: Remarks) -> None:
        self.examples: dict[str, list[Annotated]] = {}
        self.lists: dict[str, dict[str, list[Line]]] = {kind: defaultdict(list) for kind in _KINDS[1:]}
        """The synonyms, lookup tables and regexes, each by name."""
        self.spots: dict[tuple[str, str], Spot] = {}
        """Where each kind and name is first met."""
        self._remarks = remarks

    def read(self, section: Node) -> None:
        for item in section.items('"nlu"'):
            fields = item.fields('An item of "nlu"')
            if not (kind := next((kind for kind in _KINDS if kind in fields), "")):
                self._remarks.leave_out(item.spot, "This item is not an intent, synonym, lookup or regex.")
                continue
            if not (name := fields[kind].text(f"The name of the {kind}")):
                raise SourceError(item.spot, f"This {kind} has no name. Write one after the colon.")
            for key in fields.keys() - {kind, "examples"}:
                self._remarks.leave_out(fields[key].spot, f"The {quoted(key)} of {quoted(name)}.")
            lines = list(self._lines(fields["examples"])) if "examples" in fields else []
            self.spots.setdefault((kind, name), item.spot)
            if kind == "intent":
                self.examples.setdefault(name, []).extend(map(self._annotated, lines))
            else:
                self.lists[kind][name] += lines

    def _lines(self, examples: Node) -> Iterator[Line]:
        if not isinstance(examples.value, str):
            yield from (line for item in examples.items('"examples"') if (line := self._listed(item)).text)
            return
        if examples.style == ">":
            raise SourceError(examples.spot, 'After ">" YAML runs the examples together. Write "examples: |".')
        for text, spot in block_lines(examples):
            if text.startswith("-"):
                yield from [Line(text[1:].strip(), spot)] if text[1:].strip() else []
            elif not text.startswith("#"):
                self._remarks.leave_out(spot, f'{quoted(text)} does not begin with "- ", so it is not an example.')

    def _listed(self, item: Node) -> Line:
        if not isinstance(item.value, dict) or "text" not in item.value:
            return Line(item.text("An example"), item.spot)
        for key in item.value.keys() - {"text"}:
            self._remarks.leave_out(item.value[key].spot, f"The {quoted(key)} of an example.")
        return Line(item.value["text"].text("An example"), item.spot)

    def _annotated(self, line: Line) -> Annotated:
        text, position = " ".join(line.text.split()), 0
        parts: list[str | Mention] = []
        for found in _ANNOTATION.finditer(text):
            parts += [text[position : found.start()], self._mention(found, line.spot)]
            position = found.end()
        return Annotated([*parts, text[position:]], line.spot)

    def _mention(self, found: re.Match[str], spot: Spot) -> str | Mention:
        text, entity, value, details = found.groups()
        if entity:
            return Mention(text, entity.strip(), (value or text).strip())
        try:
            parsed = json.loads(details)
            first, *others = parsed if isinstance(parsed, list) else [parsed]
            mention = Mention(text, str(first["entity"]), str(first.get("value", text)), str(first.get("role") or ""))
        except (ValueError, KeyError):
            mend = 'Write it as {"entity": "name"}, in straight double quotes.'
            self._remarks.leave_out(spot, f"The annotation of {quoted(text)} cannot be read. {mend}")
            return text
        if others:
            self._remarks.leave_out(spot, f"All but the first entity of {quoted(text)}: a value fills one slot.")
        for key in first.keys() - {"entity", "value", "role"}:
            self._remarks.leave_out(spot, f"The {quoted(key)} of the entity {quoted(text)}.")
        return mention
