"""The values behind `termy_get_context` and `termy_set_context`: a file for each, so that bash needs no JSON."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from npc_termy.speech import Voice
from npc_termy.stored.settings import LASTING


class SharedContext:
    """The conversation's variables, and the settings that outlast it, laid out for one command."""

    def __init__(self, workspace: Path, variables: Mapping[str, Any], voice: Voice) -> None:
        self._settings = voice.settings
        # A termy that was called by another one's command shares its folder, so each sees what the other sets.
        outer = Path(os.environ.get("TERMY_CONTEXT") or workspace / "context")
        self.folder = outer if outer.is_dir() else workspace / "context"
        self.folder.mkdir(exist_ok=True)
        self._given = {
            name: value if isinstance(value, str) else json.dumps(value)
            for name, value in {**variables, **self._settings.values, "tts": "on" if voice.is_on else "off"}.items()
            if re.fullmatch(r"[\w.-]{1,100}", name, re.ASCII)
        }
        for name, value in self._given.items():
            with suppress(FileExistsError), (self.folder / f"value.{name}").open("xb") as file:
                file.write(value.encode(errors="surrogateescape"))

    def changed(self) -> dict[str, str]:
        """Store the settings that the command has set, and return the variables."""
        found = {file.name.removeprefix("value."): file.read_bytes() for file in self.folder.glob("value.*")}
        values = {name: content.decode(errors="surrogateescape") for name, content in found.items()}
        changed = {name: value for name, value in values.items() if value != self._given.get(name)}
        if lasting := {name: changed.pop(name) for name in LASTING if name in changed}:
            self._settings.store(lasting)
        return changed
