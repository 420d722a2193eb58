"""Standard streams that are closed, or that lead to a full disk."""

import os
import subprocess
from pathlib import Path

import pytest

_FULL = "Error: No space left on device.\n"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(
    ("line", "status", "complaint"),
    [
        ("npc-forge --version >/dev/full", 1, _FULL),
        ("npc-forge chat bot --json hello >/dev/full", 1, _FULL),
        ("npc-forge chat nobody hello 2>/dev/full", 1, ""),
        ("npc-forge chat bot hello <&- >&- 2>&-", 0, ""),
        ("termy --help >/dev/full", 1, _FULL),
        ("termy --npc bot --json hello >/dev/full", 1, _FULL),
        ("termy --npc bot --json hello >&-", 0, ""),
        ("termy --npc nobody hello 2>/dev/full", 1, ""),
    ],
)
def test_there_is_no_traceback(install, line, status, complaint):
    install("bot", {"input": ["hello"], "output": "Hi."})
    done = subprocess.run(line, shell=True, capture_output=True, text=True, env=os.environ | {"PYTHONUNBUFFERED": ""})
    said = [each for each in done.stderr.splitlines(keepends=True) if not each.startswith("Preparing")]
    assert (done.returncode, "".join(said)) == (status, complaint)
