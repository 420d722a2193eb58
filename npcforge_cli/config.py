"""`npc-forge config`: an NPC's settings, and the user's overlay on them."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import click

from npcforge_cli.completion import npc_names
from npcforge_cli.filesystem import plain_os_errors
from npcforge_cli.output import json_option, show, show_json, show_progress, show_table
from npcforge_core import Config, DatasetError, NpcForgeError, PluginError
from npcforge_core.errors import did_you_mean
from npcforge_core.ndf.diagnostics import Place, Report
from npcforge_core.plugins import KINDS, Plugins
from npcforge_core.registry import Location, locate


@click.command(context_settings={"ignore_unknown_options": True}, short_help="Show or change an NPC's settings.")
@click.argument("npc", shell_complete=npc_names)
@click.argument("key", required=False)
@click.argument("value", required=False)
@click.option("--add", is_flag=True, help="Append VALUE to a list, such as matchers or tools.")
@click.option("--unset", is_flag=True, help="Take KEY out of the overlay, so that the NPC's own setting applies.")
@json_option
def config(npc: str, key: str | None, value: str | None, add: bool, unset: bool, as_json: bool) -> None:
    """Show an NPC's settings, or set one in your overlay, which survives upgrades.

    VALUE is JSON, or plain text, or names with commas between them. A dotted KEY reaches into an object.

    \b
      npc-forge config termy threshold 0.8
      npc-forge config termy tools --add roll_dice
    """
    if (unset and (key is None or value is not None or add)) or (add and value is None):
        raise click.UsageError("Give KEY --unset, or KEY --add VALUE.")
    from npcforge_core.ndf.config import OLDER_NAMES

    location, key = locate(npc), key and OLDER_NAMES.get(key, key)
    if key is not None and (unset or value is not None):
        _change(location, key, value, add)
        _check_with_plugins(location, key)
    settings = _effective(location)
    if key is None:
        _show_all(location, settings, as_json)
        return
    if (found := _get(settings, steps := key.split("."))) is None:
        found = _described(steps).get("default")
    if found is None and not unset and value is None:
        raise NpcForgeError(f'{location.name} has no setting "{key}". {did_you_mean(key, settings)}'.strip())
    if as_json or (value is None and not unset):
        show_json(found)
    else:
        show(f"{key} is now {json.dumps(found, ensure_ascii=False)}")


def _effective(location: Location) -> dict[str, Any]:
    from npcforge_core.ndf.config import read_config

    merged = read_config([folder.config for folder in location.sources() if folder.config], report := Report())
    report.raise_errors()
    settings = merged.settings()
    return settings | {"name": merged.name or location.name, "log_misses": settings.get("log_misses", False)}


def _show_all(location: Location, settings: dict[str, Any], as_json: bool) -> None:
    from npcforge_core.ndf.documents import read_document

    if as_json:
        show_json(settings)
        return
    file = location.overlay / "config.json"
    own = entry.value if file.exists() and (entry := read_document(file, Report())) else {}
    rows = [[key, json.dumps(value, ensure_ascii=False), "overlay" * (key in own)] for key, value in settings.items()]
    show_table(["setting", "value", ""], [row for row in rows if row[0] != "ndf"])
    show(f"\nNPC:     {location.folder}\nOverlay: {location.overlay}")


def _change(location: Location, key: str, text: str | None, add: bool) -> None:
    from npcforge_cli.editing import EditedFile, ndf_versions
    from npcforge_core.ndf.config import check_settings
    from npcforge_core.ndf.documents import Entry

    file, steps = location.overlay / "config.json", key.split(".")
    value = None if text is None else _parse(steps, text)
    if value is not None:
        _refuse_unknown(steps)
    if add:
        if not isinstance(current := _get(_effective(location), steps, absent=[]), list | tuple):
            raise NpcForgeError(f'"{key}" is not a list, so nothing can be added to it. Leave out --add.')
        value = [*current, *(each for each in (value if isinstance(value, list) else [value]) if each not in current)]

    # Only the new value is checked, so that this command can mend an overlay that has a wrong one.
    if value is not None:
        check_settings(Entry(_with({}, steps, value), Place(file)), report := Report())
        if problems := report.diagnostics:
            raise NpcForgeError(f'"{key}" was not set: {problems[0].problem} {problems[0].mend}')
        for name in value if key in KINDS else ():
            Plugins().select(key, name)
    with plain_os_errors():
        if not isinstance((edited := EditedFile(file)).value, dict):
            raise NpcForgeError(f"{file} does not hold an object, so it is left as it is. Edit it by hand.")
        edited.write({"ndf": ndf_versions()[-1]} | _with(edited.value, steps, value))


def _refuse_unknown(steps: Sequence[str]) -> None:
    """Plugins have keys of their own at the top, but none inside ours."""
    known = _described(steps[:-1]).get("properties") if steps[1:] else None
    if known and steps[-1] not in known:
        mend = did_you_mean(steps[-1], known).strip() or f"It has {', '.join(known)}."
        raise NpcForgeError(f'"{".".join(steps[:-1])}" has no setting "{steps[-1]}". {mend}')


def _check_with_plugins(location: Location, key: str) -> None:
    """Only a plugin knows its settings. They may be set one at a time, so what it still objects to is no error."""
    from npcforge_core.loading import load_without_packs

    settings, available = Config.from_settings(_effective(location)), Plugins()
    with suppress(PluginError):
        parts = [available.select(kind, name) for kind in KINDS for name in available.named_by(settings, kind)]
        if key.partition(".")[0] in settings.options and any(hasattr(part, "set_up") for part in parts):
            try:
                load_without_packs(location, show_progress)
            except DatasetError as error:
                show(f"{location.name} will not load until this is mended:\n{error}", err=True, fg="yellow")


def _described(steps: Sequence[str]) -> dict[str, Any]:
    """The schema of a setting, which is empty for a plugin's."""
    from npcforge_core.ndf.schema import load_schema

    part = schema = load_schema("config")
    for step in steps:
        part = part.get("properties", {}).get(step, {})
    return {**schema["$defs"].get(part.get("$ref", "").rpartition("/")[2], {}), **part}


def _parse(steps: Sequence[str], text: str) -> Any:
    if (kind := _described(steps).get("type")) == "string":
        return text
    try:
        value = json.loads(text)
        json.dumps(value, allow_nan=False)
    except ValueError:
        if kind != "array":
            return text
        # A starter is a sentence, whose commas are its own.
        return [text] if steps[-1] == "starters" else [name.strip() for name in text.split(",") if name.strip()]
    return value


def _get(settings: Any, steps: Sequence[str], absent: Any = None) -> Any:
    for step in steps:
        settings = settings.get(step) if isinstance(settings, dict) else None
    return absent if settings is None else settings


def _with(settings: Any, steps: Sequence[str], value: Any) -> dict[str, Any]:
    """A copy with `value` at `steps`; None removes what is there."""
    changed = dict(settings) if isinstance(settings, dict) else {}
    changed[steps[0]] = (_with(changed.get(steps[0]), steps[1:], value) or None) if steps[1:] else value
    return {key: part for key, part in changed.items() if key != steps[0] or part is not None}
