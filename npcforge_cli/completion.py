"""`npc-forge completion`, and what completes the other commands' arguments."""

import os
from contextlib import suppress

import click
from click.shell_completion import CompletionItem, get_completion_class

from npcforge_core.registry import listings


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that makes Tab complete commands, options and NPC names.

    \b
      eval "$(npc-forge completion bash)"   in ~/.bashrc
      eval "$(npc-forge completion zsh)"    in ~/.zshrc, after compinit
      npc-forge completion fish | source    in ~/.config/fish/config.fish
    """
    completer = get_completion_class(shell)
    assert completer
    click.echo(completer(context.find_root().command, {}, "npc-forge", "_NPC_FORGE_COMPLETE").source())


def npc_names(context: click.Context, parameter: click.Parameter, incomplete: str) -> list[CompletionItem]:
    """For `shell_complete=`: the installed NPCs that begin so, or else folders.

    Not both at once, because click's script for bash drops the names when it is asked for folders.
    """
    names: list[str] = []
    with suppress(OSError):
        if os.sep not in incomplete:
            names = [each.name for each in listings() if each.name.startswith(incomplete.lower())]
    found = [CompletionItem(name) for name in dict.fromkeys(names) if name.isprintable()]
    return found or [CompletionItem(incomplete, type="dir")]
