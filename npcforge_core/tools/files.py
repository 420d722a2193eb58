"""The `write_file` tool."""

import os
from itertools import count
from pathlib import Path
from typing import Annotated

from npcforge_core.atomic import write_atomically
from npcforge_core.tools.protocol import ToolContext, ToolResult


def write_file(
    file_path: str,
    file_content: str,
    context: ToolContext,
    unique: Annotated[bool, "Number the name instead of replacing a file that exists."] = False,
) -> ToolResult:
    """Write text to a file, all of it or none of it."""
    path = Path(context.environment.working_folder, os.path.expanduser(file_path))  # noqa: PTH111 (never raises)
    try:
        content = file_content.encode(errors="surrogateescape")
        if unique:
            path = _write_new(path, content)
        elif path.exists() and not path.is_file():
            return ToolResult(f"{path} was not written: it is not a regular file.", 1)
        else:
            write_atomically(path, content)
    except (OSError, ValueError) as error:
        return ToolResult(f"{path} was not written: {getattr(error, 'strerror', None) or error}.", 1)
    return ToolResult(f"Wrote {path}", variables={"active_file": str(path.absolute())})


def _write_new(path: Path, content: bytes) -> Path:
    for number in count(1):
        name = path if number == 1 else path.with_stem(f"{path.stem}-{number}")
        if not os.path.lexists(name):
            write_atomically(name, content, replace=False)
            return name
    raise AssertionError
