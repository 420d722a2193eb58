"""The installed NPCs and plugins. Scanning for them takes longer than the rest of a turn, so the list is cached."""

import json
import os
import sys
import zlib
from contextlib import suppress
from importlib import import_module
from typing import Any, NamedTuple

from npcforge_core.atomic import write_atomically
from npcforge_core.paths import cache_folder

PLUGINS = "npcforge"
NPCS = "npcforge.npcs"
_FORMAT_VERSION = 1


class EntryPoint(NamedTuple):
    name: str
    target: str
    """`module` or `module:attribute`."""
    distribution: str

    def load(self) -> Any:
        module, _, attributes = self.target.partition(":")
        found = import_module(module)
        for attribute in filter(None, attributes.split(".")):
            found = getattr(found, attribute)
        return found


def entry_points(group: str) -> list[EntryPoint]:
    """Sorted by name."""
    # Installing or removing a distribution changes the folder on the import path that holds it.
    stamp = [_FORMAT_VERSION, *([folder, _changed(folder)] for folder in sys.path)]
    file = cache_folder() / f"entry-points-{zlib.crc32(os.fsencode(sys.prefix)):08x}.json"
    with suppress(OSError, ValueError, KeyError, TypeError):
        cached = json.loads(file.read_bytes())
        if cached["stamp"] == stamp:
            return [EntryPoint(*fields) for fields in cached[group]]
    found = {each: _scan(each) for each in (PLUGINS, NPCS)}
    with suppress(OSError):
        write_atomically(file, json.dumps({"stamp": stamp, **found}).encode())
    return found[group]


def _changed(folder: str) -> int | None:
    try:
        return os.stat(folder or ".").st_mtime_ns  # noqa: PTH116
    except OSError:
        return None


def _scan(group: str) -> list[EntryPoint]:
    from importlib import metadata

    return sorted(
        EntryPoint(
            point.name, point.value.partition("[")[0].replace(" ", ""), f"{point.dist.name} {point.dist.version}"
        )
        for point in metadata.entry_points(group=group)
        if point.dist
    )
