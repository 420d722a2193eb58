"""`npc-forge dataset`: an NPC's knowledge packs."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from npcforge_cli.completion import npc_names
from npcforge_cli.output import count, json_option, show, show_json, show_progress, show_table
from npcforge_cli.packs import sources, store
from npcforge_core import Diagnostic, NpcForgeError, printable
from npcforge_core.registry import Location, locate

_MOST_WARNINGS = 5
_SECONDS_BETWEEN_LINES = 2.0


@click.command(short_help="List, add or remove knowledge packs.")
@click.argument("npc", shell_complete=npc_names)
@click.argument("action", required=False, type=click.Choice(["list", "add", "remove"], case_sensitive=False))
@click.argument("pack", required=False)
@click.option("--from", "origin", metavar="ZIP_OR_URL", help="Where to get tldr, instead of its latest release.")
@click.option("--name", help="What to call the pack, instead of naming it after its file.")
@json_option
def dataset(
    npc: str, action: str | None, pack: str | None, origin: str | None, name: str | None, as_json: bool
) -> None:
    """List, add or remove the knowledge packs that answer when an NPC has no idea.

    With no action, a terminal gets a menu.

    \b
      npc-forge dataset termy add tldr         examples for thousands of commands
      npc-forge dataset termy add python       the standard library's docstrings
      npc-forge dataset termy add facts.jsonl  any file of intents
      npc-forge dataset termy remove facts
    """
    if action != "add" and (origin is not None or name is not None):
        raise click.UsageError("--from and --name go only with add.")
    if action == "list" and pack is not None:
        raise click.UsageError("list takes no PACK.")
    location = locate(npc)
    if action == "add":
        if not pack:
            raise click.UsageError(f"Say what to add: {', '.join(sources.OFFERED)}, or a JSON or JSONL file.")
        _add(location, pack, origin, name, as_json)
    elif action == "remove":
        if not pack:
            raise click.UsageError(f"Say which pack to remove. `npc-forge dataset {npc} list` shows them.")
        _remove(location, pack, as_json)
    elif as_json:
        show_json([_row(each) for each in store.installed(location)])
    elif action is None and sys.stdin.isatty() and sys.stdout.isatty():
        _menu(location)
    else:
        _list(location, npc)


def _add(location: Location, wanted: str, origin: str | None, name: str | None, as_json: bool = False) -> None:
    name = sources.default_name(wanted) if name is None else name.lower()
    store.check_name(name)
    warnings: list[Diagnostic] = []
    with _progress() as progress:
        contents = sources.make(wanted, origin, location, progress, warnings.extend)
        pack, change = store.add(location, name, contents, progress)
    for warning in warnings[:_MOST_WARNINGS]:
        show(str(warning), err=True, fg="yellow")
    if (more := len(warnings) - _MOST_WARNINGS) > 0:
        show(f"There are {more:,} more; `npc-forge validate` lists them all.", err=True, fg="yellow")
    if as_json:
        show_json(_row(pack) | {"change": change})
        return
    outcome = f"{name} is up to date" if change == "unchanged" else f"{change.capitalize()} {name}"
    show(f"{outcome}: {count(len(contents.entries), 'intent')} for {location.name}.")
    if pack.credit:
        show(pack.credit)


def _remove(location: Location, name: str, as_json: bool = False) -> None:
    pack = store.remove(location, name)
    if as_json:
        show_json(_row(pack) | {"change": "removed"})
    else:
        show(f"Removed {pack.name} from {location.name}.")
    with _progress() as progress:
        store.build_index(location, progress)


def _list(location: Location, npc: str) -> None:
    packs = store.installed(location)
    _show_packs(location, packs)
    if offered := _offered(packs):
        show(f"\n`npc-forge dataset {npc} add` takes a JSON or JSONL file, or:")
        for name, about in offered.items():
            show(f"  {name}: {about}")


def _menu(location: Location) -> None:
    while True:
        packs = store.installed(location)
        _show_packs(location, packs)
        choices = [("add", name, f": {about}") for name, about in _offered(packs).items()]
        choices += [("add", "", "a JSON or JSONL file, or a tldr zip"), *(("remove", each.name, "") for each in packs)]
        show()
        for number, (action, name, about) in enumerate(choices, 1):
            show(f"  {number}) {action.capitalize()} {name}{about}")
        numbers = {str(number): choice for number, choice in enumerate(choices, 1)}
        while (answer := _ask("Number, or Enter to leave")) not in numbers:
            if answer.lower() in ("", "q", "0"):
                return
            show(f"Give a number from 1 to {len(choices)}.")
        try:
            _act(location, *numbers[answer][:2])
        except NpcForgeError as error:
            show(f"Error: {error}", err=True, fg="red")
        show()


def _act(location: Location, action: str, name: str) -> None:
    if action == "remove":
        if click.confirm(f"Remove {printable(name)}?"):
            _remove(location, name)
    # No shell reads this answer, yet a terminal puts quotes around a file that is dropped on it.
    elif wanted := name or os.path.expanduser(_ask("File").strip("'\"")):  # noqa: PTH111 (never raises)
        _add(location, wanted, None, None)


def _ask(question: str) -> str:
    return str(click.prompt(question, default="", show_default=False)).strip()


def _offered(packs: list[store.Pack]) -> dict[str, str]:
    return {name: about for name, about in sources.OFFERED.items() if all(pack.name != name for pack in packs)}


def _show_packs(location: Location, packs: list[store.Pack]) -> None:
    if not packs:
        show(f"{location.name} has no knowledge packs.")
        return
    rows = [[each.name, f"{each.entries:,}" if each.entries else "-", each.origin or str(each.file)] for each in packs]
    show_table(["pack", "intents", "from"], rows)
    for pack in packs:
        if pack.credit:
            show(f"{pack.name}: {pack.credit}", dim=True)


def _row(pack: store.Pack) -> dict[str, Any]:
    about = {"origin": pack.origin or None, "credit": pack.credit or None}
    return {"name": pack.name, "intents": pack.entries, **about, "file": str(pack.file)}


@contextmanager
def _progress() -> Iterator[store.Progress]:
    """One line that is written over on a terminal. Elsewhere, a line now and then, so a quick change says nothing."""
    last = time.monotonic()

    def log(line: str) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            show_progress(line)

    def overwrite(line: str) -> None:
        from shutil import get_terminal_size

        width = get_terminal_size().columns - 1
        click.echo(f"\r{printable(line)[:width]:{width}}\r", err=True, nl=False)

    is_terminal = sys.stderr.isatty()
    try:
        yield overwrite if is_terminal else log
    finally:
        if is_terminal:
            overwrite("")
