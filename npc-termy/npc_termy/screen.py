"""What termy shows. Only answers and commands' output go to standard output, so that it can be piped."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from npcforge_core import Outcome, Reply, printable

_NEUTRAL = "😑"
_LINES_AT_A_GLANCE, _CHARACTERS_AT_A_GLANCE = 10, 800
_DIM, _YELLOW, _CYAN, _RED = "2", "33", "1;36", "1;31"
_to_end_the_line = ""
"""What has to be written after a stream or a progress report, before anything else is."""


def stream(part: str) -> None:
    global _to_end_the_line
    _to_end_the_line = ""
    answer(part, end="")
    _to_end_the_line = "\n"


def answer(text: str, end: str = "\n") -> None:
    _show(text, err=False, end=end)


def tell(text: str, end: str = "\n") -> None:
    _show(text, end=end)


def note(text: str) -> None:
    _show(text, _DIM)


def warn(text: str) -> None:
    _show(text, _YELLOW)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """On a terminal each report replaces the last, and none is left behind."""

    def report(text: str) -> None:
        global _to_end_the_line
        if columns := os.get_terminal_size(2).columns:  # a line that wraps cannot be written over
            text = text[: columns - 1]
        _show(text, _DIM, end="\r")
        _to_end_the_line = " " * len(text) + "\r"

    try:
        yield report if os.isatty(2) else note
    finally:
        if _to_end_the_line.endswith("\r"):
            _end_the_line()


def show_reply(reply: Reply, meant: Sequence[str] = (), speaker: str = "") -> None:
    note(f"{speaker} · {status_line(reply)}" if speaker else status_line(reply))
    if reply.thinking:
        note(reply.thinking)
    if reply.response:
        # The engine words a tie as one line, for front ends that have no other place for its options.
        text = re.sub(r" (?=\d\) )", "\n  ", reply.response) if reply.reason == "ambiguous" else reply.response
        _show(text, err=bool(reply.calls or reply.reason or reply.missing))
    for number, related in enumerate(() if reply.reason == "ambiguous" else reply.related, 1):
        tell(f"  {number}) {related['input'][0]}")
    if reply.calls:
        explanations = [str(call.arguments.get("explanation") or "") for call in reply.calls]
        if explanation := " ".join(filter(None, explanations)) or reply.description:
            tell(explanation)
        show_calls(reply, meant)


def show_calls(reply: Reply, meant: Sequence[str] = (), indent: str = "") -> None:
    for value in meant:
        tell(f'{indent}"it" is {value}')
    colour = _RED if reply.risk == "destroy" else _CYAN
    if reply.command:
        # Before a line break, a carriage return would go unseen, and to bash it is part of a word.
        _show(f"{indent}$ {reply.command}".replace("\r", "\\r"), colour)
    for call in reply.calls:
        if call.name != "run_in_terminal":
            _show(f"{indent}{call.name} {json.dumps(call.arguments, ensure_ascii=False)}", colour)
    if awaited := dict.fromkeys(f"<{name}>" for call in reply.calls for name in call.waits_for):
        note(f"{indent}Filled in from an earlier step, as it runs: {', '.join(awaited)}")
    if reply.risk == "destroy":  # in words too, for a screen without colour
        _show(f"{indent}! Destructive: this cannot be undone.", _RED)


def show_origin(reply: Reply, gateway: str, indent: str = "") -> None:
    """It follows the calls, so that no padding in them can push it off the screen."""
    if not reply.calls or not (gateway or reply.status == "escalated"):
        return
    if gateway:
        note(f"{indent}From the gateway at {gateway}")
    others = [json.dumps(call.arguments) for call in reply.calls if call.name != "run_in_terminal"]
    shown = "\n".join([reply.command or "", *others])
    if (lines := shown.count("\n") + 1) > _LINES_AT_A_GLANCE or len(shown.expandtabs()) > _CHARACTERS_AT_A_GLANCE:
        warn(f"{indent}! It is long (lines: {lines:,}, characters: {len(shown):,}). Scroll up and read all of it.")


def show_outcome(outcome: Outcome) -> None:
    for result in outcome.results:
        if result.output:
            _show(result.output, err=bool(result.exit_code))
    if outcome.response:
        _show(outcome.response, err=bool(outcome.exit_code))


def status_line(reply: Reply) -> str:
    parts: list[str] = [f"{reply.status}: {reply.reason}"] if reply.reason else [reply.status]
    if not reply.reason and reply.status != "escalated":  # a fallback's answer has no confidence
        parts.append(f"{reply.confidence:.0%}")
    if reply.calls and not reply.sure:
        parts.append("not sure")
    if reply.calls and reply.unexplained:
        parts.append(f"ignoring: {', '.join(reply.unexplained)}")
    return " · ".join(parts) + ("" if reply.emoji in ("", _NEUTRAL) else f" {reply.emoji}")


def _end_the_line() -> None:
    global _to_end_the_line
    ending, _to_end_the_line = _to_end_the_line, ""
    if ending:
        _show("", err=ending != "\n", end=ending)


def _show(text: str, style: str = "", *, err: bool = True, end: str = "\n") -> None:
    _end_the_line()
    if (file := sys.stderr if err else sys.stdout) is None:
        return
    encoding = file.encoding or "utf-8"
    text = printable(text).encode(encoding, "replace").decode(encoding)
    if style and file.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb":
        text = f"\x1b[{style}m{text}\x1b[0m"
    file.write(text + end)
    file.flush()
