"""Calling one plugin's hooks, and checking that the parts which they return are usable."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import pluggy

from npcforge_core import hookspecs
from npcforge_core.errors import did_you_mean
from npcforge_core.faults import ContractError, brief
from npcforge_core.tools.functions import FunctionTool

_HOOKS = [name for name in vars(hookspecs) if name.startswith("register_")]


class Kind(NamedTuple):
    hook: str
    noun: str
    method: str


def parts_of(plugin: object, kinds: Mapping[str, Kind]) -> dict[str, dict[str, Any]]:
    """By the key of their kind, then by name."""
    manager = pluggy.PluginManager(hookspecs.PROJECT)  # its own, so that a broken plugin leaves nothing behind
    manager.add_hookspecs(hookspecs)
    _check_hooks(plugin, manager)
    manager.register(plugin)
    callers = {key: getattr(manager.hook, kind.hook) for key, kind in kinds.items()}
    return {key: _by_name(kinds[key], caller()) for key, caller in callers.items() if caller.get_hookimpls()}


def once_set_up(kind: Kind, name: str, part: Any) -> Any:
    """Check what the `set_up` of the part called `name` has left."""
    part = _function_as_tool(kind, part, name)
    if isinstance(part, type) or getattr(part, "name", None) != name or not hasattr(part, kind.method):
        raise ContractError(f'`set_up` left {brief(part)}, not an object with the name "{name}" and `{kind.method}`.')
    return part


def _check_hooks(plugin: object, manager: pluggy.PluginManager) -> None:
    for attribute in dir(plugin):
        if (options := manager.parse_hookimpl_opts(plugin, attribute)) is None:
            if attribute in _HOOKS:
                raise ContractError(f"{attribute} is not marked as a hook. Put @hookimpl above it.")
        elif (hook := options.get("specname") or attribute) not in _HOOKS:
            if not options.get("optionalhook"):
                raise ContractError(f"{hook} is not a hook. {did_you_mean(hook, _HOOKS)}They are {', '.join(_HOOKS)}.")
        elif _needs_arguments(getattr(plugin, attribute)):
            raise ContractError(f"{hook} takes no arguments. A part gets an NPC's config in its `set_up`.")


def _needs_arguments(function: Callable[..., object]) -> bool:
    parameters = inspect.signature(function).parameters.values()
    return any(each.default is each.empty and each.kind is each.POSITIONAL_OR_KEYWORD for each in parameters)


def _by_name(kind: Kind, results: list[Any]) -> dict[str, Any]:
    parts = results[0] if results else None
    if not isinstance(parts, Iterable) or isinstance(parts, str | Mapping) or hasattr(parts, "name"):
        raise ContractError(f"{kind.hook} returned {brief(parts)}, not a list of {kind.noun}s.")
    named = {}
    for part in (_function_as_tool(kind, each) for each in parts):
        if isinstance(part, type):
            raise ContractError(f"{kind.hook} returned the class {part.__name__}. Return {part.__name__}().")
        name = getattr(part, "name", None)
        if not isinstance(name, str) or not (hasattr(part, kind.method) or hasattr(part, "set_up")):
            raise ContractError(f"{kind.hook} returned {brief(part)}, not an object with `name` and `{kind.method}`.")
        if not name or ":" in name or name in named:
            raise ContractError(f'{kind.hook} returned the name "{name}". Give each a name of its own, with no colon.')
        named[name] = part
    return named


def _function_as_tool(kind: Kind, part: Any, name: str | None = None) -> Any:
    if kind.hook != "register_tools" or not inspect.isroutine(part):
        return part
    tool = FunctionTool(part, name)
    tool.parameters  # noqa: B018 (a signature that JSON cannot hold fails now, not in a conversation)
    return tool
