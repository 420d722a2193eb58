"""Commands about the user's own shell, such as `history` or `fg`, which a new bash knows nothing of."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from npc_termy.shell.user_shell import UserShell
from npcforge_core import read_command

# The arguments with which each only lists something, which the user's shell can supply.
_LISTINGS = {"history": r"\d*", "alias": r"(-p)?", "jobs": r"(-l)?"}
# The arguments with which each sets something that is neither the folder nor the environment.
_SETTINGS = {
    **dict.fromkeys(("unalias", "bind", "complete", "logout", "suspend"), r".*"),
    **dict.fromkeys(("source", "."), r"(-- )?(.*/)?\.?(bashrc|bash_profile|bash_aliases|profile|zshrc|zprofile)"),
    "alias": r".*=.*",
    "exec": r"(\ufffd|(\S*/)?(ba|z|fi)sh)( -l)?",
    "exit": r"",
    "hash": r"-r",
    "history": r"-.*",
    "set": r"[-+]o \w+",
    "shopt": r"-[su] .+",
    "ulimit": r"(.* )?(\d+|unlimited)",
    "umask": r"[^-].*",
}
_NEEDING_ITS_STATE = ("fg", "bg", "fc", "disown", "popd", "dirs")
_HISTORY_FILES = {"bash": "~/.bash_history", "zsh": "~/.zsh_history"}


class ShellOnly:
    def __init__(self, command: str, shell: UserShell) -> None:
        self._calls = read_command(command).calls
        self._shell = shell

    def obstacle(self) -> str | None:
        """Why there is no point in running the command."""
        if self._calls and all(map(_sets_something, self._calls)):
            return f"{self._calls[0][0]} would act on the bash that termy starts, and not on your own shell."
        for call in self._calls:
            if not _sets_something(call) and self._reads_what_is_out_of_reach(call):
                return f"{call[0]} needs what only your own shell knows."
        return None

    def remark(self) -> str | None:
        """What did not last of a command that has run, as in `echo ... >> ~/.bashrc && source ~/.bashrc`."""
        if self._calls and _sets_something(last := self._calls[-1]) and last[0] not in ("exit", "exec"):
            return f"The closing {last[0]} did not reach your own shell. Repeat it there."
        return None

    def listings(self, workspace: Path) -> dict[str, Path]:
        """The variables from which scripts/helpers.bash stands in for the builtins that list."""
        names = {call[0] for call in self._calls if _only_lists(call)}
        if self._shell.folder:
            return {f"_termy_{name}": self._shell.folder / name for name in names}
        if "history" in names and (file := self._history_file()):
            with suppress(OSError):
                entries = [line for line in file.read_bytes().splitlines() if not re.fullmatch(rb"#\d+", line)]
                lines = (b"%5d  %s\n" % (at, re.sub(rb"^: \d+:\d+;", b"", each)) for at, each in enumerate(entries, 1))
                (workspace / "history").write_bytes(b"".join(lines))
                return {"_termy_history": workspace / "history"}
        return {}

    def _reads_what_is_out_of_reach(self, call: Sequence[str]) -> bool:
        name, *arguments = call
        if name in _LISTINGS:
            is_listed = self._shell.folder or (name == "history" and self._history_file())
            return not (_only_lists(call) and is_listed)
        if len(self._calls) > 1 and name in ("popd", "disown"):  # after a pushd or a & of the command's own
            return False
        return name in _NEEDING_ITS_STATE or (name in ("kill", "wait") and any(each[:1] == "%" for each in arguments))

    def _history_file(self) -> Path | None:
        name = os.environ.get("HISTFILE") or _HISTORY_FILES.get(self._shell.name or "bash", "")
        return Path(name) if os.path.isfile(name := os.path.expanduser(name)) else None  # noqa: PTH111, PTH113


def _only_lists(call: Sequence[str]) -> bool:
    return _fits(_LISTINGS, call)


def _sets_something(call: Sequence[str]) -> bool:
    return _fits(_SETTINGS, call)


def _fits(table: dict[str, str], call: Sequence[str]) -> bool:
    return call[0] in table and bool(re.fullmatch(table[call[0]], " ".join(call[1:]), re.DOTALL))
