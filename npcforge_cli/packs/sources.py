"""From what the user asked to add, to a pack's name and contents."""

import re
from collections.abc import Callable
from pathlib import Path

from npcforge_cli.packs.store import Contents, Progress
from npcforge_core import Diagnostic, NpcForgeError
from npcforge_core.errors import did_you_mean
from npcforge_core.registry import Location

TLDR_URL = "https://github.com/tldr-pages/tldr/releases/latest/download/tldr.zip"
OFFERED = {
    "tldr": "examples for thousands of commands, downloaded from tldr-pages",
    "python": "a reference to Python's standard library, built from this machine's docstrings",
}


def default_name(wanted: str) -> str:
    if wanted.lower() in OFFERED or _is_zip(wanted):
        return "tldr" if _is_zip(wanted) else wanted.lower()
    name = re.sub(r"[^\w.-]+", "-", Path(wanted).stem.lower().removeprefix("dataset_")).strip("-.")[:50]
    # The user's own python.json must not replace the reference.
    return f"{name}-file" if name in OFFERED else name or "file"


def make(
    wanted: str, origin: str | None, location: Location, progress: Progress, warn: Callable[[list[Diagnostic]], None]
) -> Contents:
    """`wanted` is an offered pack or a file; `origin` is another place to get tldr from."""
    if wanted.lower() == "tldr":
        return _tldr(origin or TLDR_URL, progress)
    if origin is not None:
        raise NpcForgeError("--from says where tldr's zip is, so it goes only with `add tldr`.")
    if _is_zip(wanted):
        return _tldr(wanted, progress)
    if wanted.lower() == "python":
        from npcforge_cli.packs.python_reference import python_pack

        return python_pack(progress)

    from npcforge_cli.packs.ndf_file import read_pack

    return read_pack(_ndf_file(wanted), location, progress, warn)


def _is_zip(wanted: str) -> bool:
    return wanted.lower().endswith(".zip")


def _is_url(origin: str) -> bool:
    return origin.lower().startswith(("http://", "https://"))


def _ndf_file(wanted: str) -> Path:
    if _is_url(wanted):
        raise NpcForgeError(f"Only tldr is downloaded. Save {wanted} as a file, and add that.")
    try:
        (file := Path(wanted)).stat()
    except (OSError, ValueError) as error:
        hint = did_you_mean(wanted, OFFERED)
        mend = f"Give {', '.join(OFFERED)}, or a JSON or JSONL file of intents."
        raise NpcForgeError(f'There is no pack or file "{wanted}". {hint}{mend}') from error
    if file.is_dir():
        raise NpcForgeError(f"{file} is a folder. Give one JSON or JSONL file of intents.")
    return file


def _tldr(origin: str, progress: Progress) -> Contents:
    from io import BytesIO

    from npcforge_cli.packs.download import download
    from npcforge_cli.packs.tldr import tldr_pack

    if _is_url(origin):
        return tldr_pack(BytesIO(download(origin, progress)), origin, progress)
    return tldr_pack(Path(origin), str(Path(origin).absolute()), progress)
