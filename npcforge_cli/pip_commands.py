"""The commands that install and remove Python packages in the environment that is running this one."""

import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from npcforge_cli.output import shell_line


def pip_command(action: str, *arguments: object) -> str:
    environment = Path(sys.prefix)
    if (environment / "pipx_metadata.json").exists():  # pipx keeps only what it was told about
        return shell_line("pipx", "inject" if action == "install" else "uninject", environment.name, *arguments)
    if not find_spec("pip"):  # as in the environments that uv makes
        uv = ["uv"] if shutil.which("uv") else [sys.executable, "-m", "uv"] if find_spec("uv") else []
        if uv:
            return shell_line(*uv, "pip", action, *arguments, "--python", sys.executable)
    return shell_line(sys.executable, "-m", "pip", action, *arguments)
