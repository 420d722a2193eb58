"""docs/tutorial.md, run in one shell as it is written, but on a free port."""

import doctest
import os
import re
import shlex
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)
PROGRESS = re.compile(r"^Preparing gitbot: .*\n", re.MULTILINE)  # which only a slow machine shows
END_OF_STEP = re.compile(r"\0(\d+)\n")


def steps(page):
    """Each command, and the output that is expected of it."""
    for language, title, text in BLOCK.findall(page):
        if title:
            yield f"printf %s {shlex.quote(text)} > {title}", ""
        else:
            assert language == "console"
            _, *parts = COMMAND.split(text)
            yield from zip(parts[::2], parts[1::2], strict=True)


def test_the_tutorial(make_environment, build_wheel, monkeypatch):
    if not shutil.which("curl") and not os.environ.get("CI"):
        pytest.skip("needs curl")
    monkeypatch.delenv("PYTHONPYCACHEPREFIX")  # so that borrowed packages are not compiled again
    programs, _ = make_environment(build_wheel(ROOT), with_pip=True)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    commands, outputs = zip(*steps((ROOT / "docs/tutorial.md").read_text().replace("5050", str(port))), strict=True)
    script = "".join(f"{command}\nprintf '\\0%s\\n' $?\n" for command in commands)
    # pip reads "no" here as: build without isolation, with the hatchling that is at hand.
    offline = {
        "PIP_NO_INDEX": "1",
        "PIP_NO_BUILD_ISOLATION": "no",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "no_proxy": "*",
    }
    done = subprocess.run(
        ["bash", "-c", f"exec 2>&1; trap 'npc-forge stop' EXIT\n{script}"],
        env=os.environ | offline | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"},
        input="",
        capture_output=True,
        text=True,
    )
    *parts, _ = END_OF_STEP.split(PROGRESS.sub("", done.stdout))
    for command, expected, output, status in zip(commands, outputs, parts[::2], parts[1::2], strict=True):
        assert doctest.OutputChecker().check_output(expected, output, doctest.ELLIPSIS), f"$ {command}\n{output}"
        assert int(status) == (121 if "rejected" in expected else 0), command
