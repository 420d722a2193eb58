"""What "it" means. The engine remembers a path as it was typed, which names another file after a `cd`."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from npc_termy.reading import states
from npcforge_core import Reply, read_command

Referent = Mapping[str, str]
"""An entry of a state's `referents`."""

ACTIVE_FILE = "active_file"
"""The variable in which the original's datasets keep "it"."""
_MOVING = ("cd", "pushd", "popd")


def working_folder() -> str:
    """Empty in a folder that has been deleted."""
    try:
        return str(Path.cwd())
    except OSError:
        return ""


def may_change_folder(commands: Iterable[str]) -> bool:
    return any(call[0] in _MOVING for command in commands for call in read_command(command).calls)


def folder_after(reply: Reply, folder: str) -> str:
    """Where the commands leave the shell. Only a plain `cd` at their end can be foreseen."""
    commands = [str(call.arguments.get("command", "")) for call in reply.calls]
    if not any(word in command for command in commands for word in _MOVING):
        return folder
    calls = read_command(reply.command or "").calls
    moves = [call for call in calls if call[0] in _MOVING]
    if not moves:
        return folder
    targets = [word for word in moves[0][1:] if word != "--"] or ["~"]
    is_plain = not re.search(r"^-|[\ufffd*?\[]", targets[0]) and not re.search(r"[(|]", " ".join(commands))
    if moves != calls[-1:] or moves[0][0] != "cd" or not is_plain or os.environ.get("CDPATH"):
        return ""
    return absolute(targets[0], folder) or ""


def placed(reply: Reply, before: Mapping[str, Any], folder: str, next_folder: str) -> dict[str, Any]:
    """The reply's state, with the paths that were named in `folder` made absolute."""
    moves = next_folder != folder or (not folder and folder_after(reply, "/") != "/")

    def place(own: Mapping[str, Any]) -> dict[str, Any]:
        known = [*own.get("referents", ())]
        if moves and len(reply.tools) > 1:  # each of several requests may have been made in another folder
            known = [each for each in known if each["family"] != "path"]
        known = [anchored(each, folder) for each in known]
        known = [each for each in known if not (moves and is_relative(each))]
        return {"referents": [each for at, each in enumerate(known) if each not in known[:at]]}

    state = states.changed(reply.state, place) or {"referents": []}
    known = state["referents"]
    files = [each for each in known if each["family"] == "path" and each["type"] != "directory"]
    keeps_its_own = any("_context" in str(call.arguments.get("command")) for call in reply.calls)
    if files and known != before.get("referents") and not is_relative(files[0]) and not keeps_its_own:
        state["variables"] = {**state["variables"], ACTIVE_FILE: files[0]["value"]}
    return state


def landed(reply: Reply, state: Mapping[str, Any]) -> str | None:
    """After "move a.txt to backup", "it" is the file in its new place and not the folder."""
    named = [
        each["value"] for each in state["referents"][:2] if each["family"] == "path" and each["slot"] in reply.slots
    ]
    if len(named) < 2 or reply.risk == "read" or not named[0].startswith("/"):
        return None
    path = Path(named[0], Path(named[1]).name)
    return str(path) if os.path.lexists(path) else None


def meant(reply: Reply, before: Mapping[str, Any], text: str) -> list[str]:
    """The values that came from earlier turns and not from `text`."""
    earlier = {each["value"] for each in named_in(before)}
    values = [value for value in reply.slots.values() if value in earlier and value not in text]
    active = before.get("variables", {}).get(ACTIVE_FILE)
    if active and any(f"termy_get_context {ACTIVE_FILE}" in _unquoted(call.arguments) for call in reply.calls):
        values.append(str(active))
    return list(dict.fromkeys(values))


def named_in(state: Mapping[str, Any]) -> list[Referent]:
    """With those of a team's members."""
    return [each for own in states.all_in(state) for each in own.get("referents", ())]


def only_those_in(command: str, state: Mapping[str, Any], folder: str) -> dict[str, Any]:
    """After a command that no intent wrote, "it" can only be something that the command names."""
    import shlex

    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)  # for the words of a redirection too
    lexer.whitespace_split = True
    try:
        words = set(lexer)
    except ValueError:
        words = set()
    named = {*words, *(absolute(word, folder) for word in words)}

    def narrow(own: Mapping[str, Any]) -> dict[str, Any]:
        return {
            "referents": [each for each in own["referents"] if {each["value"], each["value"].rstrip("/")} & named],
            "variables": {name: value for name, value in own["variables"].items() if name != ACTIVE_FILE},
        }

    return states.changed(state, narrow)


def anchored(referent: Referent, folder: str) -> Referent:
    """A wildcard stays as it is, since `find -name` would match nothing with a folder before it."""
    if referent["type"] == "glob" and not re.search(r"[*?\[]", referent["value"]):
        referent = {**referent, "type": "path"}
    if is_relative(referent) and referent["type"] != "glob":
        referent = {**referent, "value": absolute(referent["value"], folder) or referent["value"]}
    if referent["type"] not in ("path", "file", "directory") or not (path := referent["value"]).startswith("/"):
        return referent
    # Knowing its kind spares "delete it" the question of whether a file or a folder is meant.
    if os.path.exists(path):  # noqa: PTH110 (never raises)
        if not Path(path).is_dir():
            return {**referent, "type": "file"}
        # The slash tells a command that takes either; after a link's name it would mean the link's target.
        return {**referent, "type": "directory", "value": path if Path(path).is_symlink() else path.rstrip("/") + "/"}
    return {**referent, "type": "file"} if referent["type"] == "path" and Path(path).suffix else referent


def is_relative(referent: Referent) -> bool:
    """Neither absolute nor on another host, as in `web:/srv`."""
    return referent["family"] == "path" and not re.match(r"/|[\w.@-]+:[/~]|[\w.-]+@[\w.-]+:", referent["value"])


def file_referent(path: str) -> Referent:
    return {"slot": "file", "type": "path", "family": "path", "value": path}


def absolute(path: str, folder: str) -> str | None:
    whole = Path(folder, os.path.expanduser(path))  # noqa: PTH111 (never raises)
    if not whole.is_absolute():
        return None
    if ".." in whole.parts and "\0" not in path:  # after a link, ".." is not the folder that the text suggests
        whole = Path(os.path.realpath(whole.parent), whole.name)
    return os.path.normpath(whole)


def _unquoted(arguments: Mapping[str, Any]) -> str:
    return str(arguments.get("command", "")).replace('"', "").replace("'", "")
