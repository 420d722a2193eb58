"""Misspelt keys in tools and in the nodes of a structure, where NDF 0.0 allows any key."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from npcforge_core.errors import did_you_mean
from npcforge_core.ndf.calls import TERMINAL, arguments_of, name_of
from npcforge_core.ndf.diagnostics import Place, Report
from npcforge_core.ndf.schema import load_schema


def check_inner_keys(fields: Mapping[str, Any], place: Place, report: Report) -> None:
    def check(keys: Iterable[str], known: Iterable[str], what: str, at: Place) -> None:
        absent = tuple(key for key in known if key not in keys)
        for key in (key for key in keys if key not in known):
            if hint := _hint(key, absent):
                report.warn(at.at(key), f'"{key}" is not a key of {what}.', hint)

    parts = load_schema("intent")["$defs"]
    for number, tool in enumerate(fields.get("tools", ())):
        if isinstance(tool, dict):
            check(tool, parts["tool"]["properties"], "a tool", at := place.at("tools", number))
            if name_of(tool) == TERMINAL and isinstance(tool.get("arguments"), dict):
                check(arguments_of(tool) or (), ["command"], TERMINAL, at.at("arguments"))
    for number, path in enumerate(fields.get("structure", ())):
        for step, node in enumerate(path):
            check(node, parts["node"]["properties"], "a node", place.at("structure", number, step))


@lru_cache(maxsize=1024)
def _hint(key: str, known: tuple[str, ...]) -> str:
    return did_you_mean(key.lower(), known, cutoff=0.75).strip()
