from pathlib import Path

import pytest
from platformdirs import PlatformDirs

from npcforge_core import paths


@pytest.mark.parametrize("root", ["", "/somewhere/else", "relative"])
def test_the_folders_are_those_that_platformdirs_gives(monkeypatch, root):
    monkeypatch.delenv("NPCFORGE_HOME")
    for kind in ("DATA", "CACHE", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", root and f"{root}/{kind}")
    expected = PlatformDirs("npc-forge", appauthor=False)
    assert paths.overlay_folder("a") == Path(expected.user_data_dir, "overlays/a")
    assert paths.cache_folder() == Path(expected.user_cache_dir)
    assert paths.sessions_folder("a") == Path(expected.user_state_dir, "sessions/a")
