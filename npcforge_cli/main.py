"""The `npc-forge` command group."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from npcforge_cli.chat import chat
from npcforge_cli.config import config
from npcforge_cli.dataset import dataset
from npcforge_cli.evaluate import evaluate
from npcforge_cli.explain import explain
from npcforge_cli.listing import list_npcs, list_plugins
from npcforge_cli.validate import validate
from npcforge_core import NpcForgeError, __version__, printable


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


class _Commands(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return super().get_command(ctx, cmd_name.lower())

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _plain_errors():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _plain_errors():
            return super().invoke(ctx)


@click.group(
    cls=_Commands,
    commands=[chat, config, dataset, evaluate, explain, list_npcs, list_plugins, validate],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="npc-forge")
def main() -> None:
    """Write, check and talk to NPCs. Wherever a command takes an NPC, give an installed name or a folder."""
