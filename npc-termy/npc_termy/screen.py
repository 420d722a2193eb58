"""What termy shows. Only answers and commands' output go to standard output, so that it can be piped."""

import json
import os
import sys
from typing import Any

import click

from npcforge_core import Reply, ToolResult, printable

_NEUTRAL = "😑"


def note(text: str) -> None:
    _show(text, dim=True)


def show_reply(reply: Reply) -> None:
    note(_status_line(reply))
    if reply.thinking:
        note(reply.thinking)
    if reply.response:
        _show(reply.response, err=bool(reply.calls or reply.reason or reply.missing))
    for number, related in enumerate(() if reply.reason == "ambiguous" else reply.related, 1):
        _show(f"  {number}) {related['input'][0]}")
    if reply.calls:
        _show_proposal(reply)


def show_result(result: ToolResult) -> None:
    if result.output:
        _show(result.output, err=bool(result.exit_code))


def _status_line(reply: Reply) -> str:
    parts = [f"{reply.status}: {reply.reason}"] if reply.reason else [reply.status, f"{reply.confidence:.0%}"]
    if reply.calls and not reply.sure:
        parts.append("not sure")
    if reply.calls and reply.unexplained:
        parts.append(f"ignoring: {', '.join(reply.unexplained)}")
    return " · ".join(parts) + ("" if reply.emoji == _NEUTRAL else f" {reply.emoji}")


def _show_proposal(reply: Reply) -> None:
    explanations = [str(call.arguments.get("explanation") or "") for call in reply.calls]
    if explanation := " ".join(filter(None, explanations)) or reply.description:
        _show(explanation)
    colour = "red" if reply.risk == "destroy" else "cyan"
    if reply.command:
        _show(f"$ {reply.command}", fg=colour, bold=True)
    for call in reply.calls:
        if call.name != "run_in_terminal":
            _show(f"{call.name} {json.dumps(call.arguments, ensure_ascii=False)}", fg=colour, bold=True)


def _show(text: str, *, err: bool = True, **style: Any) -> None:
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    text = printable(text).encode(encoding, "replace").decode(encoding)
    click.echo(click.style(text, **style) if style and not os.environ.get("NO_COLOR") else text, err=err)
