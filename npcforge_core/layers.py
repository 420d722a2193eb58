"""An NPC's config and datasets from the cache, which is rebuilt when their files have changed."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from npcforge_core.index.cache import cached_store, fingerprint, last_store
from npcforge_core.index.dataset import Dataset
from npcforge_core.index.store import pack_store
from npcforge_core.ndf.diagnostics import Report
from npcforge_core.ndf.model import Config
from npcforge_core.registry import Location

if TYPE_CHECKING:
    from npcforge_core.ndf.reader import Source

Progress = Callable[[str], None]

_QUIET_SECONDS = 1.0


def open_layers(location: Location, progress: Progress | None = None, *, with_packs: bool = True) -> list[Dataset]:
    """The readers and the compiler are imported only when a cache has to be built."""
    tell, config = paced(location.name, progress), _open_config(location)
    compiled_in = config.lang, config.tools

    def open_layer(name: str, key: str, read: Callable[[Report], "Source"]) -> Dataset:
        def build() -> bytes:
            from npcforge_core.index.build import compile_source

            source = read(report := Report(wants_warnings=False))
            report.raise_errors()
            return compile_source(source, key, tell)

        return Dataset(cached_store(name, location.folder, key, build), config)

    sources, packs = location.sources(), location.packs()
    files = [file for folder in sources for file in folder.files() if file != folder.config]
    own = open_layer(location.name, fingerprint(files, compiled_in), lambda report: _read(location, report, tell))
    if not packs.intents or not with_packs:
        return [own]

    def read_packs(report: Report) -> "Source":
        from npcforge_core.ndf.reader import read_intents

        return read_intents([packs], own.config, own.definitions, report, tell)

    # Packs are large, so they are rebuilt for what they inherit and not for each edit of the NPC's intents.
    inherited = compiled_in, own.store.header["definitions"]
    return [own, open_layer(f"{location.name}.packs", fingerprint(packs.files(), inherited), read_packs)]


def last_built_layers(location: Location) -> list[Dataset]:
    """As they were when they last compiled, or none if the cache no longer has them."""
    settings, own, packs = (last_store(location.name + part, location.folder) for part in (".config", "", ".packs"))
    if settings is None or own is None:
        return []
    config = Config.from_settings(settings.header["config"])
    stores = [own, packs] if packs is not None and location.packs().intents else [own]
    return [Dataset(store, config) for store in stores]


def _open_config(location: Location) -> Config:
    """It has a cache of its own, so that changing a setting does not compile the intents again."""
    files = [folder.config for folder in location.sources() if folder.config]
    key = fingerprint(files, location.name)

    def build() -> bytes:
        from npcforge_core.ndf.config import read_config

        config = read_config(files, report := Report())
        if any(each.severity == "error" for each in report.diagnostics):
            _read(location, report, lambda step: None)  # so that one run reports every error
        report.raise_errors()
        settings = config._replace(name=config.name or location.name).settings()
        return pack_store({"fingerprint": key, "config": settings}, {})

    return Config.from_settings(cached_store(f"{location.name}.config", location.folder, key, build).header["config"])


def _read(location: Location, report: Report, progress: Progress) -> "Source":
    from npcforge_core.ndf.reader import read_npc

    return read_npc(location.sources(), report, progress)


def paced(name: str, progress: Progress | None) -> Progress:
    """A quick build says nothing."""
    last = time.monotonic()

    def tell(step: str) -> None:
        nonlocal last
        if progress and time.monotonic() - last >= _QUIET_SECONDS:
            last = time.monotonic()
            progress(f"Preparing {name}: {step}")

    return tell
