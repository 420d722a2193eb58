"""Speaking answers through the configured `tts` program."""

import re
import shlex
import shutil
import subprocess
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import npcforge_core
from npc_termy import screen
from npc_termy.stored.settings import Settings, termy_overlay
from npcforge_core import Npc, printable

_USUAL_PROGRAMS = ("espeak-ng", "espeak", "say", "spd-say")


class Voice:
    """It is off until the user asks for it: by switching it on, or by naming a program in a config of their own."""

    def __init__(self, npc: Npc) -> None:
        self.settings = Settings(npc)
        self._npc = npc
        self._chosen: Any = None
        if _sets_tts(npc.folders[1]):
            self._chosen = npc.config.options.get("tts")
        elif _sets_tts(termy_overlay(npc)):
            self._chosen = npcforge_core.load("termy").config.options.get("tts")

    @property
    def is_on(self) -> bool:
        stored = self.settings.values.get("tts")
        return self._chosen not in (False, "off") and (stored == "on" if stored else bool(self._chosen))

    @cached_property
    def program(self) -> list[str]:
        """The command that speaks its last argument; empty if there is none."""
        configured = self._chosen or self._npc.config.options.get("tts")
        if isinstance(configured, str) and configured not in ("", "on", "off"):
            with suppress(ValueError):
                return shlex.split(configured)
            return [configured]
        return list(filter(shutil.which, _USUAL_PROGRAMS))[:1]

    def speak(self, text: str) -> None:
        if not self.is_on or not (words := printable(text).lstrip("- \n")):  # a leading dash would be an option
            return
        if problem := self.problem():
            screen.note(problem)
            return
        with suppress(OSError):
            quiet = subprocess.DEVNULL
            subprocess.run([*self.program, words], stdin=quiet, stdout=quiet, stderr=quiet, check=False)

    def problem(self) -> str | None:
        if self._chosen in (False, "off"):
            return "Your config forbids speech. To allow it: npc-forge config termy tts --unset"
        if self.program and shutil.which(self.program[0]):
            return None
        name = self.program[0] if self.program else _USUAL_PROGRAMS[0]
        return f"Nothing can be spoken until {name} is installed. To name another: npc-forge config termy tts PROGRAM"


def switch_voice(npc: Npc, position: str) -> int:
    voice = Voice(npc)
    voice.settings.store({"tts": position})
    screen.answer(f"The voice is {position}.")
    if position == "on" and (problem := voice.problem()):
        screen.warn(problem)
    return 0


def _sets_tts(overlay: Path) -> bool:
    """A merged config does not say which file a setting came from."""
    try:
        return bool(re.search(rb'"tts"\s*:', (overlay / "config.json").read_bytes()))
    except OSError:
        return False
