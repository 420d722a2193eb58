"""The commands that plugins add to `npc-forge`."""

from collections.abc import Container, Iterable

import click

from npcforge_cli.completion import npc_names
from npcforge_core.errors import did_you_mean
from npcforge_core.plugins import COMMANDS, Plugins


class AddedCommands:
    """A name stays with whoever has it first: `npc-forge` itself, then the plugins in the order of their names."""

    def __init__(self, built_in: Container[str]) -> None:
        self.commands: dict[str, click.Command] = {}
        self.names: dict[str, list[str]] = {}
        """Of each plugin's commands."""
        self.errors: dict[str, str] = {}
        """By plugin."""
        for plugin in Plugins(kinds=COMMANDS).all():
            problems = [plugin.error] if plugin.error else []
            for written, command in plugin.parts.get("commands", {}).items():
                name = written.lower()
                if not isinstance(command, click.Command):
                    problems.append(f'"{name}" is not a click command')
                elif name in built_in or name in self.commands:
                    problems.append(f'the name "{name}" is taken')
                else:
                    self.commands[name] = _completing_npcs(command)
                    self.names.setdefault(plugin.name, []).append(name)
            if problems:
                self.errors[plugin.name] = "; ".join(problems)

    def explain_absence(self, name: str, known: Iterable[str]) -> str:
        broken = "".join(f'\nThe plugin "{plugin}" is broken: {error}' for plugin, error in self.errors.items())
        return (
            f"No such command {name!r}. {did_you_mean(name.lower(), known, cutoff=0.8)}"
            f"Plugins can add commands, and `npc-forge plugins` lists those that are installed.{broken}"
        )


def _completing_npcs(command: click.Command) -> click.Command:
    """A plugin sees only the core's public names, so it cannot list the NPCs itself."""
    for parameter in command.params:
        if parameter.name == "npc":
            parameter.shell_complete = lambda ctx, incomplete, own=parameter: npc_names(ctx, own, incomplete)  # type: ignore[method-assign,misc]
    return command
