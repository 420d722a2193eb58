"""Putting a plugin's mistakes in words, since front ends show no traceback."""

import json
from typing import Any, TypeVar

from npcforge_core.errors import NpcForgeError

_Expected = TypeVar("_Expected")
_MACHINERY = ("npcforge_core", "pluggy", "importlib", "asyncio")


class ContractError(Exception):
    """A plugin gave the engine something other than what docs/plugins.md asks for."""


def expect(value: object, kind: type[_Expected], what: str, wanted: str) -> _Expected:
    """Return `value` if it is a `kind`. `what` and `wanted` complete the sentence "WHAT 3, not WANTED."."""
    if not isinstance(value, kind):
        raise ContractError(f"{what} {brief(value)}, not {wanted}.")
    return value


def expect_variables(variables: Any) -> None:
    try:
        json.dumps({**variables}, allow_nan=False)
    except (TypeError, ValueError):
        raise ContractError(f"its variables are {brief(variables)}, not JSON values by name.") from None


def brief(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:59]}…"


def cause_of(error: BaseException) -> str:
    """What went wrong, and for a bug the last line of the plugin's own that was running."""
    if isinstance(error, ContractError | NpcForgeError):
        return str(error)
    package, where, step = None, "", error.__traceback__
    while step:
        module = step.tb_frame.f_globals.get("__name__", "")
        own = module.partition(".")[0]
        if own not in _MACHINERY and own == (package := package or own):
            where = f" ({module}, line {step.tb_lineno})"
        step = step.tb_next
    return f"{type(error).__name__}: {error}{where}"
