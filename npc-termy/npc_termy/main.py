"""The `termy` command."""

import json
import os
import sys
from collections.abc import Sequence
from functools import partial

import click

import npcforge_core
from npc_termy import screen
from npc_termy.keyboard import Keyboard
from npcforge_core import Conversation, NpcForgeError, Reply

NOT_UNDERSTOOD, NOT_RUN, INTERRUPTED = 121, 122, 130
_LONGEST_SCRIPT = 1 << 20  # far past what the engine takes, which then names its own limit


@click.command(context_settings={"allow_interspersed_args": False, "help_option_names": ["-h", "--help"]})
@click.option("-y", "--yes", is_flag=True, help="Run a sure match without asking. TERMY_YES=1 does the same.")
@click.option(
    "--npc", default="termy", envvar="TERMY_NPC", metavar="NAME", help="Ask another NPC, by its name or its folder."
)
@click.option("--json", "as_json", is_flag=True, help="Print the reply as one line of JSON, and run nothing.")
@click.option("--session", metavar="NAME", help="Continue the stored conversation of this name.")
@click.version_option(npcforge_core.__version__, prog_name="termy")
@click.argument("query", nargs=-1)
def main(yes: bool, npc: str, as_json: bool, session: str | None, query: tuple[str, ...]) -> None:
    """Turn English into a shell command, show it and run it.

    Options come before the request. With no QUERY, requests are read from standard input, one a line.

    The exit status is the command's; or 0 for a plain answer, 121 if the request was not understood, and 122 if a
    command was proposed but not run.
    """
    request = _from_arguments(query) if query else _from_script()
    if not request.strip():
        raise click.UsageError('Say what you want, as in: termy "show me the current date and time"')
    try:
        loaded = npcforge_core.load(npc, progress=screen.note)
        # For commands that call termy again. A user's own termy folder can only be reached by its path.
        os.environ.update({"TERMY_NPC": str(loaded.folders[0])} if loaded.name == "termy" != npc else {})
        os.environ.update({"TERMY_YES": "1"} if yes else {})
        conversation = Conversation(loaded, session=session)
        if as_json:
            reply = conversation.say(request)
            click.echo(json.dumps(reply.to_dict() | {"command": reply.command}))
            return
        keyboard = Keyboard.find(stdin_is_used_up=not query)
        raise SystemExit(_converse(conversation, request, keyboard, yes=os.environ.get("TERMY_YES") == "1"))
    except NpcForgeError as error:
        raise click.ClickException(npcforge_core.printable(str(error))) from error
    except KeyboardInterrupt:
        screen.note("")
        raise SystemExit(INTERRUPTED) from None


def _from_arguments(words: Sequence[str]) -> str:
    """The shell has taken the quotes off `termy create "my notes.txt"`, so they are put back."""

    def is_one_value(word: str) -> bool:
        has_own_quotes = len(word) > 1 and word[0] == word[-1] == '"' and '"' not in word[1:-1]
        return not has_own_quotes and (word.split() != [word] or ";" in word.strip(";"))

    if len(words) == 1:
        return words[0]
    return " ".join(npcforge_core.quote_value(word) if is_one_value(word) else word for word in words)


def _from_script() -> str:
    if sys.stdin is None or sys.stdin.isatty():
        return ""
    content = sys.stdin.buffer.read(_LONGEST_SCRIPT)
    encoding = "utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    lines = content.decode(encoding, "replace" if encoding == "utf-16" else "surrogateescape").split("\n")
    lines = ["" if line.lstrip().startswith("#") else line for line in lines]
    unclosed = [number for number, line in enumerate(lines, 1) if line.count('"') % 2]
    if len(unclosed) > 1:  # the two would pair up, and make one request of several lines
        raise click.UsageError(
            f'Line {unclosed[0]} of the script has a " with no partner. Close it, or write it as "".'
        )
    return "\n".join(lines)


def _converse(conversation: Conversation, request: str, keyboard: Keyboard | None, *, yes: bool) -> int:
    reply = _say(conversation, request)
    while reply.reason or reply.missing:
        can_go_on = reply.missing or reply.related
        answer = (
            keyboard.ask("> " if reply.missing else "Which one? (Enter for none) ") if keyboard and can_go_on else None
        )
        if not answer:
            return NOT_UNDERSTOOD
        reply = _say(conversation, answer)
        if reply.intent is None and reply.status == "context match":  # the user cancelled
            return NOT_RUN

    outcome = conversation.run(confirm=partial(_confirm, keyboard) if keyboard else None, assume_yes=yes)
    if outcome.status == "not permitted":
        screen.note("Not run." if keyboard else f"Not run: {_why_not_run(reply)}")
        return NOT_RUN
    for result in outcome.results:
        screen.show_result(result)
    return outcome.exit_code


def _say(conversation: Conversation, text: str) -> Reply:
    screen.show_reply(reply := conversation.say(text))
    return reply


def _confirm(keyboard: Keyboard, reply: Reply) -> bool:
    """Enter is a yes only for a sure match that destroys nothing."""
    if reply.sure and reply.risk != "destroy":
        answer = keyboard.ask("Run it? [Y/n] ")
        return answer is not None and answer.lower() in ("", "y", "yes")
    warning = "This cannot be undone. " * (reply.risk == "destroy")
    return (keyboard.ask(f"{warning}Run it? [y/N] ") or "").lower() in ("y", "yes")


def _why_not_run(reply: Reply) -> str:
    if reply.sure:
        return "there is no terminal to ask on. With -y it runs unasked."
    return "the match is not sure, so it needs a yes on a terminal, even with -y."
