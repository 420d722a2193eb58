import os
import subprocess
import sys

import pytest

import npcforge_core
from npcforge_core import layers
from npcforge_core.index import build, cache


@pytest.fixture
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NPCFORGE_HOME", str(tmp_path / "own"))
    return tmp_path / "own" / "cache"


@pytest.fixture
def folder(npc_folder, cache_folder):
    return npc_folder({"input": ["list the files"], "output": "one"})


@pytest.fixture
def builds(monkeypatch):
    calls, compile_source = [], build.compile_source
    monkeypatch.setattr(build, "compile_source", lambda *arguments: calls.append(1) or compile_source(*arguments))
    return calls


def answer(folder):
    return npcforge_core.load(folder).respond("files list").response


def test_it_is_built_once(folder, builds):
    assert [answer(folder), answer(folder)] == ["one", "one"]
    assert len(builds) == 1


def test_an_edit_shows_even_with_the_same_size_and_time(folder):
    assert answer(folder) == "one"
    file = folder / "dataset/dataset_main.json"
    before = file.stat()
    file.write_text(file.read_text().replace("one", "two"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert answer(folder) == "two"


def test_a_file_added_or_removed_shows(folder, write_files):
    assert answer(folder) == "one"
    write_files(folder, {"dataset/dataset_z.json": {"input": ["list the files"], "output": "two"}})
    assert answer(folder) == "two"
    (folder / "dataset/dataset_z.json").unlink()
    assert answer(folder) == "one"


def test_a_setting_shows_without_a_build_unless_it_is_compiled_in(folder, builds, write_files):
    answer(folder)
    assert npcforge_core.load(write_files(folder, {"config.json": {"threshold": 0.8}})).config.threshold == 0.8
    assert len(builds) == 1
    npcforge_core.load(write_files(folder, {"config.json": {"lang": "de"}}))
    assert len(builds) == 2


def test_another_engine_builds_again(folder, builds, monkeypatch):
    answer(folder)
    monkeypatch.setattr(cache, "_engine", lambda: "newer")
    answer(folder)
    assert len(builds) == 2


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:-8],
        lambda content: content[:40] + b"\xff" + content[41:],
        lambda content: content.replace(b'["one"]', b'["bad"]'),
    ],
)
def test_damage_is_mended(folder, cache_folder, builds, monkeypatch, damage, is_large):
    if is_large:
        monkeypatch.setattr(cache, "_ALWAYS_CHECKED_BYTES", 0)
    answer(folder)
    [file] = cache_folder.glob("bot-*.npcx")
    file.write_bytes(damage(file.read_bytes()))
    assert [answer(folder), answer(folder)] == ["one", "one"]
    assert len(builds) == 2


def test_it_is_skipped_where_it_cannot_be_written(folder, cache_folder):
    cache_folder.parent.mkdir()
    cache_folder.write_text("a file, so not even root can make the folder")
    assert answer(folder) == "one"


def test_racing_processes_all_answer_and_leave_no_draft(folder, cache_folder):
    code = f"import npcforge_core as n; print(n.load({str(folder)!r}).respond('files list').response)"
    racers = [subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True) for _ in range(6)]
    assert [racer.communicate()[0] for racer in racers] == ["one\n"] * 6
    assert sorted(file.suffix for file in cache_folder.iterdir()) == [".lock", ".lock", ".npcx", ".npcx"]


def test_only_a_long_build_shows_progress(folder, cache_folder, monkeypatch):
    lines = []
    monkeypatch.setattr(layers, "_QUIET_SECONDS", 3600)
    npcforge_core.load(folder, progress=lines.append)
    assert not lines
    next(cache_folder.glob("bot-*.npcx")).unlink()
    monkeypatch.setattr(layers, "_QUIET_SECONDS", 0)
    npcforge_core.load(folder, progress=lines.append)
    assert "Preparing bot: indexing 0 of 1 intents" in lines
