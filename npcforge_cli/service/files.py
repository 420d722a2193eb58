"""The small files that the commands and the servers share."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from npcforge_core import NpcForgeError, write_atomically
from npcforge_core.paths import state_folder

_VERSION = 1


def folder() -> Path:
    return state_folder() / "gateway"


@contextmanager
def errors_named(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise NpcForgeError(f"{path} cannot be used: {error.strerror}. Check the disk and its permissions.") from error


def read(path: Path) -> dict[str, Any] | None:
    """None if there is no such file, and nothing in it if it is damaged."""
    with errors_named(path):
        try:
            content = json.loads(path.read_bytes())
        except FileNotFoundError:
            return None
        except ValueError:
            return {}
    if not isinstance(content, dict) or not isinstance(version := content.pop("version", None), int):
        return {}
    if version > _VERSION:
        raise NpcForgeError(f"{path} has format version {version}, not {_VERSION}. Upgrade NPC-Forge.")
    return content


def write(path: Path, content: Mapping[str, Any]) -> None:
    with errors_named(path):
        write_atomically(path, json.dumps({"version": _VERSION, **content}, indent=2).encode(), mode=0o600)
