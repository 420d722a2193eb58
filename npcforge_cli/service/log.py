"""The gateway's log: writing it, keeping it small, and reading it as it grows."""

import logging
import os
import re
import shutil
from collections import deque
from contextlib import suppress
from pathlib import Path

from npcforge_cli.service import files
from npcforge_core import printable
from npcforge_core.paths import state_folder

LIMIT_BYTES = 5 << 20
_HEADING = re.compile(r"\A[\d-]+ [\d:]+ \[\d+\] ([A-Z]+) ")


def path() -> Path:
    return state_folder() / "gateway.log"


def _older() -> Path:
    return path().with_suffix(".log.1")


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


def attach_handler() -> None:
    """Send the gateway's and gunicorn's messages to standard error."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter("%(asctime)s [%(process)d] %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    for name in ("npcforge", "gunicorn.error"):
        logger = logging.getLogger(name)
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        logger.propagate = False


def open_for_writing() -> int:
    with files.errors_named(path()):
        path().parent.mkdir(parents=True, exist_ok=True)
        return os.open(path(), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)


def capture_output() -> None:
    """Whatever this process and its workers print goes to the log, tracebacks and plugins' output too."""
    trim()
    descriptor = open_for_writing()
    for stream in (1, 2):
        os.dup2(descriptor, stream)
    os.close(descriptor)


def trim() -> None:
    """The file is copied and emptied rather than renamed, because every worker has it open."""
    with suppress(OSError):  # a full disk is no reason to stop serving
        if path().stat().st_size <= LIMIT_BYTES:
            return
        with path().open("r+b") as log:
            try:
                with open(_older(), "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as older:
                    shutil.copyfileobj(log, older)
            finally:
                log.truncate(0)


def split(line: str) -> tuple[str, str]:
    """The level and the text. A line that continues a message has no level."""
    heading = _HEADING.match(line)
    return (heading[1], line[heading.end() :]) if heading else ("", line)


class Reader:
    """Gives the lines that are added from now on."""

    def __init__(self) -> None:
        self._position = _size()

    def earlier(self, count: int) -> list[str]:
        text = _read(path(), 0)[: self._position]
        if text.count(b"\n") < count:
            text = _read(_older(), 0) + text
        return [line.decode(errors="replace") for line in deque(text.splitlines(), count)]

    def added(self) -> list[str]:
        missed = b""
        if _size() < self._position:
            missed, self._position = _read(_older(), self._position), 0
        text = _read(path(), self._position)
        text = text[: text.rfind(b"\n") + 1]
        self._position += len(text)
        return [line.decode(errors="replace") for line in (missed + text).splitlines()]


def _size() -> int:
    with files.errors_named(path()), suppress(FileNotFoundError):
        return path().stat().st_size
    return 0


def _read(file: Path, start: int) -> bytes:
    with files.errors_named(file), suppress(FileNotFoundError), file.open("rb") as opened:
        opened.seek(start)
        return opened.read()
    return b""
