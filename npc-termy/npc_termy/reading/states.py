"""A team's state holds one of the same shape for each of its members."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

State = Mapping[str, Any]


def all_in(state: State) -> Iterator[State]:
    yield state
    for member in state.get("members", {}).values():
        yield from all_in(member)


def of_the_speaker(state: State) -> State:
    own = state.get("members", {}).get(state.get("speaker"))
    return of_the_speaker(own) if own else state


def changed(state: State, change: Callable[[State], State]) -> dict[str, Any]:
    """A copy in which it and each member's have the keys that `change` gives for them."""
    members = {name: changed(own, change) for name, own in state.get("members", {}).items()}
    return {**state, **change(state), **({"members": members} if members else {})} if state else {}


def without_questions(state: State) -> dict[str, Any]:
    """A router keeps a question of its own as its note."""
    return changed(state, lambda own: {"question": None} | ({"note": ""} if own.get("note") else {}))
