"""`npc-forge chat`."""

import json
import sys
from collections.abc import Iterator
from contextlib import suppress

import click

import npcforge_core
from npcforge_cli.completion import npc_names
from npcforge_cli.output import show, show_json, show_progress
from npcforge_core import Conversation, Environment, Npc, Reply

NOT_UNDERSTOOD, NOT_RUN = 121, 122


@click.command(short_help="Talk to an NPC, or send it one message.")
@click.argument("npc", shell_complete=npc_names)
@click.argument("message", nargs=-1)
@click.option("--json", "as_json", is_flag=True, help="Print each reply as one line of JSON, and run nothing.")
@click.option("-y", "--yes", is_flag=True, help="Run the tools of sure matches without asking.")
@click.option("--session", metavar="NAME", help="Continue the stored conversation of this name.")
@click.option("--seed", type=int, help="Vary which of an intent's replies is picked.")
def chat(npc: str, message: tuple[str, ...], as_json: bool, yes: bool, session: str | None, seed: int | None) -> None:
    """Send an NPC one MESSAGE, or talk to it a line at a time until Ctrl-D."""
    loaded = npcforge_core.load(npc, progress=show_progress)
    conversation = Conversation(
        loaded, session=session, environment=None if seed is None else Environment.current(seed)
    )
    status = 0
    for text in [" ".join(message)] if message else _lines(loaded.config.name):
        if as_json:
            show_json(conversation.say(text).to_dict())
        else:
            status = _exchange(loaded, conversation, text, yes)
    raise SystemExit(status if message else 0)


def _lines(name: str) -> Iterator[str]:
    if not sys.stdin.isatty():
        yield from filter(None, (line.decode(errors="replace").strip() for line in sys.stdin.buffer))
        return
    with suppress(ImportError):
        import readline  # noqa: F401 (importing it gives `input` history and editing)
    show(f"Talking to {name}. Ctrl-D ends the conversation.", dim=True)
    while True:
        try:
            yield from filter(None, [input("> ").strip()])
        except KeyboardInterrupt:
            show()
        except EOFError:
            show()
            return


def _exchange(npc: Npc, conversation: Conversation, text: str, yes: bool) -> int:
    streamed: list[str] = []

    def stream(part: str) -> None:
        streamed.append(part)
        show(part, nl=False)

    # A pipe gets only what has proved to be an answer.
    reply = conversation.say(text, on_text=stream if sys.stdout.isatty() else None)
    if streamed:
        show()
    speaker = "" if npc.speaker(reply) is npc else f"{reply.npc}: "
    _show_reply(reply._replace(response="") if reply.response == "".join(streamed) else reply, speaker)
    if reply.reason or reply.missing:
        return NOT_UNDERSTOOD
    outcome = conversation.run(confirm=_confirm if sys.stdin.isatty() else None, assume_yes=yes)
    for result in outcome.results:
        if result.output:
            show(result.output, err=bool(result.exit_code))
    if outcome.response:
        show(speaker + outcome.response)
    if outcome.status == "not permitted":
        show("Not run.", err=True, dim=True)
        return NOT_RUN
    return outcome.exit_code


def _show_reply(reply: Reply, speaker: str) -> None:
    confidence = "" if reply.status == "escalated" else f" · {reply.confidence:.0%}"
    grade = f"{reply.status}: {reply.reason}" if reply.reason else reply.status + confidence
    show(" · ".join(filter(None, [f"{reply.emoji} {grade}", reply.intent, reply.thinking])), err=True, dim=True)
    if reply.response:
        show(speaker + reply.response)
    for number, related in enumerate(() if reply.reason == "ambiguous" else reply.related, 1):
        show(f"  {number}) {related['input'][0]}")
    for call in reply.calls:
        is_command = call.name == "run_in_terminal"
        shown = f"$ {call.arguments.get('command', '')}" if is_command else f"{call.name} {json.dumps(call.arguments)}"
        show(shown, err=True, fg="red" if reply.risk == "destroy" else "cyan")


def _confirm(reply: Reply) -> bool:
    try:
        return click.confirm("This cannot be undone. Run it?" if reply.risk == "destroy" else "Run it?", err=True)
    except click.Abort:
        show(err=True)
        return False
