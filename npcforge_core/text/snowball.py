"""Snowball's stemmers. They come in C, and in Python for the versions that PyStemmer has no wheels for."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple


class Library(NamedTuple):
    file: str
    stemmer: Callable[[str], Any]
    """Takes the name of an algorithm."""


@cache
def library() -> Library:
    try:
        import Stemmer
    except ImportError:
        import snowballstemmer

        return Library(snowballstemmer.__file__, snowballstemmer.stemmer)
    return Library(Stemmer.__file__, Stemmer.Stemmer)
