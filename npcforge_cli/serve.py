"""`npc-forge serve`, and the commands that look after the gateway."""

import sys
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

import click

from npcforge_cli.output import json_option, show, show_json
from npcforge_cli.service.flags import given, setting_flags
from npcforge_core import NpcForgeError

_port_option = click.option("--port", type=int, metavar="N", help="Which gateway, if several are running.")


def _need_gunicorn() -> None:
    """The commands call this before they import the rest, which Windows cannot."""
    if sys.platform == "win32" or not find_spec("gunicorn"):
        raise NpcForgeError(
            "This command needs gunicorn, which runs on Linux, macOS and WSL: `pip install gunicorn`. On Windows, "
            "install waitress and use `waitress-serve --listen 127.0.0.1:5000 --call npcforge_gateway:create_app`."
        )


@click.command()
@click.option("--foreground", is_flag=True, help="Stay in this terminal and log to it, until Ctrl-C.")
@setting_flags
def serve(foreground: bool, **flags: Any) -> None:
    """Start the gateway, which serves NPCs over HTTP.

    Each setting has a variable too: --session-ttl is NPCFORGE_SESSION_TTL.
    """
    _need_gunicorn()
    from npcforge_cli.service import control

    (control.serve_in_foreground if foreground else control.serve)(given(flags))


@click.command()
@_port_option
def stop(port: int | None) -> None:
    """Stop the gateway."""
    _need_gunicorn()
    from npcforge_cli.service import control

    control.stop(port)


@click.command()
@setting_flags
def restart(**flags: Any) -> None:
    """Start the gateway again, with its last options and these."""
    _need_gunicorn()
    from npcforge_cli.service import control

    control.restart(given(flags))


@click.command()
@_port_option
@json_option
def status(port: int | None, as_json: bool) -> None:
    """Say whether the gateway is running, and where.

    The exit status is 0 only if it is running and healthy.
    """
    _need_gunicorn()
    from npcforge_cli.service import control

    gateways = control.survey(port)
    if as_json:
        show_json({"running": bool(gateways), "gateways": gateways})
    elif not gateways:
        show(control.not_running(port))
    else:
        for gateway in gateways:
            _show_gateway(gateway)
    sys.exit(0 if gateways and all(each["health"] == "ok" for each in gateways) else 1)


def _show_gateway(gateway: dict[str, Any]) -> None:
    show(f"The gateway is running at {gateway['url']}", bold=True)
    rows = {name: gateway[name] for name in ("health", "mode", "pid", "started", "version", "log")}
    for name, value in (rows | gateway["settings"] | {"port": None}).items():
        if value:
            text = ", ".join(value) if isinstance(value, list) else "yes" if value is True else value
            show(f"  {name.replace('_', ' '):<16}{text}")


@click.command()
@click.option("-n", "--lines", type=click.IntRange(0), default=20, metavar="N", help="How many earlier lines; 20.")
@click.option("-f", "--follow/--no-follow", default=True, help="With --no-follow, print them and start nothing.")
def logs(lines: int, follow: bool) -> None:
    """Follow the gateway's log, starting it if need be."""
    _need_gunicorn()
    from npcforge_cli.service import control

    with suppress(KeyboardInterrupt):
        control.show_log(lines, follow=follow)


@click.command()
@click.option("--print", "only_print", is_flag=True, help="Print the unit, and write nothing.")
@click.option("--force", is_flag=True, help="Replace a unit that differs. A copy of it is kept.")
def systemd(only_print: bool, force: bool) -> None:
    """Write a systemd user unit for the gateway.

    From then on serve, stop and restart go through systemd, which starts the gateway again if it fails.
    """
    _need_gunicorn()
    from npcforge_cli.service import unit

    if only_print:
        click.echo(unit.text(), nl=False)
        return
    if backup := unit.install(force=force):
        show(f"The old unit is now {backup}")
    show(f"The unit is {unit.path()}")
    with suppress(NpcForgeError):
        unit.control("daemon-reload")
    if unit.is_usable():
        show("`npc-forge restart` starts it now, and `systemctl --user enable npc-forge` at every login.")
    else:
        show("systemd does not answer for this user, so `npc-forge serve` will start the gateway by itself.", err=True)
