"""The cache file of an NPC's example vectors. Opening one that is up to date needs neither numpy nor the model."""

import json
import mmap
import os
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from npcforge_core import Setup, write_atomically
from npcforge_semantic._model import Model, find_model, source_of

_MAGIC = b"npcforge-semantic 1 "  # with the format's version; a checksum follows on the same line
_SEALED_NS = 10**18
"""The modification time of a finished file. Any later write changes it, and only then is the checksum read."""


class Vectors(NamedTuple):
    revision: str
    """Of the intents."""
    source: str
    model: Model
    width: int
    counts: Sequence[int]
    """The rows that each intent has for its examples, then those that each has for its counter-examples."""
    rows: int
    """With spare ones at the end, of sentences that were in the NPC before."""
    body: bytes | memoryview
    """The rows as 16-bit floats, then a digest of each row's sentence."""


def open_vectors(setup: Setup) -> Vectors:
    source = source_of(setup)
    path = setup.cache_folder / f"{setup.name[:64]}-{zlib.crc32(os.fsencode(setup.folders[0])):08x}.semantic"
    old = _read(path)
    if old and not (old.source == str(source) and old.model.is_unchanged()):
        old = None
    if old and old.revision == setup.revision:
        return old

    from npcforge_semantic._examples import embed_examples

    new = embed_examples(setup, str(source), old.model if old else find_model(setup, source), old)
    with suppress(OSError):  # a read-only or full disk only costs time
        _write(path, new)
    return new


def _write(path: Path, vectors: Vectors) -> None:
    content = json.dumps(vectors[:-1]).encode() + b"\n" + vectors.body
    write_atomically(path, b"%s%08x\n%s" % (_MAGIC, zlib.crc32(content), content), mode=0o600)
    os.utime(path, ns=(_SEALED_NS, _SEALED_NS))


def _read(path: Path) -> Vectors | None:
    """The file is mapped, so it can be replaced or deleted while an NPC is using it."""
    with suppress(OSError, ValueError, TypeError), path.open("rb") as file:
        first, header = file.readline(), file.readline()
        content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))[len(first) :]
        is_sealed = os.fstat(file.fileno()).st_mtime_ns == _SEALED_NS
        if first.startswith(_MAGIC) and (is_sealed or first.endswith(b"%08x\n" % zlib.crc32(content))):
            revision, source, model, width, counts, rows = json.loads(header)
            return Vectors(revision, source, Model(*model), width, counts, rows, content[len(header) :])
    return None
