"""The permission gate: every tool call passes through here."""

from collections.abc import Callable

from npcforge_core.dialogue.reply import Reply

Confirm = Callable[[Reply], bool]


def permits(reply: Reply, *, assume_yes: bool, confirm: Confirm | None) -> bool:
    """A match that is not sure needs a person, whatever the author or `-y` says. With nobody to ask, it is a no."""
    if reply.sure and (assume_yes or reply.permission == "yolo"):
        return True
    return confirm is not None and confirm(reply) is True
