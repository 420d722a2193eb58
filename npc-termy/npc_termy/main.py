"""The `termy` command. People wait for it at every request and every new shell, so each path imports only its own."""

import gc
import os
import sys

from npc_termy.exits import BROKEN_PIPE, INTERRUPTED, TermyError
from npc_termy.options import HELP, Options


def main() -> None:
    gc.set_threshold(100_000)  # starting up makes many objects and no garbage
    try:
        status = _dispatch(Options(sys.argv[1:]))
        if sys.stdout:
            sys.stdout.flush()
    except TermyError as error:
        from npc_termy import screen

        screen.warn(f"Error: {error}")
        status = error.status
    except KeyboardInterrupt:
        sys.stderr.write("\n")
        status = INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python fails again as it flushes on its way out
        status = BROKEN_PIPE
    gc.freeze()  # spares the collection at exit
    raise SystemExit(status)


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
