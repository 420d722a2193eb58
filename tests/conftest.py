"""The `npc-forge` command in this process, and as users get it: from a wheel, in an environment of its own."""

import subprocess
import sys
import sysconfig
import venv
from functools import cache
from pathlib import Path

import pytest
from click.testing import CliRunner

from npcforge_cli.main import main


@pytest.fixture
def forge():
    def invoke(*arguments, status=0, **options):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)
        assert status in (result.exit_code, None), result.output
        return result

    return invoke


@pytest.fixture(scope="session")
def build_wheel(tmp_path_factory):
    @cache
    def build(project):
        folder = tmp_path_factory.mktemp("wheel")
        subprocess.run(
            [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=project, check=True
        )
        return next(folder.glob("*.whl"))

    return build


@pytest.fixture
def make_environment(tmp_path):
    """It borrows this environment's third-party packages, so that no index is needed, but none of ours."""
    folder, borrowed = tmp_path / "environment", tmp_path / "borrowed"

    def pip(action, *arguments):
        options = [
            "--no-cache",
            "--python",
            folder / "bin/python",
            *["--no-index", "--no-deps"] * (action == "install"),
        ]
        subprocess.run([sys.executable, "-m", "uv", "pip", action, *options, *arguments], input="", check=True)

    def make(*wheels, with_pip=False):
        venv.create(folder, symlinks=True, with_pip=with_pip)
        borrowed.mkdir()
        for entry in Path(sysconfig.get_path("purelib")).iterdir():
            if "npc" not in entry.name:
                (borrowed / entry.name).symlink_to(entry)
        (next(folder.glob("lib/*/site-packages")) / "borrowed.pth").write_text(str(borrowed))
        if wheels:
            pip("install", *wheels)
        return folder / "bin", pip

    return make
