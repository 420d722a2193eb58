"""The changes of folder and environment that a command made in its own bash, as scripts/watch.bash reports them."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

# Each shell keeps these for itself, and a prompt that was written for bash would be noise in another.
_PRIVATE = r"_|PWD|OLDPWD|SHLVL|PS[0-4]|(TERMY_(CONTEXT|PYTHON|TTS|YES)|_termy_.*)"
VENV = "VIRTUAL_ENV"


class Changes(NamedTuple):
    folder: str | None = None
    variables: Mapping[str, str | None] = {}
    """None for one that was unset."""
    left_venv: bool = False

    @classmethod
    def read(cls, workspace: Path) -> "Changes":
        """A command that replaced its shell, or set an exit trap of its own, has left no report."""
        before, after = _snapshot(workspace / "before"), _snapshot(workspace / "after")
        if not before or not after:
            return cls()
        names = [name for name in sorted({*before, *after}) if not re.fullmatch(_PRIVATE, name)]
        variables = {name: after.get(name) for name in names if after.get(name) != before.get(name)}
        left_venv = VENV in variables and VENV in before
        if left_venv:  # the new bash did not know what the old activation had added to the PATH
            folders = after.get("PATH", "").split(os.pathsep)
            variables["PATH"] = os.pathsep.join(each for each in folders if each != f"{before[VENV]}/bin")
        return cls(after.get("PWD") if after.get("PWD") != before.get("PWD") else None, variables, left_venv)

    def apply(self) -> None:
        """Make them in this process, for the commands that follow."""
        if self.folder:
            with suppress(OSError):
                os.chdir(self.folder)
                os.environ.update(OLDPWD=os.environ.get("PWD", ""), PWD=self.folder)
        for name, value in self.variables.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


def _snapshot(file: Path) -> dict[str, str]:
    try:
        fields = os.fsdecode(file.read_bytes()).split("\0")
    except OSError:
        return {}
    if fields[-3:] != ["", "end", ""]:  # what was cut off would pass for variables that the command had unset
        return {}
    pairs = zip(fields[:-1:2], fields[1::2], strict=False)
    return {name: value for name, value in pairs if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)}
