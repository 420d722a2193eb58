"""The packs in an NPC's overlay.

A pack is one JSONL file, so one rename adds or replaces it. Its first line describes it, using only keys that the
engine takes as labels.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple

from npcforge_core import NpcForgeError
from npcforge_core.atomic import write_atomically
from npcforge_core.errors import did_you_mean
from npcforge_core.layers import open_layers
from npcforge_core.limits import FILE_BYTES
from npcforge_core.registry import Location

Progress = Callable[[str], None]
Change = Literal["added", "updated", "unchanged"]

_FORMAT = 1
_HEADER_TYPE = "knowledge pack"
_LONGEST_HEADER = 1 << 16
_NAME = re.compile(r"\w[\w.-]{0,59}")


class Contents(NamedTuple):
    entries: Sequence[Mapping[str, Any]]
    origin: str
    """The file, address or program that it was made from."""
    credit: str = ""
    is_generated: bool = False


class Pack(NamedTuple):
    name: str
    file: Path
    entries: int | None = None
    """None for a file that was put in the folder by hand."""
    origin: str = ""
    credit: str = ""
    is_generated: bool = False


def installed(location: Location) -> list[Pack]:
    root = _folder(location)
    return [_describe(file.relative_to(root).with_suffix("").as_posix(), file) for file in location.packs().intents]


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise NpcForgeError(
            f'"{name}" cannot name a pack. Give --name up to 60 letters, digits, "_", "-" and ".", starting with a '
            "letter or a digit."
        )


def add(location: Location, name: str, contents: Contents, progress: Progress) -> tuple[Pack, Change]:
    """Store a pack and index it. If that fails or is interrupted, the folder is put back as it was."""
    check_name(name)
    file, content = _folder(location) / f"{name}.jsonl", _serialise(contents)
    for other in installed(location):
        if other.name == name and other.entries is None:
            raise NpcForgeError(f"{other.file} was not added by this command. Remove it first, or give another --name.")
    with _writing(file):
        before = file.read_bytes() if file.exists() else None
        if content == before:
            build_index(location, progress)
            return _describe(name, file), "unchanged"
        write_atomically(file, content)
        try:
            build_index(location, progress)
        except BaseException:
            if before is None:
                file.unlink()
            else:
                write_atomically(file, before)
            raise
    return _describe(name, file), "added" if before is None else "updated"


def remove(location: Location, name: str) -> Pack:
    packs = {pack.name: pack for pack in installed(location)}
    if (pack := packs.get(name) or packs.get(name.lower())) is None:
        known = f"It has: {', '.join(packs)}." if packs else "It has none."
        raise NpcForgeError(f'{location.name} has no pack "{name}". {did_you_mean(name, packs)}{known}')
    if not pack.file.parent.resolve().is_relative_to(_folder(location).resolve()):
        raise NpcForgeError(f"{pack.file} is in a linked folder, so it is left alone. Remove the link by hand.")
    with _writing(pack.file):
        pack.file.unlink()
    return pack


def build_index(location: Location, progress: Progress) -> None:
    """Fill the cache now, so that the next message does not wait for it."""
    for layer in open_layers(location, progress):
        len(layer)


def _folder(location: Location) -> Path:
    return location.overlay / "packs"


@contextmanager
def _writing(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise NpcForgeError(f"{file} cannot be changed: {error.strerror}.") from error


def _serialise(contents: Contents) -> bytes:
    about = {
        "format": _FORMAT,
        "entries": len(contents.entries),
        "origin": contents.origin,
        "generated": contents.is_generated,
    }
    lines = [{"type": _HEADER_TYPE, "source": about, "license": contents.credit}, *contents.entries]
    text = "".join(json.dumps(line, ensure_ascii=False, separators=(",", ":")) + "\n" for line in lines)
    content = text.encode(errors="backslashreplace")  # a lone surrogate becomes its JSON escape
    if len(content) > FILE_BYTES:
        raise NpcForgeError(f"The pack is past the limit of {FILE_BYTES >> 20} MB. Split it.")
    return content


def read_header(entry: Any) -> tuple[int, str, str, bool] | None:
    """The entry count, origin, credit and whether it is generated, if `entry` is a header that this version knows."""
    match entry:
        case {
            "source": {"format": version, "entries": int(entries), "origin": str(origin), "generated": bool(generated)},
            "license": str(credit),
        } if version == _FORMAT and entry.get("type") == _HEADER_TYPE:
            return entries, origin, credit, generated
    return None


def _describe(name: str, file: Path) -> Pack:
    try:
        with file.open("rb") as lines:
            header = read_header(json.loads(lines.readline(_LONGEST_HEADER)))
    except (OSError, ValueError, RecursionError):
        header = None
    return Pack(name, file, *header) if header else Pack(name, file)
