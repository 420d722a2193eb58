"""Fetching a file over HTTP, within limits of size and time."""

import time
from http.client import HTTPException, HTTPResponse
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

from npcforge_cli.packs.store import Progress
from npcforge_core import NpcForgeError, __version__

MOST_BYTES = 100 << 20
SILENT_SECONDS = 30.0
_TOTAL_SECONDS = 900.0

_BLOCK = 1 << 16
_SECONDS_BETWEEN_REPORTS = 0.5


class _RefusedError(Exception):
    pass


def download(url: str, progress: Progress) -> bytes:
    progress(f"Downloading {url}")
    try:
        request = Request(url, headers={"User-Agent": f"npc-forge/{__version__}"})
        with urlopen(request, timeout=SILENT_SECONDS) as response:
            return _read(response, progress)
    except (OSError, HTTPException, ValueError, _RefusedError) as error:
        if isinstance(error, HTTPError):
            error.close()
        mend = "Try again, or fetch it another way and give the file to --from."
        raise NpcForgeError(f"{url} was not downloaded: {_cause(error)}. {mend}") from error


def _read(response: HTTPResponse, progress: Progress) -> bytes:
    content, announced = bytearray(), response.length or 0
    started = reported = time.monotonic()
    while max(announced, len(content)) <= MOST_BYTES:
        # Unlike `read`, this returns with whatever has come, so a trickle cannot hold off the deadline.
        if not (block := response.read1(_BLOCK)):
            if len(content) < announced:
                raise _RefusedError(f"the connection closed after {len(content):,} of {announced:,} bytes")
            return bytes(content)
        content += block
        if (now := time.monotonic()) - started > _TOTAL_SECONDS:
            raise _RefusedError(f"it took more than {_TOTAL_SECONDS:g} seconds")
        if now - reported >= _SECONDS_BETWEEN_REPORTS:
            reported = now
            progress(f"Downloaded {len(content) / 2**20:.1f}{f' of {announced / 2**20:.1f}' if announced else ''} MB")
    raise _RefusedError(f"it is past the limit of {MOST_BYTES >> 20} MB")


def _cause(error: object) -> str:
    if isinstance(error, HTTPError):
        return f"the server answered {error.code} {error.reason}"
    if isinstance(error, URLError):
        return _cause(error.reason)
    if isinstance(error, TimeoutError):
        return f"the server was silent for {SILENT_SECONDS:g} seconds"
    return (getattr(error, "strerror", None) or str(error)).strip().rstrip(".")
