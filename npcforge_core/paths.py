"""Where the user's files are kept."""

import os
import sys
from pathlib import Path
from typing import Literal

_UNDER_HOME = {"data": ".local/share", "cache": ".cache", "state": ".local/state"}


def _home(kind: Literal["data", "cache", "state"]) -> Path:
    if home := os.environ.get("NPCFORGE_HOME"):
        root = Path(home).expanduser().absolute()
        return root if kind == "data" else root / kind

    # Importing platformdirs takes a quarter of termy's whole run, and on Linux it would say just this.
    usual = os.environ.get(f"XDG_{kind.upper()}_HOME") or f"{os.environ.get('HOME') or '~'}/{_UNDER_HOME[kind]}"
    if sys.platform == "linux" and usual.startswith("/"):
        return Path(usual, "npc-forge")

    import platformdirs

    return Path(getattr(platformdirs.PlatformDirs("npc-forge", appauthor=False), f"user_{kind}_dir"))


def npc_folders() -> list[Path]:
    """The folders that hold NPC folders, in order of precedence."""
    folders = [_home("data") / "npcs"]
    if not os.environ.get("NPCFORGE_HOME"):
        # The original NPC-Forge uses this one on every platform, whatever XDG_DATA_HOME says.
        folders.append(Path("~/.local/share/npc-forge/npcs").expanduser())
    return list(dict.fromkeys(folders))


def overlay_folder(npc: str) -> Path:
    return _home("data") / "overlays" / npc


def cache_folder() -> Path:
    return _home("cache")


def state_folder() -> Path:
    return _home("state")


def sessions_folder(npc: str) -> Path:
    return state_folder() / "sessions" / npc
