"""The shell that termy was started from, and the function that `termy --init` defines in it.

That function makes a private folder, lists its history, aliases and jobs there, and afterwards reads the file
`changes`: records of a kind, a name and a value, each field ended by NUL. It evaluates none of them.
"""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from npc_termy import screen
from npc_termy.options import SHELLS
from npc_termy.shell.changes import VENV, Changes

_VERSION = "1"


class UserShell:
    def __init__(self, functions: Collection[str]) -> None:
        self.functions = functions
        """Those that only termy's own bash has."""
        # Taken out of the environment, so that a termy that is called by a command does not answer for this one.
        version, _, rest = os.environ.pop("TERMY_HANDOFF", "").partition(":")
        name, _, folder = rest.partition(":")
        is_set_up = version == _VERSION and name in SHELLS
        if version and not is_set_up:
            screen.note("This shell has the script of another version of termy. Open a new one.")
        self.folder = Path(folder) if is_set_up else None
        self.name = name if is_set_up else Path(os.environ.get("SHELL", "")).name

    def remember(self, command: str, *, wrap: bool = True) -> bool:
        """Put the command in the shell's history, if it can be run from there."""
        if not self.folder or not command:
            return False
        from npc_termy.shell.requoting import for_shell, same_words

        line = for_shell(command, self.name, self.functions) if wrap else same_words(command, self.name)
        if line:
            self._send("history", "", line)
        return bool(line)

    def adopt(self, changes: Changes) -> None:
        if not self.folder:
            self._explain_loss(changes)
            return
        if changes.left_venv:  # first, since the environment's own `deactivate` puts back an old PATH
            self._send("leave-venv", "", "")
        if changes.folder:
            self._send("cd", "", changes.folder)
        for name, value in changes.variables.items():
            self._send("unset" if value is None else "export", name, value or "")
        if venv := changes.variables.get(VENV):
            self._send("enter-venv", "", "")
            screen.note(f"{venv} is active. To leave it: deactivate")

    def _send(self, *fields: str) -> None:
        # After Ctrl-Z the function has moved on and removed the folder.
        with suppress(OSError), Path(self.folder or "", "changes").open("ab") as file:
            file.write(b"".join(os.fsencode(field) + b"\0" for field in fields))

    def _explain_loss(self, changes: Changes) -> None:
        lost = ["folder"] * bool(changes.folder) + ["environment"] * bool(changes.variables)
        if not lost or "TERMY_CONTEXT" in os.environ:  # called by another termy's command, not from a prompt
            return
        shell = self.name if self.name in SHELLS else "bash"
        line, file = {
            "bash": ('eval "$(termy --init bash)"', "~/.bashrc"),
            "zsh": ('eval "$(termy --init zsh)"', "~/.zshrc"),
            "fish": ("termy --init fish | source", "~/.config/fish/config.fish"),
        }[shell]
        screen.warn(
            f"Your shell's {' and '.join(lost)} did not change: no program can change the shell that started it.\n"
            f"Type the command yourself, or let termy do it by adding this to {file}: {line}"
        )
