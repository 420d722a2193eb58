"""A workflow's results as tags: `<||order||>` is a step's output, and `<||order.items.0.name||>` a field of it."""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from npcforge_core.errors import NpcForgeError


class ResultError(NpcForgeError):
    """A result cannot be used where the author has put it."""

    def __init__(self, tag: str, problem: str) -> None:
        super().__init__(problem)
        self.result = tag.partition(".")[0]


class Results:
    def __init__(self, names: Collection[str], outputs: Mapping[str, str]) -> None:
        self.awaited: dict[str, None] = {}
        """The results that were read before their steps have run."""
        self.names = names
        self._outputs = outputs

    def __contains__(self, tag: str) -> bool:
        return tag.partition(".")[0] in self.names

    def has_arrived(self, tag: str) -> bool:
        return tag.partition(".")[0] in self._outputs

    def __getitem__(self, tag: str) -> str:
        """A field that is absent is an error, since a sentence with a gap in it would mislead."""
        if tag not in self:
            raise KeyError(tag)
        if (value := self.value(tag)) is None:
            name, _, field = tag.partition(".")
            raise ResultError(tag, f'The result "{name}" has no "{field}".')
        return _as_text(value)

    def value(self, tag: str) -> Any:
        name, *fields = tag.split(".")
        if name not in self._outputs:
            self.awaited[name] = None
            return f"<{tag}>"
        if not fields:
            return self._outputs[name].rstrip("\n")
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            # Numbers keep their digits, so that a price stays 9.50.
            value = json.loads(self._outputs[name], parse_float=_Decimal)
            for field in fields:
                if isinstance(value, list):
                    value = len(value) if field == "length" else value[int(field)]
                else:
                    value = value[field]
            return value
        return None


class _Decimal(float):
    def __init__(self, digits: str) -> None:
        self.digits = digits


def _as_text(value: Any) -> str:
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return ", ".join(map(_as_text, value))
    if isinstance(value, _Decimal):
        return value.digits
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
