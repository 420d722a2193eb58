"""From a name or a folder to an NPC, through the cache."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from npcforge_core.errors import PluginError
from npcforge_core.index.cache import cached_store, fingerprint, last_store
from npcforge_core.index.dataset import Dataset
from npcforge_core.index.store import Store, pack_store
from npcforge_core.ndf.diagnostics import Report
from npcforge_core.ndf.model import Config, Intent
from npcforge_core.npc import Npc
from npcforge_core.part_setup import Setup, set_up
from npcforge_core.plugins import KINDS, Plugins
from npcforge_core.registry import Location, locate

if TYPE_CHECKING:
    from npcforge_core.ndf.reader import Source

Progress = Callable[[str], None]

_QUIET_SECONDS = 1.0


def load(npc: str | os.PathLike[str], *, plugins: Iterable[object] = (), progress: Progress | None = None) -> Npc:
    """Open an installed NPC by its name, or any NPC by its folder.

    `plugins` are modules or objects with hooks, beside the installed ones. While a long build runs, `progress` is
    called with a line of text about once a second.
    """
    location = locate(npc)
    return _assemble(location, open_layers(location, progress), plugins, progress)


def load_last_built(location: Location, plugins: Iterable[object]) -> Npc | None:
    """The NPC as it was when it last compiled, if the cache still has it."""
    settings, own, packs = (last_store(location.name + part, location.folder) for part in (".config", "", ".packs"))
    if settings is None or own is None:
        return None
    config = Config.from_settings(settings.header["config"])
    stores = [own, packs] if packs is not None and location.packs().intents else [own]
    return _assemble(location, [Dataset(store, config) for store in stores], plugins)


def load_without_packs(
    location: Location, progress: Progress | None = None, plugins: Iterable[object] = (), report: Report | None = None
) -> Npc:
    """`report` gets the plugins' warnings."""
    return _assemble(location, open_layers(location, progress, with_packs=False), plugins, progress, report=report)


def without_routers(npc: Npc) -> Npc:
    """The NPC's own intents, with nothing between them and a message."""
    own = npc.intents
    assert isinstance(own, Dataset)
    if not npc.routers:
        return npc
    return _assemble(Location(npc.name, npc.folders[0]), [Dataset(own.store, own.config._replace(routers=()))], ())


def load_variant(npc: Npc, intents: Sequence[Intent], progress: Progress = lambda step: None) -> Npc:
    """Compile `npc` with other intents, in memory and without its packs."""
    from npcforge_core.index.build import compile_source
    from npcforge_core.ndf.reader import Source

    own = npc.intents
    assert isinstance(own, Dataset)
    content = compile_source(Source(own.config, own.definitions, list(intents), own.entries), "", progress)
    return _assemble(Location(npc.name, npc.folders[0]), [Dataset(Store(content), own.config._replace(routers=()))], ())


def _assemble(
    location: Location,
    layers: Sequence[Dataset],
    plugins: Iterable[object],
    progress: Progress | None = None,
    employers: Sequence[Location] = (),
    report: Report | None = None,
) -> Npc:
    available, config = Plugins(plugins := tuple(plugins)), layers[0].config
    members: dict[str, Npc] = {}

    def load_member(member: Location) -> Npc:
        if member.folder.resolve() in [each.folder.resolve() for each in (*employers, location)]:
            raise PluginError(f'"{member.name}" would be a member of itself.')
        if member.name in members:
            raise PluginError(f'There is already a member called "{member.name}".')
        members[member.name] = _assemble(
            member, open_layers(member, progress), plugins, progress, [*employers, location]
        )
        return members[member.name]

    try:
        parts = {key: [available.select(key, name) for name in available.named_by(config, key)] for key in KINDS}
    except PluginError as error:
        raise PluginError(f'The config of "{location.name}" cannot be met. {error}') from error
    setup = Setup(location, layers[0], _paced(location.name, progress), load_member, available, report)
    ready = {key: [set_up(key, part, setup) for part in own] for key, own in parts.items()}
    return Npc(location, layers, ready, members)


def open_layers(location: Location, progress: Progress | None = None, *, with_packs: bool = True) -> list[Dataset]:
    """The readers and the compiler are imported only when a cache has to be built."""
    tell, config = _paced(location.name, progress), _open_config(location)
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


def _paced(name: str, progress: Progress | None) -> Progress:
    """A quick build says nothing."""
    last = time.monotonic()

    def tell(step: str) -> None:
        nonlocal last
        if progress and time.monotonic() - last >= _QUIET_SECONDS:
            last = time.monotonic()
            progress(f"Preparing {name}: {step}")

    return tell
