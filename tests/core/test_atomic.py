import errno
import os
import signal
import subprocess
import sys

import pytest

from npcforge_core import write_atomically
from npcforge_core.atomic import remove_drafts
from npcforge_core.dialogue.state import State
from npcforge_core.misses import MissLog

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL and a limit on file sizes")


def kill_a_writer_of(file):
    code = "os.fsync = lambda _: os.kill(os.getpid(), 9); n.write_atomically(pathlib.Path(sys.argv[1]), b'new')"
    command = [sys.executable, "-c", f"import os, pathlib, sys, npcforge_core as n; {code}", file]
    assert subprocess.run(command).returncode == -signal.SIGKILL
    [draft] = file.parent.glob(f".{file.name}.*")
    return draft


def test_a_killed_writer_leaves_the_old_content_and_a_draft_that_goes_once_it_is_old(tmp_path):
    (file := tmp_path / "one.json").write_text("old")
    draft = kill_a_writer_of(file)
    write_atomically(tmp_path / "two.json", b"")
    assert (file.read_text(), draft.exists()) == ("old", True)
    (foreign := tmp_path / ".one.json.01234567.tmp").touch()
    for each in (draft, foreign):
        os.utime(each, (0, 0))
    write_atomically(tmp_path / "two.json", b"")
    assert (draft.exists(), foreign.exists()) == (False, True)


def test_the_holder_of_a_lock_removes_only_its_own_files_drafts(tmp_path):
    draft = kill_a_writer_of(tmp_path / "bot.npcx")
    remove_drafts(tmp_path / "bot")
    assert draft.exists()
    remove_drafts(tmp_path / "bot.npcx")
    assert not draft.exists()


def test_a_full_disk_is_reported_under_the_files_own_name(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (file := tmp_path / "one.json").write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match=r"No space.*/one\.json'"):
        write_atomically(file, b"new")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_miss_that_does_not_fit_spoils_no_other():
    import resource

    (log := MissLog("bot")).note("first", "unknown", State())
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (log.path.stat().st_size + 10, usual[1]))
    try:
        log.note("second", "unknown", State())
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    log.note("third", "unknown", State())
    assert [miss.text for miss in log.read()] == ["first", "third"]
