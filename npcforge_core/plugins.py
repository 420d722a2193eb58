"""Loading plugins, and picking out the parts that a config names."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import pluggy

from npcforge_core import builtin, hookspecs
from npcforge_core.entry_points import PLUGINS, entry_points
from npcforge_core.errors import PluginError, did_you_mean
from npcforge_core.ndf.model import Config
from npcforge_core.tools.functions import FunctionTool
from npcforge_core.version import __version__

BUILT_IN = "builtin"


class Kind(NamedTuple):
    hook: str
    noun: str
    method: str


KINDS = {  # by config key
    "matchers": Kind("register_matchers", "matcher", "match"),
    "sentiment": Kind("register_sentiment_analyzers", "sentiment analyzer", "analyze"),
    "tools": Kind("register_tools", "tool", "run"),
    "fallbacks": Kind("register_fallbacks", "fallback", "answer"),
    "routers": Kind("register_routers", "router", "route"),
}
ALL_KINDS = KINDS | {"sessions": Kind("register_session_stores", "session store", "open")}  # a gateway's setting
COMMANDS = {"commands": Kind("register_commands", "command", "main")}  # apart, so that loading an NPC imports no click


class Plugin(NamedTuple):
    name: str
    origin: str
    parts: Mapping[str, Mapping[str, Any]] = {}
    """By config key, then by name."""
    error: str = ""


class Plugins:
    """Installed plugins are imported only once a config names something that is not built in."""

    def __init__(self, extra: Iterable[object] = (), kinds: Mapping[str, Kind] = ALL_KINDS) -> None:
        self._kinds = kinds
        self._manager = pluggy.PluginManager(hookspecs.PROJECT)
        self._manager.add_hookspecs(hookspecs)
        self._at_hand = [Plugin(BUILT_IN, f"npc-forge {__version__}", self._register(BUILT_IN, builtin))]
        for plugin in extra:
            name = getattr(plugin, "__name__", type(plugin).__name__)
            try:
                self._at_hand.append(Plugin(name, "this program", self._register(name, plugin)))
            except (TypeError, ValueError, pluggy.PluginValidationError) as error:
                raise PluginError(f'The plugin "{name}" is broken: {error}') from error
        self._installed: list[Plugin] | None = None

    def all(self) -> list[Plugin]:
        if self._installed is None:
            self._installed = []
            for point in entry_points(PLUGINS):
                plugin = Plugin(point.name, point.distribution)
                try:
                    self._installed.append(plugin._replace(parts=self._register(point.name, point.load())))
                except (Exception, SystemExit) as error:  # noqa: BLE001 (a broken plugin must leave the others working)
                    self._installed.append(plugin._replace(error=f"{type(error).__name__}: {error}"))
        return self._at_hand + self._installed

    def select(self, key: str, wanted: str) -> Any:
        """`wanted` is a name, or `plugin:name` where several plugins use that name."""
        owner, _, name = wanted.rpartition(":")

        def providers(plugins: Iterable[Plugin]) -> list[Plugin]:
            return [each for each in plugins if name in each.parts.get(key, ()) and owner in ("", each.name)]

        found = providers(self._at_hand)[:1] or providers(self.all())
        if len(found) == 1:
            return found[0].parts[key][name]
        if found:
            choices = " or ".join(f'"{plugin.name}:{name}"' for plugin in found)
            raise PluginError(f'Several plugins have a {ALL_KINDS[key].noun} "{name}". Write {choices}.')
        raise PluginError(self._explain_absence(key, owner, name))

    def named_by(self, config: Config, key: str) -> list[str]:
        """The names in the config's list. `"enabled"` among a fallback's own settings adds it or takes it out.

        That is how NDF 0.0 asks for a language model, so such a config still loads where the plugin is absent.
        """
        names = list(getattr(config, key))
        for name, own in config.options.items() if key == "fallbacks" else ():
            enabled = own.get("enabled") if isinstance(own, dict) else None
            is_listed = any(each.rpartition(":")[2] == name for each in names)
            if enabled is False:
                names = [each for each in names if each.rpartition(":")[2] != name]
            elif enabled is True and not is_listed and any(name in each.parts.get(key, ()) for each in self.all()):
                names.append(name)
        return names

    def _explain_absence(self, key: str, owner: str, name: str) -> str:
        known = [each for plugin in self.all() for each in plugin.parts.get(key, ())]
        broken = [f' The plugin "{each.name}" failed to load: {each.error}' for each in self.all() if each.error]
        distribution = f"npcforge-{(owner or name).replace('_', '-')}"
        return (
            f'No installed plugin has a {ALL_KINDS[key].noun} "{name}". {did_you_mean(name, known)}'
            f"Install the one that does (by convention, {distribution}) in the environment that runs NPC-Forge, "
            f'or take the name out of "{key}".{"".join(broken)}'
        )

    def _register(self, name: str, plugin: object) -> dict[str, dict[str, Any]]:
        self._manager.register(plugin, f"{name}-{id(plugin)}")
        try:
            self._manager.check_pending()  # a misspelt hook
            # The others are unregistered again below, so each hook's result is this plugin's alone.
            results = {key: getattr(self._manager.hook, kind.hook)() for key, kind in self._kinds.items()}
            return {key: _by_name(key, self._kinds[key], found[0]) for key, found in results.items() if found}
        finally:
            self._manager.unregister(plugin)


def _by_name(key: str, kind: Kind, parts: Iterable[Any]) -> dict[str, Any]:
    named = {}
    for part in parts:
        if key == "tools" and callable(part) and not hasattr(part, kind.method):
            part = FunctionTool(part)
            part.parameters  # noqa: B018 (a signature that JSON cannot hold fails now, not in a conversation)
        if isinstance(part, type) or not isinstance(getattr(part, "name", None), str) or not hasattr(part, kind.method):
            raise TypeError(f"{kind.hook} returned {part!r}, not an object with `name` and `{kind.method}`")
        named[part.name] = part
    return named
