"""The `run_in_terminal` tool."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated

from npcforge_core.tools.protocol import ToolContext, ToolResult

_CANNOT_START, _SIGNALLED = 127, 128


def run_in_terminal(command: Annotated[str, "A bash command."], context: ToolContext) -> ToolResult:
    """Run a command in bash, with the functions of the NPC's scripts/*.sh defined."""
    import shlex
    import subprocess

    scripts = [script for folder in context.folders for script in sorted(folder.glob("scripts/*.sh"))]
    # On the command's own line, so that the line numbers in bash's messages stay true.
    prelude = "".join(f"source {shlex.quote(str(script))}; " for script in scripts)
    prelude += f"{context.prelude}; " if context.prelude else ""
    captured = context.capture_output
    try:
        process = subprocess.Popen(
            ["bash", "-c", "--", prelude + command],
            cwd=context.environment.working_folder or None,
            stdin=subprocess.DEVNULL if captured else None,
            stdout=subprocess.PIPE if captured else None,
            stderr=subprocess.STDOUT if captured else None,
        )
    except (OSError, ValueError) as error:
        return ToolResult(f"bash could not be started: {error}", _CANNOT_START)

    with _keys_left_to_the_command(), process:
        output = process.communicate()[0] or b""
    status = process.returncode
    return ToolResult(output.decode(errors="replace"), status if status >= 0 else _SIGNALLED - status)


@contextmanager
def _keys_left_to_the_command() -> Iterator[None]:
    """The terminal sends Ctrl-C to the command too, which decides. An exception here could lose its exit status."""
    import signal

    previous = {}
    with suppress(ValueError, AttributeError):  # only the main thread has handlers, and Windows has no SIGQUIT
        for name in ("SIGINT", "SIGQUIT"):
            previous[name] = signal.signal(getattr(signal, name), lambda *_: None)
    try:
        yield
    finally:
        for name, handler in previous.items():
            signal.signal(getattr(signal, name), handler)
