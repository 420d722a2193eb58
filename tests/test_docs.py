"""The examples in the README and docs/ are run as they are written."""

import doctest
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
# termy shows its own commands after "$ " too, so only these programs start an example.
COMMAND = re.compile(r"^\$ ((?:termy|npc-forge|node) .*)\n", re.MULTILINE)
PROGRESS = re.compile(r"^Preparing \S+: .*\n", re.MULTILINE)  # which a first build or a slow machine shows
# The tutorial needs one shell and an environment of its own, which test_tutorial.py gives it.
WITH_EXAMPLES = [
    page for page in PAGES if re.search("```(console|pycon)", page.read_text()) and page.stem != "tutorial"
]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples(page, monkeypatch, write_files, require):
    require(*["node"] * ("\n$ node " in page.read_text()))
    if page.stem == "semantic":
        pytest.importorskip("npcforge_semantic", reason="needs onnxruntime, which has no wheels for this Python")
    monkeypatch.syspath_prepend(Path.cwd())
    names = {}
    for language, title, text in BLOCK.findall(page.read_text()):
        if title:
            write_files(Path.cwd(), {title: text})
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            assert doctest.DocTestRunner(verbose=False).run(example, clear_globs=False).failed == 0
            names = example.globs
        elif language == "console":
            _, *parts = COMMAND.split(text)
            assert parts
            for command, expected in zip(parts[::2], parts[1::2], strict=True):
                done = subprocess.run(
                    command, shell=True, input="", stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
                )
                output = PROGRESS.sub("", done.stdout)
                assert doctest.OutputChecker().check_output(expected, output, doctest.ELLIPSIS), output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)$", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_every_command_is_in_the_reference(forge):
    commands = re.findall(r"^  (\w+) ", forge("--help").stdout.partition("Commands:")[2], re.MULTILINE)
    rows = re.findall(r"^\| `(\w+)", (ROOT / "docs/commands.md").read_text(), re.MULTILINE)
    assert "create" in commands
    assert set(commands) <= set(rows)
