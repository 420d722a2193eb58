"""`--print` and `--shell`: the command and nothing else, for another program or for the prompt."""

import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from npc_termy import screen
from npc_termy.exits import NOT_RUN, NOT_UNDERSTOOD
from npc_termy.reading.reader import TERMINAL, Reader, Reading
from npcforge_core import printable


def print_command(reader: Reader, texts: Sequence[str], state: Mapping[str, Any], shell: str) -> int:
    if shell:  # from the key, on a line that may begin with termy's own name
        from npc_termy.reading.phrasing import unquoted

        texts = [unquoted(text.strip().removeprefix("termy ").strip()) for text in texts]
    reading = reader.read_all(texts, Reading.start(state))
    reply, command = reading.reply, reading.reply.command or ""
    if not reading.is_understood:
        screen.show_reply(reply if reply.reason == "ambiguous" else reply._replace(related=reply.related[:3]))
        return NOT_UNDERSTOOD
    if not reply.calls:
        screen.tell(reply.response)
        return 0
    if refusal := _refusal(reading):
        screen.warn(refusal)
        return NOT_RUN
    if shell:
        from npc_termy.shell.programs import functions_of
        from npc_termy.shell.requoting import for_shell

        if not (line := for_shell(command, shell, functions_of(reader.npc))):
            screen.warn(f"This would not work at a {shell} prompt, so ask termy to run it: {command}")
            return NOT_RUN
        command = line
    if not reply.sure:
        screen.note(screen.status_line(reply))
    if shell and reply.risk == "destroy":
        screen.warn("Destructive: this cannot be undone.")
    sys.stdout.buffer.write(os.fsencode(command) + b"\n")
    return 0


def _refusal(reading: Reading) -> str | None:
    command = reading.reply.command
    if not command or any(call.name != TERMINAL for call in reading.reply.calls):
        return "That takes a tool that is no shell command, so only termy itself can run it."
    if reading.has_placeholders:
        return "That is a workflow whose steps wait for each other's results, so only termy itself can run it."
    if reading.is_foreign and printable(command) != command:  # it goes out as it is, and a terminal would obey them
        source = "gateway" if reading.gateway else "model"
        return f"The {source}'s command has control characters, so it is not written: {command}"
    return None
