"""`npc-forge completion`, and what completes the other commands' arguments."""

import os
import re
from contextlib import suppress
from pathlib import Path

import click
from click.shell_completion import CompletionItem, get_completion_class

from npcforge_core.ndf.folders import is_npc_folder
from npcforge_core.registry import listings


@click.command(short_help="Print the script for Tab completion.")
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
    """For `shell_complete=`: the installed NPCs and the NPC folders here that begin so, or else any folder.

    Not both at once, because click's script for bash drops the names when it is asked for folders.
    """
    names: list[str] = []
    with suppress(OSError):
        if os.sep not in incomplete:
            names += [each.name for each in listings() if each.name.startswith(incomplete.lower())]
            here = [each for each in Path().iterdir() if each.name.startswith(incomplete)]
            names += sorted(each.name for each in here if is_npc_folder(each))
    # bash would put a name on the line unquoted.
    found = [CompletionItem(name) for name in dict.fromkeys(names) if re.fullmatch(r"\w[\w.-]*", name)]
    return found or [CompletionItem(incomplete, type="dir")]
