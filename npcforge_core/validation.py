"""Everything that is wrong in an NPC's files, in one run."""

import os
from collections.abc import Iterable
from typing import Any

from npcforge_core.errors import PluginError
from npcforge_core.loading import load_without_packs
from npcforge_core.ndf.diagnostics import DatasetError, Diagnostic, Place, Report
from npcforge_core.ndf.model import Config
from npcforge_core.plugins import KINDS, Plugins
from npcforge_core.registry import Location, locate
from npcforge_core.tools.functions import FunctionTool


def validate(npc: str | os.PathLike[str], *, plugins: Iterable[object] = ()) -> list[Diagnostic]:
    """Return every error and warning in an NPC's files, its overlay and its packs."""
    from npcforge_core.ndf.call_checks import Signature, check_calls
    from npcforge_core.ndf.reader import read_intents, read_npc

    location, report, plugins = locate(npc), Report(), tuple(plugins)
    source = read_npc(location.sources(), report)
    drafts = list(source.drafts)
    if (packs := location.packs()).intents:
        drafts += read_intents([packs], source.config, source.definitions, report, lambda step: None).drafts
    parts = _check_names(location, source.config, Plugins(plugins), report)
    tools, refusals = [part for part in parts if hasattr(part, "parameters")], list[Diagnostic]()
    if any(hasattr(part, "set_up") for part in parts) and all(each.severity != "error" for each in report.diagnostics):
        try:  # only a plugin knows its own settings
            tools = list(load_without_packs(location, plugins=plugins, report=report).tools.values())
        except DatasetError as error:
            refusals += error.diagnostics
    signatures = {
        tool.name: Signature(getattr(tool, "parameters", {}), isinstance(tool, FunctionTool)) for tool in tools
    }
    check_calls(drafts, source.config, signatures, report)
    return [*refusals, *report.diagnostics]


def _check_names(location: Location, config: Config, available: Plugins, report: Report) -> list[Any]:
    """Return the parts that the config names, and report those that are not installed."""
    configs, parts = [folder.config for folder in location.sources() if folder.config], []

    def file_with(name: str) -> Place:
        return Place(next((file for file in reversed(configs) if name.encode() in file.read_bytes()), configs[0]))

    for key in KINDS:
        for name in available.named_by(config, key):
            try:
                parts.append(available.select(key, name))
            except PluginError as error:
                problem, _, mend = str(error).partition(". ")
                report.error(file_with(name).at(key), f"{problem}.", mend)
    for name, own in config.options.items():
        if isinstance(own, dict) and own.get("enabled") is True and name not in [part.name for part in parts]:
            mend = f"Install the one that does (by convention, npcforge-{name})."
            report.warn(file_with(name).at(name, "enabled"), f'No installed plugin has a fallback "{name}".', mend)
    return parts
