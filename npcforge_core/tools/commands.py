"""What a front end can tell about a bash command without running it."""

from collections.abc import Sequence
from typing import NamedTuple

from npcforge_core.ndf.model import Risk

# What these start is looked up in a container or an environment of their own, not on this PATH.
_ELSEWHERE = ("chroot", "docker", "docker-compose", "kubectl", "nsenter", "podman", "poetry", "uv")


class CommandFacts(NamedTuple):
    risk: Risk
    calls: Sequence[Sequence[str]]
    """Each program or builtin that it starts here, behind `sudo` or `xargs` too, followed by its arguments.

    The words have lost their quotes, and U+FFFD stands for the result of an expansion.
    """
    functions: Sequence[str] = ()
    """The names of the functions that it defines."""


def read_command(command: str) -> CommandFacts:
    from npcforge_core.shell import infer_risk
    from npcforge_core.shell.calls import calls
    from npcforge_core.shell.parser import parse

    try:
        script, found = parse([command]), []
        for simple in script.commands:
            for call in calls(simple.words):
                found.append([word.text for word in (call.program, *call.arguments)])
                if call.name in _ELSEWHERE:
                    break
        return CommandFacts(infer_risk([command]), found, script.functions)
    except (RecursionError, ValueError):  # what cannot be read is taken for the worst
        return CommandFacts("destroy", ())
