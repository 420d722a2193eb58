"""Loading plugins, and picking out the parts that a config names."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from npcforge_core import builtin
from npcforge_core.entry_points import PLUGINS, entry_points
from npcforge_core.errors import PluginError, did_you_mean
from npcforge_core.faults import cause_of
from npcforge_core.ndf.model import Config
from npcforge_core.parts import Kind, parts_of
from npcforge_core.version import __version__

BUILT_IN = "builtin"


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
        self._at_hand = [Plugin(BUILT_IN, f"npc-forge {__version__}", parts_of(builtin, kinds))]
        for plugin in extra:
            name = getattr(plugin, "__name__", type(plugin).__name__)
            try:
                self._at_hand.append(Plugin(name, "this program", parts_of(plugin, kinds)))
            except Exception as error:
                raise PluginError(f'The plugin "{name}" is broken: {cause_of(error)}') from error
        self._installed: list[Plugin] | None = None

    def all(self) -> list[Plugin]:
        if self._installed is None:
            self._installed = []
            for point in entry_points(PLUGINS):
                plugin = Plugin(point.name, point.distribution)
                try:
                    self._installed.append(plugin._replace(parts=parts_of(point.load(), self._kinds)))
                except (Exception, SystemExit) as error:  # noqa: BLE001 (a broken plugin must leave the others working)
                    self._installed.append(plugin._replace(error=cause_of(error)))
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
