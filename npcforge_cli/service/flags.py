"""The flags that `serve` and `restart` share: one for each setting, but for the key."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import click

from npcforge_gateway import Settings

Command = TypeVar("Command", bound=Callable[..., Any])

_DEFAULTS = Settings()
_FLAGS = [
    click.option("--host", help=f"The address to listen on; {_DEFAULTS.host}. Any but loopback needs an API key."),
    click.option("--port", type=int, metavar="N", help=f"The port; {_DEFAULTS.port}. 0 takes a free one."),
    click.option("--workers", type=int, metavar="N", help=f"How many processes answer; {_DEFAULTS.workers}."),
    click.option("--npcs", metavar="NAMES", multiple=True, help="The NPCs to serve; all that are installed."),
    click.option("--api-key-file", metavar="FILE", help="A file with the key, in place of NPCFORGE_API_KEY."),
    click.option("--allowed-hosts", metavar="NAMES", multiple=True, help="Other names that clients use for it."),
    click.option("--allowed-origins", metavar="URLS", multiple=True, help="Sites whose pages may call it."),
    click.option("--sessions", metavar="URL", help="The session store; SQLite in the state folder."),
    click.option(
        "--session-ttl", type=int, metavar="SECONDS", help=f"How long an idle session lasts; {_DEFAULTS.session_ttl}."
    ),
    click.option("--log-messages/--no-log-messages", default=None, help="Put what clients say in the log."),
]


def setting_flags(command: Command) -> Command:
    for flag in reversed(_FLAGS):
        command = flag(command)
    return command


def given(values: Mapping[str, Any]) -> dict[str, Any]:
    """The flags that were used. A list may be given with commas, or by repeating its flag."""
    return {
        name: " ".join(value).replace(",", " ").split() if isinstance(value, tuple) else value
        for name, value in values.items()
        if value not in (None, ())
    }
