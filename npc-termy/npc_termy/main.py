"""The `termy` command. People wait for it at every request and every new shell, so each path imports only its own."""

import gc
import io
import os
import sys

from npc_termy.exits import BROKEN_PIPE, FAILED, INTERRUPTED, TermyError
from npc_termy.options import HELP, Options


def main() -> None:
    gc.set_threshold(100_000)  # starting up makes many objects and no garbage
    sys.stdout = sys.stdout or io.TextIOWrapper(io.BytesIO(), "utf-8")  # None, if it was closed
    try:
        status = _run()
        sys.stdout.flush()
    except BrokenPipeError:
        status = BROKEN_PIPE
        _silence()
    except OSError as error:
        status = FAILED
        where = f"{error.filename}: " if error.filename else ""
        _silence(f"Error: {where}{error.strerror or error}.")
    gc.freeze()  # spares the collection at exit
    raise SystemExit(status)


def _silence(last_words: str = "") -> None:
    """Python flushes its streams on its way out, and one that has failed would fail again."""
    from contextlib import suppress

    from npc_termy import screen

    with suppress(OSError):
        sys.stdout.flush()
    with suppress(OSError):
        if last_words:
            screen.warn(last_words)
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def _run() -> int:
    try:
        return _dispatch(Options(sys.argv[1:]))
    except TermyError as error:
        from npc_termy import screen

        screen.warn(f"Error: {error}")
        return error.status
    except KeyboardInterrupt:
        if sys.stderr:
            sys.stderr.write("\n")
        return INTERRUPTED


def _dispatch(options: Options) -> int:
    if "--help" in options:
        sys.stdout.write(f"{HELP}\n")
        return 0
    if shell := options.value("--init"):
        with open(f"{os.path.dirname(__file__)}/shell/scripts/init.{shell}", encoding="utf-8") as script:  # noqa: PTH120, PTH123
            sys.stdout.write(script.read())
        return 0

    from npc_termy.modes import serve
    from npcforge_core import NpcForgeError

    try:
        return serve(options)
    except NpcForgeError as error:
        raise TermyError(str(error)) from error
