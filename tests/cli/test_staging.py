import json
import signal
import subprocess
import sys

import pytest

import npcforge_core
from npcforge_cli import staging
from npcforge_cli.staging import npc_name, staged
from npcforge_core import DatasetError, NpcForgeError
from npcforge_core.registry import listings


def stage(name, creator, **options):
    with staged(name, **options) as draft:
        (draft / "config.json").write_text(json.dumps({"creator": creator}))


def entries(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture(params=["exchange", "two renames"])
def swap(request, monkeypatch):
    if request.param != "exchange":
        monkeypatch.setattr(staging, "exchange", lambda one, other: False)
    return request.param


@pytest.mark.parametrize("text", ["", ".", "..", "a/b", "../a", ".a", "-a", "a b", "a\nb", "a?", "a.", "x" * 65])
def test_a_name_must_suit_a_folder_and_a_url(text):
    with pytest.raises(NpcForgeError, match="name"):
        npc_name(text)


def test_names_are_lower_cased():
    assert [npc_name(text) for text in ("GitBot", " help-desk_2.0 ", "Café")] == ["gitbot", "help-desk_2.0", "café"]


def test_a_taken_name_is_refused_even_if_it_was_taken_meanwhile(home):
    def overtaken():
        with staged("bot") as draft:
            (draft / "config.json").write_text("{}")
            stage("bot", "first")

    for attempt in (overtaken, lambda: stage("BOT", "second"), lambda: stage("example", "second")):
        with pytest.raises(NpcForgeError, match="already exists"):
            attempt()
    assert (npcforge_core.load("bot").config.creator, entries(home / "npcs")) == ("first", ["bot"])


def test_errors_name_the_final_place_and_change_nothing(home):
    stage("bot", "old")
    with pytest.raises(DatasetError, match=r"npcs/bot/config\.json"):
        stage("bot", 7, replace=True)
    with pytest.raises(KeyboardInterrupt), staged("bot", replace=True):
        raise KeyboardInterrupt
    assert (npcforge_core.load("bot").config.creator, entries(home / "npcs")) == ("old", ["bot"])


def test_a_replaced_folder_is_kept_unless_it_is_spare(home, swap, capsys):
    stage("bot", "first")
    stage("bot", "second", replace=True, is_spare=lambda old: True)
    assert entries(home / "npcs") == ["bot"]
    stage("bot", "third", replace=True)
    [backup] = (home / "npcs/.backups").iterdir()
    assert "second" in (backup / "config.json").read_text()
    assert str(backup) in capsys.readouterr().err
    assert npcforge_core.load("bot").config.creator == "third"


# Each run stops one rename later than the last, in a process of its own, until one gets through.
_STOPPED = """
import os, signal, sys
from npcforge_cli import staging
import npcforge_core

def stop_at(step):
    renames = 0
    def count(event, arguments):
        nonlocal renames
        renames += event == "os.rename" and "npcs" in str(arguments[0])
        if renames == step:
            renames += 1
            os.kill(os.getpid(), getattr(signal, sys.argv[2]))
    sys.addaudithook(count)

def put(creator):
    with staging.staged("bot", replace=True, is_spare=lambda old: True) as draft:
        (draft / "config.json").write_text('{"creator": "%s"}' % creator)

signal.signal(signal.SIGINT, signal.default_int_handler)
if sys.argv[1] != "exchange":
    staging.exchange = lambda one, other: False
for step in range(1, 10):
    put("old")
    if os.fork() == 0:
        try:
            stop_at(step)
            put("new")
            os._exit(0)
        finally:
            os._exit(1)
    status = os.wait()[1]
    print(npcforge_core.load("bot").config.creator, flush=True)
    if status == 0:
        break
"""


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT], ids=lambda each: each.name)
def test_a_replacement_stopped_at_any_step_leaves_the_old_npc_or_the_new(home, swap, stop):
    done = subprocess.run([sys.executable, "-c", _STOPPED, swap, stop.name], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    seen = done.stdout.split()
    assert (seen[0], seen[-2:]) == ("old", ["new", "new"])
    assert [listing.name for listing in listings() if listing.kind == "folder"] == ["bot"]
    assert set(entries(home / "npcs")) <= {"bot", ".backups"}
