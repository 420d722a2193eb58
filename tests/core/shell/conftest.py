import shutil
import subprocess

import pytest

from npcforge_core.shell import Value


@pytest.fixture(scope="session")
def parts():
    """Turns a template, in which each `§` is a hole, into parts. The last value fills any remaining holes."""

    def build(template, *values, kind="text"):
        first, *rest = template.split("§")
        result = [first]
        for index, source in enumerate(rest):
            result += [Value(values[min(index, len(values) - 1)] if values else "x", kind), source]
        return result

    return build


class Bash:
    """A real bash whose working folder and home are one temporary folder."""

    def __init__(self, program, home):
        self.program = program
        self.home = home

    def run(self, script, *, interactive=False, locale="C.UTF-8"):
        arguments = ["--norc", "--noediting", "-i"] if interactive else ["-c", script]
        result = subprocess.run(
            [self.program, *arguments],
            input=(script + "\n").encode() if interactive else b"",
            cwd=self.home,
            env={"HOME": str(self.home), "PATH": "/usr/bin:/bin", "LC_ALL": locale, "HISTFILE": ""},
            capture_output=True,
            timeout=20,
            start_new_session=True,  # An interactive shell would otherwise take over the terminal.
        )
        canary = self.home / "canary"
        ran_a_value = canary.exists()
        canary.unlink(missing_ok=True)
        assert not ran_a_value, script
        return result

    def output(self, script, **options):
        return self.run(script, **options).stdout.decode(errors="surrogateescape")


@pytest.fixture(scope="module")
def bash(tmp_path_factory):
    program = shutil.which("bash")
    if program is None:
        pytest.skip("bash is not installed")
    return Bash(program, tmp_path_factory.mktemp("home"))
