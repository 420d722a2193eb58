"""The NPCs that a gateway serves, kept in step with their files."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from werkzeug.exceptions import NotFound

from npcforge_core import Npc, NpcForgeError, load
from npcforge_core.errors import did_you_mean
from npcforge_core.index.cache import fingerprint
from npcforge_core.loading import load_last_built
from npcforge_core.registry import Listing, Location, listings
from npcforge_gateway.npc_options import unlisted_tools

log = logging.getLogger("npcforge")

_Stamp = tuple[str, float]

_LOOK_EVERY_SECONDS = 0.25
_WAIT_FOR_REBUILD_SECONDS = 1.5
_RETRY_EVERY_SECONDS = 5


class NoSuchNpc(NotFound):
    """It is not installed, or has never loaded."""


class Catalog:
    """NPCs are found by their installed names only, so that a client cannot have a folder of its choice read."""

    def __init__(self, plugins: Sequence[object], only: Sequence[str]) -> None:
        self._plugins = plugins
        self._only = {name.lower() for name in only}
        self._lock = threading.Lock()
        self._served: dict[str, _Served] = {}
        self._listed_at = 0.0

    def names(self) -> list[str]:
        return list(self._list())

    def get(self, name: str) -> Npc:
        name = name.strip().lower()
        is_recent = time.monotonic() - self._listed_at < _LOOK_EVERY_SECONDS
        served = (self._served.get(name) if is_recent else None) or self._list().get(name)
        if served is None:
            raise NoSuchNpc(f'There is no NPC "{name[:100]}". {did_you_mean(name[:100], self._served)}'.strip())
        if (npc := served.current()) is None:
            raise NoSuchNpc(f'The NPC "{name}" cannot be loaded. On the server, `npc-forge validate {name}` says why.')
        return npc

    def preload(self) -> None:
        """It starts no thread, so the process can fork afterwards."""
        for served in self._list().values():
            served.reload(served.stamp())

    def _list(self) -> "dict[str, _Served]":
        with self._lock:
            found = {each.name: each for each in listings() if not each.is_shadowed}
            if self._only:
                found = {name: each for name, each in found.items() if name in self._only}
            kept = {name: served for name, served in self._served.items() if served.listing == found.get(name)}
            self._served = {name: kept.get(name) or _Served(each, self._plugins) for name, each in found.items()}
            self._listed_at = time.monotonic()
            return self._served


class _Served:
    def __init__(self, listing: Listing, plugins: Sequence[object]) -> None:
        self.listing = listing
        self._plugins = plugins
        self._lock = threading.Lock()
        self._npc: Npc | None = None
        self._members: list[Location] = []
        self._failure = ""
        self._stamp: _Stamp | None = None
        self._looked_at = 0.0
        self._loader: threading.Thread | None = None
        self._patient_until = 0.0

    def current(self) -> Npc | None:
        """A quick rebuild is waited for, so that an edit shows at once. During a long one the old NPC talks."""
        with self._lock:
            now = time.monotonic()
            if self._loader and not self._loader.is_alive():
                self._loader = None
            if not self._loader and (self._npc is None or now - self._looked_at >= _LOOK_EVERY_SECONDS):
                self._looked_at = now
                if (stamp := self.stamp()) != self._stamp:
                    self._patient_until = now + _WAIT_FOR_REBUILD_SECONDS
                    self._loader = threading.Thread(target=self.reload, args=[stamp], daemon=True)
                    self._loader.start()
            loader = self._loader
        if loader:
            loader.join(None if self._npc is None else max(self._patient_until - now, 0))
        return self._npc

    def stamp(self) -> _Stamp:
        try:
            location = self.listing.locate()
        except NpcForgeError as error:
            return str(error), 0
        # One that has never loaded may lack only a member, whose files are not known yet.
        period = time.monotonic() // _RETRY_EVERY_SECONDS if self._npc is None else 0
        folders = (folder for each in (location, *self._members) for folder in (*each.sources(), each.packs()))
        return fingerprint(file for folder in folders for file in folder.files()), period

    def reload(self, stamp: _Stamp) -> None:
        name, is_first = self.listing.name, self._npc is None
        try:
            self._npc = load(name, plugins=self._plugins, progress=log.info)
            log.info("Loaded %s." if is_first else "Loaded %s again.", name)
            _point_out_unrun_tools(self._npc)
            if (members := list(_members_of(self._npc))) != self._members:
                self._members = members
                stamp = self.stamp()
            self._failure = ""
        except Exception as error:
            # Another worker may have seen a later good version than this one has, and left it in the cache.
            with suppress(NpcForgeError):
                self._npc = load_last_built(self.listing.locate(), self._plugins) or self._npc
            outcome = "is not served" if self._npc is None else "keeps its last good version"
            is_unexpected = not isinstance(error, NpcForgeError)
            if self._npc or repr(error) != self._failure:
                log.error("%s cannot be loaded, and %s:\n%s", name, outcome, error, exc_info=is_unexpected)
            self._failure = repr(error)
        self._stamp = stamp[0], stamp[1] if self._npc is None else 0


def _point_out_unrun_tools(npc: Npc) -> None:
    """A tool that works in `npc-forge chat` would otherwise just stop working here, with no word of why."""
    if tools := sorted(unlisted_tools(npc)):
        log.info(
            "%s only proposes %s to clients. For the gateway to run a tool: npc-forge config %s gateway.tools --add %s",
            *(npc.name, ", ".join(tools), npc.name, tools[0]),
        )


def _members_of(npc: Npc) -> Iterator[Location]:
    for member in npc.members.values():
        yield Location(member.name, member.folders[0])
        yield from _members_of(member)
