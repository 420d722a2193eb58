"""`npc-forge misses`."""

import shlex
import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import click

import npcforge_core
from npcforge_cli.checks.results import quoted
from npcforge_cli.completion import npc_names
from npcforge_cli.learning.added import add_phrase, added_file, added_phrases
from npcforge_cli.learning.groups import Group, grouped, still_missed
from npcforge_cli.output import count, json_option, show, show_json, show_table
from npcforge_cli.status_line import StatusLine
from npcforge_core import Npc, NpcForgeError
from npcforge_core.index.dataset import Dataset
from npcforge_core.misses import MissLog
from npcforge_core.ndf.gist import Gists
from npcforge_core.registry import Location, locate

_WIDEST = 60
_MOST_VARIANTS = 3
_MOST_OFFERED = 5


@click.command(short_help="Review rejected messages, and add them to intents.")
@click.argument("npc", shell_complete=npc_names)
@click.option("--add", "phrase", metavar="PHRASE", help="Make PHRASE an input of the intent that --intent names.")
@click.option("--intent", metavar="ID", help="The intent to add to.")
@click.option("--clear", is_flag=True, help="Delete the log.")
@click.option("--limit", type=click.IntRange(min=1), default=20, show_default=True, help="The most groups to show.")
@json_option
def misses(npc: str, phrase: str | None, intent: str | None, clear: bool, limit: int, as_json: bool) -> None:
    """Show the messages that an NPC rejected, and add them to its intents in your overlay.

    \b
      npc-forge config termy log_misses true
      npc-forge misses termy
      npc-forge misses termy --add "whereabouts" --intent directories.current
    """
    if (phrase is None) != (intent is None) or (clear and phrase is not None):
        raise click.UsageError("Give --add PHRASE with --intent ID, or --clear, or neither.")
    location = locate(npc)
    if phrase is not None and intent is not None:
        _add(location, phrase, intent, as_json)
    elif clear:
        MissLog(location.name).clear()
        if as_json:
            show_json({"npc": location.name, "cleared": True})
        else:
            show(f"The log of {location.name}'s misses is empty now.")
    else:
        _report(npc, location, limit, as_json)


def _report(name: str, location: Location, limit: int, as_json: bool) -> None:
    logged = list((log := MissLog(location.name)).read())
    with StatusLine(location.name) as status:
        npc = npcforge_core.load(name, progress=status.show)
        assert isinstance(npc.intents, Dataset)
        messages = still_missed(npc, logged, added_phrases(location), status.show)
        groups = grouped(messages, Gists(npc.intents.definitions))
    is_on = npc.config.options.get("log_misses") is True
    resolved, shown = len(logged) - sum(group.times for group in groups), groups[:limit]
    if as_json:
        totals = {"logged": len(logged), "resolved": resolved, "more": len(groups) - len(shown)}
        rows = [_row(npc, group) for group in shown]
        show_json({"npc": location.name, "logging": is_on, "file": str(log.path), **totals, "groups": rows})
        return

    if shown:
        _show_groups(npc, shown)
    elif not logged:
        show(f"No misses of {location.name} are logged.")
    if groups[limit:]:
        show(f"--limit {len(groups)} shows {count(len(groups) - limit, 'more group')}.", dim=True)
    if resolved:
        show(f"Left out: {count(resolved, 'message')} that would be understood by now.", dim=True)
    if not is_on:
        show(f"Logging is off. To turn it on: npc-forge config {shlex.quote(name)} log_misses true")
    if shown and sys.stdin.isatty() and sys.stdout.isatty():
        _offer(npc, location, shown)
    elif shown:
        show(f"To add one: npc-forge misses {shlex.quote(name)} --add PHRASE --intent ID", dim=True)


def _row(npc: Npc, group: Group) -> dict[str, Any]:
    nearest = [{"intent": each.intent, "confidence": each.confidence} for each in group.nearest(npc, 1)]
    return {
        "text": group.messages[0].text,
        "count": group.times,
        "reason": group.messages[0].reason,
        "last_seen": datetime.fromtimestamp(group.last_seen, UTC).isoformat(),
        "nearest": next(iter(nearest), None),
        "messages": [{"text": message.text, "count": message.times} for message in group.messages],
    }


def _show_groups(npc: Npc, groups: Sequence[Group]) -> None:
    rows = []
    for number, group in enumerate(groups, 1):
        first, *variants = group.messages
        nearest = "".join(f"{each.intent} ({each.confidence:.0%})" for each in group.nearest(npc, 1)) or "-"
        rows.append([str(number), f"{group.times:,}", _short(first.text), first.reason, nearest])
        rows += [["", "", f"  {_short(each.text)}", "", ""] for each in variants[:_MOST_VARIANTS]]
        if more := len(variants[_MOST_VARIANTS:]):
            rows.append(["", "", f"  and {more:,} more", "", ""])
    show_table(["#", "times", "message", "reason", "nearest intent"], rows)


def _short(text: str) -> str:
    """On one line, so that a logged message cannot pass for a row of the table."""
    line = npcforge_core.printable(" ".join(text.split()))
    return line if len(line) <= _WIDEST else f"{line[: _WIDEST - 1]}…"


def _offer(npc: Npc, location: Location, groups: Sequence[Group]) -> None:
    while answer := _ask("\nAdd which message to an intent? Its number, or Enter to stop"):
        if (number := _position(answer, len(groups))) is None:
            show(f"Give a number from 1 to {len(groups)}.")
            continue
        phrase, candidates = groups[number].messages[0].text, groups[number].nearest(npc, _MOST_OFFERED)
        show(quoted(phrase), bold=True)
        for place, candidate in enumerate(candidates, 1):
            intent = npc.intents[candidate.intent]
            show(f"  {place}) {intent.id}  {_short(intent.description or next(iter(intent.examples), ''))}")
        if answer := _ask(f"To which intent? {'A number or any' if candidates else 'Its'} id, or Enter for none"):
            chosen = _position(answer, len(candidates))
            try:
                _add(location, phrase, answer if chosen is None else candidates[chosen].intent, as_json=False)
            except NpcForgeError as error:
                show(str(error), fg="red")


def _ask(question: str) -> str:
    try:
        return str(click.prompt(question, default="", show_default=False)).strip()
    except click.Abort:
        show()
        return ""


def _position(answer: str, among: int) -> int | None:
    return {str(place + 1): place for place in range(among)}.get(answer)


def _add(location: Location, phrase: str, intent: str, as_json: bool) -> None:
    with StatusLine(location.name) as status:
        reply = add_phrase(location, phrase, intent, status.show)
    if as_json:
        show_json({"npc": location.name, "added": phrase.strip(), "intent": intent, "file": str(added_file(location))})
        return
    show(f"{quoted(phrase.strip())} is now an input of {intent}.")
    if reply.command:
        show(f"It {'will run without asking' if reply.permission == 'yolo' else 'will propose'}: {reply.command}")
    show(f"It is kept in {added_file(location)}", dim=True)
