"""The gateway's commands, with real processes. Every port is one that the system gave out."""

import json
import os
import re
import shutil
import signal
import socket
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pytest
from click.testing import CliRunner

from npcforge_cli.main import main

pytest.importorskip("gunicorn")

from npcforge_cli.service import instances, listening, log, server, unit
from npcforge_gateway import Settings

KEY = "a-key-that-must-not-be-shown"

# It runs the unit's command as systemd would: detached, and with only the unit's variables.
SYSTEMCTL = """\
import os, re, shlex, signal, subprocess, sys
from pathlib import Path

here, verb = Path(__file__).parent, sys.argv[2]
text = (Path.home() / ".config/systemd/user/npc-forge.service").read_text()
values = lambda name: [shlex.split(each) for each in re.findall(f"(?m)^{name}=(.*)", text)]
pid = int((here / "pid").read_text()) if (here / "pid").exists() else 0
is_active = pid and subprocess.getoutput(f"ps -o stat= -p {pid}").strip()[:1] not in ("", "Z")
if (here / "no-bus").exists():
    sys.exit("Failed to connect to bus")
if verb == "show":
    print("loaded" if "--property=LoadState" in sys.argv else "active" if is_active else "inactive")
    sys.exit()
with (here / "calls").open("a") as calls:
    print(verb, file=calls)
if verb == "start":
    variables = {name: os.environ[name] for name in ("HOME", "PYTHONPYCACHEPREFIX")}
    variables |= dict(each[0].split("=", 1) for each in values("Environment"))
    quiet = dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
    started = subprocess.Popen(values("ExecStart")[0], env=variables, start_new_session=True, **quiet)
    (here / "pid").write_text(str(started.pid))
elif verb == "stop" and is_active:
    os.kill(pid, signal.SIGTERM)
    (here / "pid").unlink()
"""


@pytest.fixture(autouse=True)
def systemctl(tmp_path, monkeypatch, home):
    """No test reaches the real one, and none leaves a gateway running."""
    (folder := tmp_path / "bin").mkdir()
    (folder / "systemctl").write_text(f"#!{sys.executable} -S\n{SYSTEMCTL}")
    (folder / "systemctl").chmod(0o755)
    (folder / "calls").touch()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    for name in [*(f"NPCFORGE_{field.upper()}" for field in (*Settings._fields, "api_key_file")), "XDG_CONFIG_HOME"]:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("NPCFORGE_PORT", "0")
    monkeypatch.setenv("NPCFORGE_WORKERS", "1")
    yield folder
    for each in instances.running():
        instances.stop(each)


@pytest.fixture
def spawn():
    """Start a command that stays, with both of its streams in one pipe."""
    processes = []

    def start(*arguments, program="npc-forge"):
        command = [program, *map(str, arguments)]
        processes.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def taken_port():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        yield holder.getsockname()[1]


