"""The container of a compiled dataset: a JSON header and named arrays of numbers. It holds nothing executable."""

import json
import struct
import zlib
from collections.abc import Mapping
from functools import cached_property
from mmap import mmap
from typing import Any

_MAGIC = b"NPCX"
_FORMAT_VERSION = 1
_PREAMBLE = struct.Struct("<4sIIIQ")  # magic, format version, checksum of the rest, header bytes, file bytes
CHECKED_FROM = _PREAMBLE.size


class DamagedStoreError(ValueError):
    """The bytes are not a whole store of this format."""


def pack_store(header: Mapping[str, Any], arrays: Mapping[str, Any]) -> bytes:
    """`arrays` holds flat buffers, such as `bytes`, `array.array` or numpy arrays."""
    body = bytearray()
    layout = {}
    for name, array in arrays.items():
        view = memoryview(array)
        layout[name] = len(body), view.nbytes, view.format
        body += view.tobytes() + bytes(-view.nbytes % 8)  # every array starts aligned
    head = json.dumps([header, layout]).encode()
    head += b" " * (-len(head) % 8)
    checksum = zlib.crc32(body, zlib.crc32(head))
    preamble = _PREAMBLE.pack(_MAGIC, _FORMAT_VERSION, checksum, len(head), CHECKED_FROM + len(head) + len(body))
    return preamble + head + body


class Store:
    def __init__(self, content: bytes | mmap) -> None:
        try:
            magic, version, self.checksum, head_bytes, file_bytes = _PREAMBLE.unpack_from(content)
            if (magic, version, file_bytes) != (_MAGIC, _FORMAT_VERSION, len(content)):
                raise DamagedStoreError
            header, layout = json.loads(content[CHECKED_FROM : CHECKED_FROM + head_bytes])
            self.header: dict[str, Any] = dict(header)
            self._layout: dict[str, Any] = dict(layout)
        except (struct.error, ValueError, TypeError) as error:
            raise DamagedStoreError from error
        self._body = memoryview(content)[CHECKED_FROM + head_bytes :]

    @cached_property
    def content_checksum(self) -> int:
        """The same for the same dataset on any machine, which the header, with its files' times, is not."""
        return zlib.crc32(self._body)

    def __getitem__(self, name: str) -> "memoryview[Any]":
        start, length, item_format = self._layout[name]
        view: memoryview[Any] = self._body[start : start + length].cast(item_format)
        return view
