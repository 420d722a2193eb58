"""A pack from the docstrings of the standard library that this program runs on."""

import json
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from npcforge_cli.packs.store import Contents, Progress
from npcforge_cli.packs.wording import Inputs, without_tags
from npcforge_core import NpcForgeError

CREDIT = "From Python's docstrings, by the Python Software Foundation, under the PSF License."

_SURVEY_SECONDS = 300
_MOST_SUMMARY_WORDS = 24


def python_pack(progress: Progress) -> Contents:
    origin = f"Python {platform.python_version()}"
    progress(f"Reading the standard library of {origin}")
    return Contents(list(_intents(_survey())), origin, CREDIT, is_generated=True)


def _survey() -> list[list[str]]:
    with tempfile.TemporaryDirectory() as scratch:
        result = Path(scratch) / "survey.json"
        # Isolated and without site-packages, so that nothing but the standard library can be imported.
        command = [sys.executable, "-I", "-S", "-B", str(Path(__file__).with_name("python_survey.py")), str(result)]
        try:
            subprocess.run(command, cwd=scratch, input=b"", capture_output=True, check=True, timeout=_SURVEY_SECONDS)
        except (OSError, subprocess.SubprocessError) as error:
            said = (getattr(error, "stderr", None) or b"").decode(errors="replace").strip().rpartition("\n")[2]
            raise NpcForgeError(f"The standard library could not be read: {said or error}") from error
        records: list[list[str]] = json.loads(result.read_bytes())
    return records


def _intents(records: list[list[str]]) -> Iterator[dict[str, Any]]:
    inputs, named = Inputs(), set()
    # A shared input goes to the likelier meaning: random.random before random.Random, str.split before a deeper name.
    for name, kind, signature, summary in sorted(records, key=lambda each: (each[0].count("."), each[0].swapcase())):
        if name in named:
            continue
        named.add(name)
        # Without a dot, "zip" or "time" is more likely a command.
        question = f"what does {name} do" if "." in name else f"what does {name} do in python"
        questions = inputs.claim(question, f"python help for {name}") or inputs.claim(f"python {kind} {name}")
        purpose = " ".join(re.split(r"[.;!?](?:\s|$)", summary)[0].split()[:_MOST_SUMMARY_WORDS])
        if requests := questions + inputs.claim(f"python {purpose}"):
            yield {
                "id": f"python/{name}",
                "category": "python",
                "description": f"The Python {kind} {name}.",
                "input": requests,
                "output": without_tags(f"{name}{signature}\n{summary}"),
            }
