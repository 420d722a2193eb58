"""The core raises these; only front ends print them or choose exit codes."""

from collections.abc import Iterable


class NpcForgeError(Exception):
    """A problem that the user can mend. The message says how."""


class NpcNotFoundError(NpcForgeError):
    """No installed NPC or folder has that name."""


class PluginError(NpcForgeError):
    """A plugin is missing or broken."""


class StateError(NpcForgeError):
    """A conversation state is not one that this version can continue."""


class StoreError(NpcForgeError):
    """A session store cannot be reached or written."""


class LimitError(NpcForgeError):
    """A message is past a limit. The turn answers it with a rejection."""


def log_warning(text: str) -> None:
    """For a failure that the conversation goes on from. Unless logging is set up, it reaches the terminal."""
    import logging

    shown = (character if character.isprintable() else repr(character)[1:-1] for character in text)
    logging.getLogger("npcforge").warning("%s", "".join(shown))


def did_you_mean(name: str, known: Iterable[str], cutoff: float = 0.7) -> str:
    """Return a sentence that names the nearest known spelling, or nothing."""
    from difflib import get_close_matches

    nearest = get_close_matches(name, sorted(known), n=1, cutoff=cutoff)
    return f'Did you mean "{nearest[0]}"? ' if nearest else ""
