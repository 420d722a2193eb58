"""Lists and string look-ups laid out as flat arrays, so that reading one entry reads nothing else."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, chain
from typing import Any
from zlib import crc32

from npcforge_core.index.store import Store

Arrays = dict[str, Any]


def encode(text: str) -> bytes:
    return text.encode(errors="surrogatepass")  # JSON and command lines can both hold lone surrogates


def scatter(text: str) -> int:
    """A repeatable draw. Checksums of similar texts have patterns in their low bits, which the multiplication hides."""
    return crc32(encode(text)) * 2654435761 >> 24


class _Rows:
    """A list of lists of numbers."""

    def __init__(self, store: Store, name: str) -> None:
        self._starts, self._items = store[f"{name}.starts"], store[f"{name}.items"]

    def __getitem__(self, row: int) -> Sequence[int]:
        return self._items[self._starts[row] : self._starts[row + 1]]

    @staticmethod
    def pack(name: str, rows: Sequence[Sequence[int]]) -> Arrays:
        return {f"{name}.starts": _starts(rows), f"{name}.items": array("I", chain.from_iterable(rows))}


class Strings:
    """A list of strings."""

    def __init__(self, store: Store, name: str) -> None:
        self._starts, self._text = store[f"{name}.starts"], store[f"{name}.text"]

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, number: int) -> str:
        return str(self._text[self._starts[number] : self._starts[number + 1]], "utf-8", "surrogatepass")

    @staticmethod
    def pack(name: str, strings: Iterable[str]) -> Arrays:
        encoded = [encode(string) for string in strings]
        return {f"{name}.starts": _starts(encoded), f"{name}.text": b"".join(encoded)}


class Names(Strings):
    """A list of distinct strings, with a hash table from each to its position."""

    def __init__(self, store: Store, name: str) -> None:
        super().__init__(store, name)
        self._buckets = store[f"{name}.buckets"]

    def __contains__(self, string: str) -> bool:
        return self.find(string) is not None

    def find(self, string: str) -> int | None:
        wanted, buckets, starts = encode(string), self._buckets, self._starts
        bucket = crc32(wanted) % len(buckets)
        while after := buckets[bucket]:
            if self._text[starts[after - 1] : starts[after]] == wanted:
                return int(after) - 1
            bucket = (bucket + 1) % len(buckets)
        return None

    @staticmethod
    def pack(name: str, strings: Iterable[str]) -> Arrays:
        strings = list(strings)
        buckets = array("I", [0]) * (2 * len(strings) + 1)  # zero is an empty bucket
        for after, string in enumerate(strings, 1):
            bucket = crc32(encode(string)) % len(buckets)
            while buckets[bucket]:
                bucket = (bucket + 1) % len(buckets)
            buckets[bucket] = after
        return Strings.pack(name, strings) | {f"{name}.buckets": buckets}


class Lookup:
    """A map from strings to lists of numbers."""

    def __init__(self, store: Store, name: str) -> None:
        self._keys, self._rows = Names(store, f"{name}.keys"), _Rows(store, name)

    def __getitem__(self, key: str) -> Sequence[int]:
        row = self._keys.find(key)
        return () if row is None else self._rows[row]

    @staticmethod
    def pack(name: str, mapping: Mapping[str, Sequence[int]]) -> Arrays:
        return Names.pack(f"{name}.keys", mapping) | _Rows.pack(name, list(mapping.values()))


def _starts(rows: Sequence[Sequence[int]]) -> "array[int]":
    return array("Q", accumulate(map(len, rows), initial=0))
