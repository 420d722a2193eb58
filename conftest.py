"""Fixtures for every package's tests."""

import json
import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import npcforge_core

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch, shared_cache):
    """Each test has its own data folder, home and working folder. They share a cache, to build termy only once."""
    root = tmp_path_factory.mktemp("user")
    for name in ("forge", "home", "work"):
        (root / name).mkdir()
    (root / "forge" / "cache").symlink_to(shared_cache)
    monkeypatch.setenv("NPCFORGE_HOME", str(root / "forge"))
    monkeypatch.setenv("HOME", str(root / "home"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTHONUTF8", "1")
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(shared_cache / "bytecode"))
    for name in ("TERMY_YES", "NO_COLOR", "PYTHONDONTWRITEBYTECODE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(root / "work")
    return root / "forge"


@pytest.fixture
def write_files():
    """Write `{relative path: content}` under a folder. Content that is not text or bytes is written as JSON."""

    def write(folder, files):
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            content = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder

    return write


@pytest.fixture
def npc_folder(tmp_path, write_files):
    def make(*intents, files=None, **config):
        own = {"config.json": config, "dataset/dataset_main.json": list(intents)}
        return write_files(tmp_path / "bot", own | (files or {}))

    return make


@pytest.fixture
def make_npc(npc_folder):
    def make(*intents, files=None, plugins=(), **config):
        return npcforge_core.load(npc_folder(*intents, files=files, **config), plugins=plugins)

    return make


@pytest.fixture
def runs():
    """The `tools` of an intent that runs a shell command."""
    return lambda command: [{"name": "run_in_terminal", "arguments": {"command": command}}]


@pytest.fixture
def talk():
    """Say each line in turn, with no tool run, and return the last reply."""

    def say(npc, *lines):
        reply = None
        for line in lines:
            reply = npc.respond(line, state=reply and reply.state)
        return reply

    return say
