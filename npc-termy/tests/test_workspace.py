"""The temporary folder of a command. A limit on the size of files stands in for a full disk."""

import os
import signal
import subprocess


def test_a_report_that_was_cut_short_unsets_nothing(bot, run_termy):
    bot({"fill the disk": "trap '' XFSZ; ulimit -f 1", "look": 'echo "kept: ${#ZZ}"'})
    assert "kept: 5000" in run_termy("-y", script="fill the disk\nlook\n", ZZ="z" * 5000).stdout


def test_a_command_does_not_run_without_its_variables(bot, tmp_path):
    bot({}, {"input": ["mark"], "set": {"long": "x" * 5000}, "tools": ["echo ran"]})
    line = f"ulimit -f 1; TMPDIR={tmp_path} PYTHONDONTWRITEBYTECODE=1 termy -y mark"
    done = subprocess.run(["bash", "-c", line], capture_output=True, text=True, start_new_session=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert f"{tmp_path} cannot be written: File too large. Nothing was run." in done.stderr


def test_the_folder_of_a_closed_terminal_goes_with_the_next_command(bot, run_termy, tmp_path, monkeypatch):
    bot({"listen": "echo listening; read -r"})
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["termy", "-y", "listen"], **pipes, start_new_session=True) as first:
        assert first.stdout.readline() == b"listening\n"
        run_termy("say one")
        assert len(list(temporary.iterdir())) == 1
        os.killpg(first.pid, signal.SIGKILL)
    run_termy("say two")
    assert not list(temporary.iterdir())
