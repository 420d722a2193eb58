"""The `npc-forge` command group."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any

import click

from npcforge_core import NpcForgeError, __version__, printable

if TYPE_CHECKING:
    from npcforge_cli.added_commands import AddedCommands

# Each command's module and function. A module is imported only when its command is wanted.
_COMMANDS = {
    "chat": "chat:chat",
    "completion": "completion:completion",
    "config": "config:config",
    "create": "create:create",
    "dataset": "dataset:dataset",
    "eval": "evaluate:evaluate",
    "explain": "explain:explain",
    "import": "import_npc:import_npc",
    "install": "install:install",
    "list": "listing:list_npcs",
    "logs": "serve:logs",
    "misses": "misses:misses",
    "plugins": "listing:list_plugins",
    "restart": "serve:restart",
    "serve": "serve:serve",
    "status": "serve:status",
    "stop": "serve:stop",
    "systemd": "serve:systemd",
    "test": "test:test",
    "uninstall": "uninstall:uninstall",
    "validate": "validate:validate",
}
_ALIASES = {"reboot": "restart", "start": "serve", "tests": "test", "watch": "logs"}
BUILT_IN_NAMES = _COMMANDS.keys() | _ALIASES.keys()


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Every error is a message and exit status 1, which existing scripts rely on."""
    try:
        yield
    except NpcForgeError as error:
        raise click.ClickException(printable(str(error))) from error
    except click.UsageError as error:
        error.exit_code = 1  # type: ignore[misc]
        raise


def _added(context: click.Context) -> "AddedCommands":
    """Finding them imports every plugin, so no built-in command's run asks."""
    from npcforge_cli.added_commands import AddedCommands

    if __name__ not in context.meta:
        context.meta[__name__] = AddedCommands(BUILT_IN_NAMES)
    added: AddedCommands = context.meta[__name__]
    return added


def _replace_closed_streams() -> None:
    """Python has None for a standard stream that was closed."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: PTH123, SIM115


def _give_up_failed_streams() -> None:
    """Python flushes them on its way out, and would print that failure too."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class _Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        _replace_closed_streams()
        try:
            return super().main(*args, **kwargs)
        except OSError as error:  # such as a full disk under the output, which may be that of an error
            where = f"{error.filename}: " if error.filename else ""
            with suppress(OSError):
                click.ClickException(printable(f"{where}{error.strerror or error}.")).show()
            _give_up_failed_streams()
            raise SystemExit(1) from error

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted([*_COMMANDS, *_added(ctx).commands])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = cmd_name.lower()
        module, _, function = _COMMANDS.get(_ALIASES.get(name, name), "").partition(":")
        if not module:
            return _added(ctx).commands.get(name)
        command: click.Command = getattr(import_module(f"npcforge_cli.{module}"), function)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not ctx.resilient_parsing and not args[0].startswith("-") and self.get_command(ctx, args[0]) is None:
            ctx.fail(printable(_added(ctx).explain_absence(args[0], self.list_commands(ctx))))
        return super().resolve_command(ctx, args)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _plain_errors():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _plain_errors():
            return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="npc-forge")
def main() -> None:
    """Write, check and talk to NPCs. Wherever a command takes an NPC, give an installed name or a folder."""
