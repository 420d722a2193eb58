import os
import shutil
from pathlib import Path

import pexpect
import pytest

from npcforge_cli.completion import npc_names

SHELLS = {
    "bash": (["--norc"], 'eval "$(npc-forge completion bash)"'),
    "zsh": (["-f"], 'autoload -U compinit; compinit -u -D; eval "$(npc-forge completion zsh)"'),
    "fish": (["--no-config"], "npc-forge completion fish | source"),
}


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_names_and_folders(shell, home, write_files):
    if not shutil.which(shell) and not os.environ.get("CI"):
        pytest.skip(f"needs {shell}")
    write_files(home, {"npcs/gitbot/config.json": {"name": "from the registry"}})
    write_files(Path.cwd(), {"village/inn/config.json": {"name": "from a folder"}})
    options, setup = SHELLS[shell]
    with pexpect.spawn(shell, options, env=os.environ | {"TERM": "dumb"}, encoding="utf-8", timeout=120) as terminal:
        terminal.sendline(f"{setup}; printf 'is %s\\n' ready")
        terminal.expect_exact("is ready")
        for typed, expected in [("conf\tgitb\t", "from the registry"), ("config vill\ti\t", "from a folder")]:
            terminal.sendline(f"npc-forge {typed} name")
            terminal.expect_exact(expected)
        terminal.sendline("exit")
        terminal.expect(pexpect.EOF)


def test_names_come_with_the_npc_folders_that_need_no_quotes(write_files):
    write_files(Path.cwd(), {"extra/config.json": {}, "ex;it/config.json": {}, "exports/notes": ""})
    assert [item.value for item in npc_names(None, None, "ex")] == ["example", "extra"]
