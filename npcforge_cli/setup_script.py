"""The setup.sh that an NPC's folder may bring."""

import subprocess
import sys
from pathlib import Path

import click

from npcforge_cli.output import shell_line
from npcforge_core import NpcForgeError, printable

SETUP = "setup.sh"


def has_consent(folder: Path) -> bool:
    question = f"{printable(str(folder / SETUP))} can do anything that you can. Run it after installing?"
    return bool(sys.stdin and sys.stdin.isatty()) and click.confirm(question, err=True)


def run_setup(name: str, folder: Path, *, dev: bool) -> None:
    try:
        status = subprocess.run(_command(dev), cwd=folder, check=False).returncode
        failure = f"failed with status {status}" if status else ""
    except OSError as error:
        failure = f"could not be run by bash: {error.strerror}"
    except KeyboardInterrupt:
        failure = "was interrupted"
    if failure:
        raise NpcForgeError(
            f"{SETUP} {failure}. {name} stays installed, and what the script did is not undone. To try it again:\n"
            f"  {setup_line(folder, dev=dev)}"
        )


def setup_line(folder: Path, *, dev: bool) -> str:
    """What runs it by hand."""
    return f"{shell_line('cd', folder)} && {shell_line(*_command(dev))}"


def _command(dev: bool) -> list[str]:
    return ["bash", SETUP, *["--dev"] * dev]
