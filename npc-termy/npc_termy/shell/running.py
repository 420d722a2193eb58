"""Running a reply's commands in bash, and bringing back what they changed."""

import os
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from npc_termy import screen
from npc_termy.exits import NOT_RUN, TermyError
from npc_termy.reading import referents
from npc_termy.reading.reader import Reading
from npc_termy.shell import programs
from npc_termy.shell.changes import Changes
from npc_termy.shell.context import SharedContext
from npc_termy.shell.shell_only import ShellOnly
from npc_termy.shell.user_shell import UserShell
from npc_termy.shell.workspace import new_workspace
from npc_termy.speech import Voice
from npc_termy.stored.memory import Memory
from npcforge_core import Conversation, Npc, Reply

_NOT_FOUND = 127
_SCRIPTS = Path(__file__).with_name("scripts")


class Runner:
    def __init__(self, npc: Npc, memory: Memory, *, yes: bool) -> None:
        self.memory = memory
        self.voice = Voice(npc)
        self._npc = npc
        self._yes = yes
        self._shell = UserShell(programs.functions_of(npc))
        self._named_missing: set[str] = set()
        if yes:
            os.environ["TERMY_YES"] = "1"  # for commands that call termy again

    def needs_a_yes(self, reading: Reading) -> bool:
        reply = reading.reply
        is_trusted = reply.sure and not reading.gateway
        return bool(reply.calls) and not (is_trusted and (self._yes or reply.permission == "yolo"))

    def refusal(self, reading: Reading) -> str | None:
        """Why a workflow would not do what its commands say."""
        calls = reading.reply.calls
        if reading.gateway and reading.has_placeholders:
            return "its steps wait for each other's results, so termy can run it only in-process, with --gateway off."
        last = max((at for at, call in enumerate(calls) if call.step), default=0)
        if referents.may_change_folder([call.command for call in calls[:last] if not call.step]):
            return "a change of folder would not reach the workflow's steps. Ask for one, and then for the other."
        return None

    def obstacle(self, reply: Reply) -> str | None:
        """Why the command would mean nothing outside the user's own shell."""
        return ShellOnly(reply.command or "", self._shell).obstacle()

    def hand_over(self, reading: Reading, obstacle: str) -> int:
        is_fit = not reading.is_foreign and not reading.has_placeholders
        is_in_history = is_fit and self._shell.remember(reading.reply.command or "", wrap=False)
        screen.note(f"Not run: {obstacle} {'Press Up to get it.' if is_in_history else 'Type it there yourself.'}")
        return NOT_RUN

    def name_missing_programs(self, reply: Reply, *, even_optional: bool = False) -> bool:
        """Say what has to be installed, once, and return whether anything does."""
        missing = programs.missing(reply.command or "", self._shell.functions, even_optional=even_optional)
        for name in missing:
            if name not in self._named_missing:
                screen.warn(programs.how_to_install(name))
        self._named_missing.update(missing)
        return bool(missing)

    def run(self, reading: Reading, before: Mapping[str, Any], *, in_script: bool = False) -> int:
        """Run what has been approved. A script's changes last until its end, as any shell script's do."""
        if not (reply := reading.reply).calls:
            self.memory.record(before, reply)
            return 0
        command = reply.command or ""
        if not in_script and not reading.has_placeholders:
            self._shell.remember(command)
        with new_workspace() as workspace:
            status, state, changes = self._run_in(workspace, reply)
        changes.apply()
        # What a command named, and what its turn set, stand only if it succeeded.
        if status == 0:
            self.memory.record(before, reply._replace(state=state))
        else:
            self.memory.record_the_talk(state)
        if not in_script:
            self._shell.adopt(changes)
        if status == _NOT_FOUND:
            self.name_missing_programs(reply, even_optional=True)
        elif remark := ShellOnly(command, self._shell).remark():
            screen.note(remark)
        return status

    def _run_in(self, workspace: Path, reply: Reply) -> tuple[int, Mapping[str, Any], Changes]:
        known = {**self.memory.recall().get("variables", {}), **reply.state.get("variables", {})}
        try:
            context = SharedContext(workspace, known, self.voice)
            listings = ShellOnly(reply.command or "", self._shell).listings(workspace)
        except OSError as error:
            problem = f"{workspace.parent} cannot be written: {error.strerror}."
            raise TermyError(f"{problem} Nothing was run. Set TMPDIR to a folder with room.") from error
        settings = {
            "TERMY_CONTEXT": context.folder,
            "TERMY_PYTHON": sys.executable,
            "TERMY_TTS": shlex.join(self.voice.program),
            "_termy_workspace": workspace,
            **listings,
        }
        assignments = " ".join(f"{name}={shlex.quote(str(value))}" for name, value in settings.items())
        sources = (f"source {shlex.quote(str(_SCRIPTS / script))}" for script in ("helpers.bash", "watch.bash"))

        conversation = Conversation(self._npc)
        conversation.propose(reply)
        outcome = conversation.run(confirm=lambda _: True, prelude="; ".join([assignments, *sources]))
        screen.show_outcome(outcome)
        if outcome.response:
            self.voice.speak(outcome.response)

        state = {**reply.state, **conversation.state}  # the engine drops the keys that termy adds
        state["variables"] = {**state["variables"], **context.changed()}
        if not outcome.exit_code and (landed := referents.landed(reply, state)):
            state["variables"][referents.ACTIVE_FILE] = landed
        active = state["variables"].get(referents.ACTIVE_FILE)
        if active and active != known.get(referents.ACTIVE_FILE):  # set by a helper or by write_file
            state["referents"] = [referents.file_referent(str(active)), *state["referents"]]
        return outcome.exit_code, state, Changes.read(workspace)