def forge(*arguments, status=0, **variables):
    """For commands that start no gateway. It is quicker than `launch`."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, env=variables)
    assert result.exit_code == status, result.output
    return result.output


def launch(*arguments, status=0, **variables):
    command = ["npc-forge", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables, timeout=300)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout + done.stderr


def gateways():
    return json.loads(forge("status", "--json"))["gateways"]


def read_until(process, text):
    return next(line for line in process.stdout if text in line)


def port_in(text):
    return int(re.search(r"http://127\.0\.0\.1:(\d+)", text)[1])


def port_of(process):
    return port_in(read_until(process, "is running at"))


def connect(port):
    return closing(HTTPConnection("127.0.0.1", port, timeout=120))


def say(connection, message="hello", key=None):
    headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
    connection.request("POST", "/api/chat/example", json.dumps({"message": message}), headers)
    response = connection.getresponse()
    response.read()
    return response.status


def status_of(port, key=None):
    with connect(port) as connection:
        return say(connection, key=key)


def is_closed(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


def eventually(check):
    deadline = time.monotonic() + 120
    while not check():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_background_gateway_from_start_to_stop(home, write_files):
    write_files(home / "npcs", {"broken/config.json": "{", "new/dataset/dataset_a.json": [{"input": ["hi"]}]})
    write_files(Path("eager"), {"sitecustomize.py": "from npcforge_core import layers; layers._QUIET_SECONDS = 0"})
    started = launch("start", PYTHONPATH="eager")
    assert "Preparing new: " in started
    assert "broken cannot be loaded" in started
    assert status_of(port := port_in(started)) == 200
    assert f"already running at http://127.0.0.1:{port}" in forge("serve")
    assert "other settings: workers" in forge("serve", "--workers", 3, status=1)
    assert "a gateway is already running" in forge("serve", "--foreground", "--port", port, status=1)
    assert [(each["port"], each["health"], each["mode"]) for each in gateways()] == [(port, "ok", "background")]
    assert f"running at http://127.0.0.1:{port}" in forge("status")
    assert "Loaded example" in forge("logs", "--no-follow")
    assert list(Path.home().iterdir()) == []  # gunicorn's control socket would be here

    assert "Stopped" in forge("stop")
    assert is_closed(port)
    assert forge("stop") == forge("status", status=1) == "The gateway is not running.\n"
    assert json.loads(forge("status", "--json", status=1)) == {"running": False, "gateways": []}


def test_a_restart_keeps_the_options_and_risks_no_good_gateway(home, taken_port, monkeypatch):
    options = ["--session-ttl", 77, "--allowed-hosts", "a.test,b.test", "--sessions", "sqlite:own.db"]
    port = port_in(launch("serve", *options, NPCFORGE_API_KEY=KEY, NPCFORGE_LOG_MESSAGES="1"))
    (old,), store = gateways(), Path("own.db").absolute()
    assert (status_of(port), status_of(port, KEY)) == (401, 200)

    assert "started with an API key" in forge("restart", status=1)
    assert "in use by another program" in forge("restart", "--port", taken_port, status=1, NPCFORGE_API_KEY=KEY)
    assert "nosuch" in forge("restart", "--sessions", "nosuch://x", status=1, NPCFORGE_API_KEY=KEY)
    assert gateways() == [old]

    monkeypatch.chdir(home)
    (key_file := Path.home() / "key").write_text(f"{KEY}\n")
    launch("reboot", "--port", port, "--api-key-file", key_file, NPCFORGE_SESSION_TTL="5")
    (new,) = gateways()
    assert new["pid"] != old["pid"]
    assert new["settings"] == old["settings"] | {"port": port}
    assert (new["settings"]["sessions"], new["settings"]["allowed_hosts"]) == (f"sqlite:{store}", ["a.test", "b.test"])
    assert (status_of(port), status_of(port, KEY)) == (401, 200)

    arguments = subprocess.run(["ps", "-o", "args=", "-p", str(new["pid"])], capture_output=True, text=True).stdout
    assert KEY not in arguments + forge("status") + forge("status", "--json")
    assert not [file for file in (home / "state").rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()]


def test_foreground_gateways_run_side_by_side_and_end_despite_idle_clients(spawn):
    processes = [spawn("serve", "--foreground") for _ in range(3)]
    ports = [port_of(process) for process in processes]
    assert {(each["port"], each["mode"]) for each in gateways()} == {(port, "foreground") for port in ports}
    assert "Choose one with --port" in forge("stop", status=1)
    assert "in the foreground" in forge("restart", status=1)

    endings = [
        lambda: forge("stop", "--port", ports[0]),
        lambda: processes[1].send_signal(signal.SIGINT),
        lambda: processes[2].send_signal(signal.SIGHUP),
    ]
    for process, port, end in zip(processes, ports, endings, strict=True):
        with connect(port) as idle, socket.create_connection(("127.0.0.1", port)) as stalled:
            stalled.sendall(b"GET /hea")
            assert say(idle) == 200
            end()
            assert process.wait() == 0
        assert not re.search("Traceback|SIGKILL", process.stdout.read())  # as when gunicorn runs out of patience
    assert forge("status", status=1) == "The gateway is not running.\n"


def test_slow_clients_hold_nobody_up_and_every_worker_is_counted(spawn):
    port = port_of(spawn("serve", "--foreground", "--workers", 2))
    slow = [socket.create_connection(("127.0.0.1", port)) for _ in range(80)]
    for each in slow:
        each.sendall(b"GET /health HTTP/1.1\r\n")

    def talk(_):
        with connect(port) as connection:
            return say(connection), connection.sock is not None, say(connection)

    with ThreadPoolExecutor(64) as pool, connect(port) as connection:
        assert set(pool.map(talk, range(64))) == {(200, True, 200)}
        connection.request("GET", "/metrics")
        assert re.search(rb'npcforge_replies_total{npc="example".*} 128', connection.getresponse().read())
    for each in slow:
        each.close()


def test_after_a_kill_the_workers_end_and_no_other_process_is_signalled(spawn, home):
    master, bystander = spawn("serve", "--foreground"), spawn("600", program="sleep")
    port = port_of(master)
    with connect(port) as idle:
        assert say(idle) == 200
        master.kill()
        master.wait()
        eventually(lambda: is_closed(port))
    record = home / f"state/gateway/{port}.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"pid": bystander.pid}))

    told = forge("stop")
    assert f"port {port} ended without being stopped" in told
    assert "not running" in told
    assert bystander.poll() is None
    assert not list(record.parent.glob(f"{port}.*"))


def test_a_gateway_that_is_stuck_or_has_a_damaged_record_is_still_stopped(spawn, home, monkeypatch):
    master = spawn("serve", "--foreground")
    (home / f"state/gateway/{port_of(master)}.json").write_text("{")
    assert [each["pid"] for each in gateways()] == [master.pid]
    master.send_signal(signal.SIGSTOP)
    monkeypatch.setattr(instances, "_PATIENCE_SECONDS", 0.2)
    assert "Stopped" in forge("stop")
    assert master.wait() == -signal.SIGKILL


@pytest.mark.parametrize("mode", [[], ["--foreground"]])
def test_a_busy_port_is_named(taken_port, mode, monkeypatch):
    monkeypatch.setattr(listening, "_TRIES", 1)
    monkeypatch.setattr(listening, "_USUAL_PORT", taken_port)
    monkeypatch.setattr(log, "attach_handler", lambda: None)
    told = forge("serve", *mode, "--port", taken_port, status=1)
    assert f"Port {taken_port} on 127.0.0.1 is in use" in told
    assert "AirPlay" in told


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--host", "0.0.0.0"], "NPCFORGE_API_KEY"),
        (["--port", "70000"], "0 to 65535"),
        (["--workers", "0"], "workers"),
        (["--api-key-file", "nothing"], "nothing cannot be used"),
        (["--api-key-file", os.devnull], "is empty"),
        (["--allowed-origins", "a.test"], "not an origin"),
    ],
)
def test_bad_settings_start_nothing(arguments, named):
    assert named in forge("serve", *arguments, status=1)
    assert not log.path().exists()


def test_a_failure_to_start_is_shown_from_the_log(write_files):
    write_files(Path("hidden"), {"prometheus_client.py": "raise SystemExit('the library is broken')"})
    told = launch("serve", status=1, PYTHONPATH="hidden")
    assert "did not start.\nthe library is broken\n" in told
    assert forge("status", status=1) == "The gateway is not running.\n"


def test_stored_options_that_cannot_be_read_are_refused(home, write_files):
    write_files(home, {"state/gateway/options.json": {"version": 1, "flags": {"port": "x"}}})
    assert "options.json is damaged" in forge("restart", status=1)
    write_files(home, {"state/gateway/options.json": {"version": 2}})
    assert "format version 2" in forge("serve", status=1)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("redis://me:se/cr@et@db:6379/0", "redis://db:6379/0"),
        ("redis://db/0?password=secret", "redis://db/0"),
        ("redis://db/0?password=se@cret", "redis://"),
        ("sqlite:/a/b", "sqlite:/a/b"),
    ],
)
def test_a_stores_password_is_not_shown(url, shown):
    assert server.describe(Settings(sessions=url))["sessions"] == shown


def test_logs_starts_the_gateway_and_follows_it_through_a_trim(spawn, home, write_files):
    assert "no log yet" in forge("logs", "--no-follow")
    write_files(home, {"state/gateway.log": "".join(f"old {number}\x1b\n" for number in range(50))})
    assert forge("logs", "--no-follow").splitlines() == [f"old {number}\\x1b" for number in range(30, 50)]

    watcher = spawn("watch")
    port_of(watcher)
    read_until(watcher, "INFO The gateway is running")
    with log.path().open("a") as file:
        file.write("x" * log.LIMIT_BYTES + "\n")
    eventually(lambda: log.path().stat().st_size < log.LIMIT_BYTES)
    assert log.path().with_suffix(".log.1").stat().st_size > log.LIMIT_BYTES
    read_until(watcher, "xxx")
    forge("stop")
    read_until(watcher, "Stopped.")
    watcher.send_signal(signal.SIGINT)
    assert watcher.wait() == 0


@pytest.mark.parametrize("command", ["serve", "stop", "restart", "status", "logs", "systemd"])
def test_without_gunicorn_another_server_is_suggested(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "gunicorn", None)
    assert "waitress-serve" in forge(command, status=1)


def test_with_its_unit_the_commands_go_through_systemd(systemctl, home):
    forge("systemd")
    port = port_in(forge("serve", "--session-ttl", 77, NPCFORGE_API_KEY=KEY))
    (old,) = gateways()
    assert (old["mode"], old["pid"], status_of(port)) == ("systemd", int((systemctl / "pid").read_text()), 401)
    assert stat.S_IMODE((home / "state/gateway/api-key").stat().st_mode) == 0o600
    assert KEY not in unit.path().read_text()

    assert status_of(port_in(forge("restart")), KEY) == 200
    assert gateways()[0]["settings"] == old["settings"]
    assert "Stopped." in forge("logs", "--no-follow")
    forge("stop")
    assert (systemctl / "calls").read_text().split() == ["daemon-reload", "start", "stop", "start", "stop"]
    forge("status", status=1)


def test_a_unit_counts_only_if_it_is_ours_and_systemd_answers(systemctl, home, monkeypatch):
    forge("systemd")
    assert unit.is_in_charge()
    with monkeypatch.context() as patch:
        patch.setenv("NPCFORGE_HOME", str(home / "another"))
        assert not unit.is_in_charge()
    (systemctl / "no-bus").touch()
    assert "systemd does not answer" in forge("systemd")
    assert not unit.is_in_charge()

    (systemctl / "no-bus").unlink()
    unit.path().write_text("[Service]\nExecStart=/opt/npc-forge/venv/bin/python server.py\n")
    launch("serve")
    assert gateways()[0]["mode"] == "background"
    forge("stop")
    assert (systemctl / "calls").read_text().split() == ["daemon-reload"]


def test_an_edited_unit_is_never_lost():
    printed = forge("systemd", "--print")
    assert not unit.path().exists()
    assert forge("systemd") == forge("systemd")
    for number in (1, 2):
        unit.path().write_text(edited := f"{printed}# mine {number}\n")
        assert "--force" in forge("systemd", status=1)
        assert unit.path().read_text() == edited
        assert f"service.{number}.bak" in forge("systemd", "--force")
        assert unit.path().with_name(f"{unit.NAME}.{number}.bak").read_text() == edited
        assert unit.path().read_text() == printed


@pytest.mark.parametrize("name", ["my 100% env", 'it\'s "$HOME" \\ é'])
def test_systemd_accepts_the_unit_whatever_the_paths(name, tmp_path, monkeypatch):
    if not shutil.which("systemd-analyze"):
        pytest.skip("needs systemd-analyze")
    (python := tmp_path / name / "python").parent.mkdir()
    python.symlink_to(sys.executable)
    monkeypatch.setattr(unit, "COMMAND", (str(python), *unit.COMMAND[1:]))
    forge("systemd", NPCFORGE_HOME=str(tmp_path / name))
    done = subprocess.run(["systemd-analyze", "verify", unit.path()], capture_output=True, text=True)
    assert (done.returncode, [line for line in done.stderr.splitlines() if unit.NAME in line]) == (0, [])
