"""The conversation that carries on from one run of termy to the next, one for each terminal."""

import os
import time
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import PurePath
from typing import Any, NamedTuple

from npc_termy import screen
from npc_termy.reading import referents, states
from npc_termy.reading.reader import GATEWAY_KEY
from npcforge_core import Reply, Session, StateError

_FORGOTTEN_AFTER = 30 * 60  # seconds
_PREFIX = "terminal@"
_KEY, _VERSION = "termy", 1  # what termy adds to the stored state
_ANSWER_KEY, _ANSWER_VERSION = "termy_answer", 1


class Answer(NamedTuple):
    """What a model made of `phrase`: an intent, or a text, a command or both."""

    phrase: str
    text: str = ""
    command: str = ""
    intent: str = ""
    destroys: bool = False


class Memory:
    """Without a name it is the terminal's own, which is a convenience: it expires, and its faults stop nothing."""

    def __init__(self, npc: str, name: str | None) -> None:
        self._is_named = name is not None
        self._session = Session(npc, _PREFIX + _this_terminal() if name is None else name)

    def forget(self) -> None:
        self._session.forget()

    def recall(self) -> dict[str, Any]:
        state, _ = self._read()
        state.pop(_ANSWER_KEY, None)
        return state

    def last_answer(self) -> Answer | None:
        """The last that the user accepted of a model, for `--keep`."""
        stored = self._read()[0].get(_ANSWER_KEY)
        if not isinstance(stored, dict) or stored.get("version") != _ANSWER_VERSION:
            return None
        fields: list[Any] = [stored.get(name) for name in Answer._fields]
        return Answer(*fields) if list(map(type, fields)) == list(map(type, Answer(""))) else None

    def set_last_answer(self, answer: Answer | None) -> None:
        self._amend({}, {_ANSWER_KEY: answer and {"version": _ANSWER_VERSION, **answer._asdict()}})

    def record_the_talk(self, state: Mapping[str, Any]) -> None:
        """Of a turn whose command was declined or failed, store only what a model needs for "no, the other way"."""
        if "recent" in state:
            self._amend(state, {"recent": state["recent"]})

    def link(self, state: Mapping[str, Any]) -> None:
        """Store which session on a gateway `state` belongs to, and nothing else of it."""
        self._amend(state, {GATEWAY_KEY: state[GATEWAY_KEY]})

    def record(self, before: Mapping[str, Any], reply: Reply) -> None:
        """Store what `reply` changed. The rest is read afresh, since its command may have called termy itself."""
        latest, named_at = self._read()
        state = dict(reply.state or before or latest)
        if not state:
            return
        if _ANSWER_KEY in latest:
            state.setdefault(_ANSWER_KEY, latest[_ANSWER_KEY])
        old, new = before.get("variables", {}), state["variables"]
        kept = {name: value for name, value in latest.get("variables", {}).items() if name in new or name not in old}
        state["variables"] = kept | {name: value for name, value in new.items() if value != old.get(name)}
        if state["referents"] == before.get("referents", []):
            state["referents"] = latest.get("referents", [])
        if not self._is_named:  # or the next request, whatever it was, could be taken for the answer
            state = states.without_questions(state)

        folder, now = referents.working_folder(), time.time()
        state["referents"] = [referents.anchored(each, folder) for each in state["referents"]]
        named_now = {PurePath(value).name for value in reply.slots.values()}
        values = [each["value"] for each in referents.named_in(state)]
        named_at = {value: now if PurePath(value).name in named_now else named_at.get(value, now) for value in values}
        try:
            self._session.write(state | {_KEY: {"version": _VERSION, "folder": folder, "named_at": named_at}})
        except StateError as error:
            if self._is_named:
                raise
            screen.note(f"This will not be remembered: {error}")

    def _amend(self, state: Mapping[str, Any], keys: Mapping[str, Any]) -> None:
        """Change only `keys`. If nothing is stored yet, a blank state of `state`'s version takes them."""
        kept = self.recall() or (state and {"version": state["version"], "variables": {}, "referents": []})
        if kept:
            self.record(kept, Reply("", "exact match", state={**kept, **keys}))

    def _read(self) -> tuple[dict[str, Any], dict[str, float]]:
        """The state without what has expired, and when each referent was last named."""
        Session.forget_idle(prefix=_PREFIX, seconds=_FORGOTTEN_AFTER)
        try:
            state = dict(self._session.read() or {})
        except StateError:
            if self._is_named:
                raise
            return {}, {}
        own = state.pop(_KEY, None)
        try:
            named_at = {value: float(when) for value, when in own["named_at"].items()} if own else {}
            has_moved = bool(own) and (own["version"] != _VERSION or own["folder"] != referents.working_folder())
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
            return state | {"referents": []}, {}
        if not state:
            return {}, {}

        expired = {value for value, when in named_at.items() if time.time() - when > _FORGOTTEN_AFTER}

        def holds(referent: referents.Referent) -> bool:
            return referent["value"] not in expired and not (has_moved and referents.is_relative(referent))

        state = states.changed(state, lambda each: {"referents": list(filter(holds, each["referents"]))})
        if str(state["variables"].get(referents.ACTIVE_FILE)) in expired:
            del state["variables"][referents.ACTIVE_FILE]
        return state, {value: when for value, when in named_at.items() if value not in expired}


def _this_terminal() -> str:
    """A terminal's processes share a session id. Its device would not do: the next window to open gets the same."""
    if not hasattr(os, "getsid"):
        return str(os.getppid())
    host = f"{zlib.crc32(os.fsencode(os.uname().nodename)):08x}"  # a home folder may be shared
    session = os.getsid(0)
    if session == os.getpid() and not _has_a_terminal():  # a program has detached it, so the id is new each time
        with suppress(OSError):
            session = os.getsid(os.getppid())
    return f"{host}-{session}"


def _has_a_terminal() -> bool:
    try:
        os.close(os.open("/dev/tty", os.O_RDONLY))
    except OSError:
        return False
    return True
