"""Scripts: one request a line, all of them matched and approved before any is run."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from npc_termy import screen
from npc_termy.exits import INTERRUPTED, NOT_RUN, NOT_UNDERSTOOD, USAGE, TermyError
from npc_termy.reading.reader import Reader, Reading

if TYPE_CHECKING:
    from npc_termy.shell.running import Runner

_LONGEST = 1 << 20  # bytes
_MOST_REPORTED = 10


def read_lines() -> list[tuple[int, str]]:
    """The requests on standard input, each with its line number."""
    if sys.stdin is None or sys.stdin.isatty():
        return []
    try:
        content = sys.stdin.buffer.read(_LONGEST + 1) or b""
    except OSError as error:
        raise TermyError(f"The script cannot be read: {error.strerror}.", USAGE) from error
    if len(content) > _LONGEST:
        raise TermyError("The script is past the limit of 1 MB.", USAGE)
    encoding = "utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    text = content.decode(encoding, "replace" if encoding == "utf-16" else "surrogateescape")
    lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1)]
    lines = [(number, line) for number, line in lines if line and not line.startswith("#")]
    unclosed = [number for number, line in lines if line.count('"') % 2]
    if len(unclosed) > 1:  # most likely a value that was meant to go on in the next line
        raise TermyError(f'Line {unclosed[0]} of the script has a " with no partner. Close it, or write "".', USAGE)
    return lines


def run_script(reader: Reader, runner: "Runner", lines: Sequence[tuple[int, str]]) -> int:
    start = Reading.start(runner.memory.recall())
    readings = _match(reader, lines, start)
    if readings is None:
        return NOT_UNDERSTOOD
    steps = [(f"Line {number}: {text}", reading) for (number, text), reading in zip(lines, readings, strict=True)]
    for title, reading in steps:
        if obstacle := runner.refusal(reading) or runner.obstacle(reading.reply):
            screen.warn(f"{title}\n  {obstacle}\nNothing was run.")
            return NOT_RUN
    if not _is_approved(runner, steps):
        return NOT_RUN

    before = start
    for (number, _), (title, reading) in zip(lines, steps, strict=True):
        screen.note(f"{title}  ({speaker})" if (speaker := reader.speaker(reading)) else title)
        if reading.reply.response:
            (screen.tell if reading.reply.calls else screen.answer)(reading.reply.response)
            runner.voice.speak(reading.reply.response)
        screen.show_calls(reading.reply, reading.meant)
        runner.name_missing_programs(reading.reply)
        if status := runner.run(reading, before.reply.state, in_script=True):
            how = "was interrupted" if status == INTERRUPTED else f"failed with status {status}"
            screen.warn(f"Line {number} {how}, so the script stops here.")
            return status
        before = reading
    return 0


def _match(reader: Reader, lines: Sequence[tuple[int, str]], before: Reading) -> list[Reading] | None:
    """Report every line that is not understood, and not just the first."""
    readings, faults = [], 0
    for number, text in lines:
        if (reading := reader.read(text, before)).is_understood:
            readings.append(before := reading)
            continue
        reply = reading.reply
        lack = f"It lacks a value. {reply.response}" if reply.missing else reply.response
        screen.warn(f"Line {number}: {text}")
        screen.tell(f"  {'I do not understand it.' if reply.reason == 'unknown' else lack}")
        if (faults := faults + 1) == _MOST_REPORTED:
            break
    if faults:
        screen.note("Nothing was run.")
    return None if faults else readings


def _is_approved(runner: "Runner", steps: Sequence[tuple[str, Reading]]) -> bool:
    """One question, before anything runs, about the lines that need a yes."""
    from npc_termy.interaction.exchange import why_not_run
    from npc_termy.interaction.keyboard import Keyboard

    pending = [(title, reading) for title, reading in steps if runner.needs_a_yes(reading)]
    if not pending:
        return True
    for title, reading in pending:
        doubt = "from the model, not sure" if reading.reply.status == "escalated" else "not sure"
        screen.tell(title if reading.reply.sure else f"{title}  ({doubt})")
        screen.show_calls(reading.reply, reading.meant, indent="  ")
        screen.show_origin(reading.reply, reading.gateway, indent="  ")
    readings = [reading for _, reading in pending]
    weakest = min(readings, key=lambda reading: (not reading.gateway, not reading.is_foreign, reading.reply.sure))
    if not (keyboard := Keyboard.find()):
        screen.note(f"Nothing was run: {why_not_run(weakest)}")
        return False
    destroys = any(reading.reply.risk == "destroy" for reading in readings)
    if keyboard.choose("Run the script?", weakest.reply.sure and not weakest.gateway and not destroys) == "yes":
        return True
    screen.note("Nothing was run.")
    return False
