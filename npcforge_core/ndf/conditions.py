"""Whether the conditions in a `when` hold."""

from collections.abc import Mapping
from typing import Any


def meets(when: Mapping[str, Any], variables: Mapping[str, Any]) -> bool:
    """Whether conditions, written as an intent's `when`, all hold."""
    return all(_holds(wanted, variables.get(name)) for name, wanted in when.items())


def _holds(wanted: Any, actual: Any) -> bool:
    if wanted is None or isinstance(wanted, bool):
        return bool(actual) == bool(wanted)
    if isinstance(wanted, list):
        return any(_holds(each, actual) for each in wanted)
    if isinstance(wanted, str):
        return actual is not None and str(actual).casefold() == wanted.casefold()
    try:
        number = float(actual or 0)  # a slot's value is text
    except (TypeError, ValueError, OverflowError):
        return False
    bounds = wanted if isinstance(wanted, dict) else {"min": wanted, "max": wanted}
    return bool(bounds.get("min", number) <= number <= bounds.get("max", number))
