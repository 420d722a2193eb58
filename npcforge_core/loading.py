"""From a name or a folder to an NPC: its compiled layers, joined to the parts that its config names."""

import os
from collections.abc import Iterable, Sequence

from npcforge_core.errors import PluginError
from npcforge_core.index.dataset import Dataset
from npcforge_core.index.store import Store
from npcforge_core.layers import Progress, last_built_layers, open_layers, paced
from npcforge_core.ndf.diagnostics import Report
from npcforge_core.ndf.model import Intent
from npcforge_core.npc import Npc
from npcforge_core.part_setup import Setup, set_up
from npcforge_core.plugins import KINDS, Plugins
from npcforge_core.registry import Location, locate


def load(npc: str | os.PathLike[str], *, plugins: Iterable[object] = (), progress: Progress | None = None) -> Npc:
    """Open an installed NPC by its name, or any NPC by its folder.

    `plugins` are modules or objects with hooks, beside the installed ones. While a long build runs, `progress` is
    called with a line of text about once a second.
    """
    location = locate(npc)
    return _assemble(location, open_layers(location, progress), plugins, progress)


def load_last_built(location: Location, plugins: Iterable[object]) -> Npc | None:
    """The NPC as it was when it last compiled, if the cache still has it."""
    layers = last_built_layers(location)
    return _assemble(location, layers, plugins) if layers else None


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
    setup = Setup(location, layers[0], paced(location.name, progress), load_member, available, report)
    ready = {key: [set_up(key, part, setup) for part in own] for key, own in parts.items()}
    return Npc(location, layers, ready, members)
