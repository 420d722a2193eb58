import json
import os
import subprocess
from pathlib import Path

import pytest

SOURCE = """
from pathlib import Path
from npcforge_core import NpcForgeError, hookimpl

Path("imported").touch()

@hookimpl
def register_commands():
    import click
    Path("asked").touch()

    @click.command("{name}")
    @click.argument("npc")
    def command(npc):
        "Wave at an NPC."
        if npc == "nobody":
            raise NpcForgeError("Nobody is there.")
        click.echo(f"{{__name__}} waves at {{npc}}")

    return [command]

@hookimpl
def register_tools():
    def {name}_back() -> str:
        return ""
    return [{name}_back]
"""


@pytest.fixture
def add(tmp_path, monkeypatch, write_files):
    """Put a plugin where a new process finds it."""
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))

    def put(plugin, command="wave", source=None):
        files = {
            f"plugin_{plugin}.py": source or SOURCE.format(name=command),
            f"{plugin}-1.dist-info/METADATA": f"Name: {plugin}\nVersion: 1\n",
            f"{plugin}-1.dist-info/entry_points.txt": f"[npcforge]\n{plugin} = plugin_{plugin}\n",
        }
        write_files(tmp_path / "site", files)

    return put


def run(*arguments, status=0, **variables):
    done = subprocess.run(["npc-forge", *arguments], capture_output=True, text=True, env=os.environ | variables)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


def complete(line):
    last = str(len(line.split()) - 1)
    return run(_NPC_FORGE_COMPLETE="bash_complete", COMP_WORDS=line, COMP_CWORD=last).split()


def test_a_plugins_command_runs_and_is_listed_and_completed(add):
    add("one")
    assert run("WAVE", "Ada") == "plugin_one waves at Ada\n"
    assert run("wave", "nobody", status=1) == "Error: Nobody is there.\n"
    assert "Wave at an NPC." in run("--help")
    assert "  commands: wave\n" in run("plugins")
    assert complete("npc-forge wav") == ["plain,wave"]
    assert complete("npc-forge wave term") == ["plain,termy"]


def test_only_who_needs_the_commands_pays_for_them(add, npc_folder):
    add("one")
    run("chat", npc_folder({"input": ["hello"], "output": "Hi."}), "hello")
    assert [file.name for file in Path().iterdir()] == []
    run("chat", npc_folder({"input": ["hello"], "output": "Hi."}, tools=["wave_back"]), "hello")
    assert [file.name for file in Path().iterdir()] == ["imported"]


def test_a_taken_name_or_a_broken_plugin_leaves_the_rest_working(add):
    add("crashes", source="raise SystemExit('no licence')")
    add("greedy", "list")
    add("one")
    add("sly", "reboot")
    add("two")
    assert "termy" in run("list")
    assert run("wave", "Ada") == "plugin_one waves at Ada\n"
    assert run("--help").count("Wave at an NPC.") == 1
    plugins = {each["name"]: each for each in json.loads(run("plugins", "--json"))}
    assert [plugins[name]["error"] for name in ("greedy", "one", "sly", "two")] == [
        'the name "list" is taken',
        None,
        'the name "reboot" is taken',
        'the name "wave" is taken',
    ]
    assert plugins["greedy"]["tools"] == ["list_back"]
    assert '"crashes" is broken: SystemExit: no licence' in run("dance", status=1)


def test_an_unknown_command_points_to_plugins(forge):
    assert "No such command 'dance'. Plugins can add commands" in forge("dance", status=1).output
    assert 'Did you mean "validate"?' in forge("valdate", status=1).output
