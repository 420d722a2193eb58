"""A reply as an assistant's message: its calls if the client can safely take them, and otherwise text."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from npcforge_core import Npc, Reply, ToolCall
from npcforge_core.ndf.calls import TERMINAL, arguments_of, call_part, name_of
from npcforge_core.shell import join_commands
from npcforge_gateway.npc_options import option
from npcforge_gateway.openai.commands import for_terminal, with_helpers
from npcforge_gateway.openai.fitting import fit_arguments, fit_command
from npcforge_gateway.openai.offers import Offer
from npcforge_gateway.openai.transcript import Call

_UNSURE = "I am not sure that this is what you meant, so it has not been run."
_DESTROYS = "This cannot be undone, so it is left for you to run."
_WAITS = "One of these steps needs the result of another, so they cannot be run from here."
_SHOWN_CHARACTERS = 10_000


class Message(NamedTuple):
    text: str
    calls: Sequence[Call] = ()


def present(npc: Npc, reply: Reply, offer: Offer) -> Message:
    if not reply.calls or _reason_to_hold_back(npc, reply):
        return Message(as_text(npc, reply))
    calls = authored_calls(npc, reply) if offer.tools is None else fitted_calls(npc, reply, offer)
    if not calls or (len(calls) > 1 and not offer.takes_many_calls):
        return Message(as_text(npc, reply))
    # A client with no tools of its own may well not show a call, and would then show nothing.
    return Message(as_text(npc, reply) if offer.tools is None and not reply.response else reply.response, calls)


def as_text(npc: Npc, reply: Reply) -> str:
    if not reply.calls:
        # An ambiguous reply has its choices in its text already.
        related = reply.related if reply.reason != "ambiguous" else ()
        choices = "\n".join(f"{number}. {each['input'][0]}" for number, each in enumerate(related, 1))
        return _paragraphs(reply.response, choices)
    blocks = [
        _fenced(with_helpers(npc, call.command), "bash")
        if call.command
        else _fenced(_json({"tool": call.name, "arguments": call.arguments}, indent=2), "json")
        for call in _joined(reply.calls)
    ]
    return _paragraphs(reply.response or reply.description, *blocks, _reason_to_hold_back(npc, reply))


def signed(npc: Npc, reply: Reply, text: str) -> str:
    """Clients show only the text, so that says which member of a team spoke. A streamed one has already begun."""
    if not text or reply.status == "escalated" or npc.speaker(reply) is npc:
        return text
    return f"{reply.npc}:\n\n{text}" if text.startswith("```") else f"{reply.npc}: {text}"


def show_results(results: Sequence[str]) -> str:
    return _paragraphs(*map(_as_output, results))


def authored_calls(npc: Npc, reply: Reply) -> list[Call]:
    calls = []
    for tool, call in _with_authored(reply):
        arguments = call.arguments
        if call.command:
            arguments = {**arguments, "command": with_helpers(npc, call.command)}
        is_free_text = arguments_of(tool) is None
        calls.append(Call(name_of(tool), str(call_part(tool)["arguments"]) if is_free_text else _json(arguments)))
    return calls


def fitted_calls(npc: Npc, reply: Reply, offer: Offer) -> list[Call]:
    """All of the calls or none, since half of a request must not run."""
    # The engine takes any "command" for the shell's, but the client may have the very tool that the author named.
    others = {name for name, tool in (offer.tools or {}).items() if not tool.command_parameter}
    wanted = [
        call._replace(name=name) if (name := name_of(tool)) in others else call for tool, call in _with_authored(reply)
    ]
    calls = [_fit(npc, reply, call, offer) for call in _joined(wanted)]
    return [call for call in calls if call] if all(calls) else []


def _fit(npc: Npc, reply: Reply, call: ToolCall, offer: Offer) -> Call | None:
    tool = offer.terminal if call.name == TERMINAL else (offer.tools or {}).get(call.name)
    arguments = None
    if tool and call.name != TERMINAL:
        arguments = fit_arguments(tool, call.arguments)
    elif tool and call.command and offer.has_posix_shell and (command := for_terminal(npc, call.command, offer.shell)):
        explanation = call.arguments.get("explanation") or reply.description or reply.response or "Run a command."
        authored = {**call.arguments, "explanation": explanation}
        arguments = fit_command(tool, command, authored, is_trusted=reply.permission == "yolo")
    return Call(tool.name, _json(arguments)) if tool and arguments is not None else None


def _with_authored(reply: Reply) -> Iterator[tuple[Mapping[str, Any], ToolCall]]:
    return zip((tool for piece in reply.tools for tool in piece), reply.calls, strict=True)


def _joined(calls: Sequence[ToolCall]) -> Iterator[ToolCall]:
    """Commands in a row become one, since a client would run several at once, or go on after one fails."""
    for are_commands, group in groupby(calls, key=lambda call: bool(call.command)):
        row = list(group)
        if are_commands and len(row) > 1:
            row = [ToolCall(TERMINAL, {"command": join_commands([call.command for call in row])})]
        yield from row


def _reason_to_hold_back(npc: Npc, reply: Reply) -> str:
    """A client may run a call without asking."""
    if not reply.sure:
        return _UNSURE
    if any(call.waits_for for call in reply.calls):
        return _WAITS
    return _DESTROYS if reply.risk == "destroy" and not option(npc, "destructive_calls") else ""


def _as_output(result: str) -> str:
    """A front end reads Markdown, so output that is more than a plain line goes in a fence."""
    if not (result := result.strip("\n")).strip():
        return "There was no output."
    if len(result) > _SHOWN_CHARACTERS:
        left_out = f"Another {len(result) - _SHOWN_CHARACTERS:,} characters are not shown."
        return _paragraphs(_fenced(result[:_SHOWN_CHARACTERS]), left_out)
    return result if re.fullmatch(r"[^\W_][^\n\t`*<>\[\]\\|~$]*", result) else _fenced(result)


def _fenced(text: str, language: str = "") -> str:
    fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def _json(value: object, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)
