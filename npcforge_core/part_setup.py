"""What a plugin's part is given to set itself up for one NPC."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from npcforge_core.errors import NpcForgeError, NpcNotFoundError, PluginError
from npcforge_core.faults import cause_of
from npcforge_core.index.cache import cached_store, fingerprint
from npcforge_core.index.dataset import Dataset
from npcforge_core.index.store import pack_store
from npcforge_core.ndf.diagnostics import DatasetError, Diagnostic, Place, Report
from npcforge_core.ndf.model import Config, Intent
from npcforge_core.npc import Npc
from npcforge_core.parts import once_set_up
from npcforge_core.paths import cache_folder
from npcforge_core.plugins import KINDS, Plugins
from npcforge_core.registry import Location, locate
from npcforge_core.tools.protocol import Tool


class Setup:
    """`load` passes one to the `set_up` of each part that has that method, and uses the part that it returns."""

    def __init__(
        self,
        location: Location,
        dataset: Dataset,
        progress: Callable[[str], None],
        load_member: Callable[[Location], Npc],
        plugins: Plugins,
        report: Report | None,
    ) -> None:
        self.name: str = location.name
        self.config: Config = dataset.config
        self.intents: Mapping[str, Intent] = dataset
        self.folders: Sequence[Path] = location.folder, location.overlay
        self.tags: Mapping[str, Sequence[str]] = dataset.definitions.tags
        self.revision: str = dataset.revision
        """It changes when the intents do, so a part can tell whether a file of its own is stale."""
        self._dataset = dataset
        self._progress = progress
        self._location = location
        self._load_member = load_member
        self._plugins = plugins
        self._report = report

    @property
    def cache_folder(self) -> Path:
        """Every NPC and plugin shares it, and the user may empty it at any time."""
        return cache_folder()

    def sentences_of(self, intent: str) -> list[str]:
        """An intent's inputs, then samples of its patterns, in which "{name}" stands for a slot's value."""
        return self._dataset.sentences_of(intent)

    def progress(self, text: str) -> None:
        """Tell the user how long work is going. Call it freely: about one line a second is shown."""
        self._progress(text)

    def settings(self, key: str, schema: Mapping[str, Any]) -> dict[str, Any]:
        """The config's object under `key`, checked against a JSON Schema, with the defaults of its properties."""
        given = self.config.options.get(key)
        if given is None or isinstance(given, dict):
            given = {name: value for name, value in (given or {}).items() if value is not None}
        stamp = fingerprint((), given, schema)

        def check() -> bytes:
            from npcforge_core.ndf.schema import Checker

            problems = Checker(schema, Report()).problems(given)
            if found := [Diagnostic("error", self._place([key, *steps]), *words) for steps, *words in problems]:
                raise DatasetError(found)
            return pack_store({"fingerprint": stamp}, {})

        # Importing jsonschema takes as long as a whole run of termy, so the cache notes what has passed.
        cached_store(f"{self.name}.{key}.settings", self._location.folder, stamp, check)
        return {name: own["default"] for name, own in schema.get("properties", {}).items() if "default" in own} | given

    def error(self, place: Sequence[str | int], problem: str, mend: str) -> DatasetError:
        """An error to raise about a setting, such as that at `("llm", "model")`. It names the file that has it."""
        return DatasetError([Diagnostic("error", self._place(place), problem, mend)])

    def warn(self, place: Sequence[str | int], problem: str, mend: str) -> None:
        """Have `validate` point out a setting that loads but looks wrong."""
        if self._report:
            self._report.warn(self._place(place), problem, mend)

    def tool(self, name: str) -> Tool:
        """An installed plugin's tool for the part's own use, whether or not the config's `tools` has it."""
        tool: Tool = set_up("tools", self._plugins.select("tools", name), self)
        return tool

    def path(self, text: str) -> Path:
        """A path that the config gives: in the overlay if it is there, and otherwise from the NPC's folder."""
        own, overlay = (folder / os.path.expanduser(text) for folder in self.folders)  # noqa: PTH111 (never raises)
        return overlay if os.path.exists(overlay) else own  # noqa: PTH110 (never raises)

    def member(self, npc: str) -> Npc:
        """Load an NPC that a router may hand turns to: one in a folder of this NPC's, or else an installed one."""
        try:
            return self._load_member(locate(self.path(npc)))
        except NpcNotFoundError:
            if Path(npc).name != npc:
                raise
        return self._load_member(locate(npc, by_name_only=True))

    def _place(self, steps: Sequence[str | int]) -> Place:
        from npcforge_core.ndf.documents import read_document

        def depth(file: Path) -> int:
            value = entry.value if (entry := read_document(file, Report())) else None
            for reached, step in enumerate(steps):
                try:
                    value = value[step]  # type: ignore[index]
                except (LookupError, TypeError):
                    return reached
            return len(steps)

        files = [folder.config for folder in reversed(self._location.sources()) if folder.config]
        return Place(max(files, key=depth, default=self._location.folder / "config.json")).at(*steps)


def set_up(key: str, part: Any, setup: Setup) -> Any:
    if not hasattr(part, "set_up"):
        return part
    try:
        made = part.set_up(setup)
        return once_set_up(KINDS[key], part.name, part if made is None else made)
    except NpcForgeError:
        raise
    except Exception as error:
        raise PluginError(f'"{part.name}" could not be set up for "{setup.name}": {cause_of(error)}') from error
