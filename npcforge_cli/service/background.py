"""Starting the background gateway, directly or through systemd, and waiting until it is healthy."""

import os
import subprocess
import time
from collections.abc import Callable
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urlsplit

from npcforge_cli.output import show, show_progress
from npcforge_cli.service import instances, listening, log, unit
from npcforge_cli.service.instances import Instance
from npcforge_cli.service.options import Options
from npcforge_core import NpcForgeError
from npcforge_gateway import Settings

_PATIENCE_SECONDS = 60.0
_REASON_LINES = 15


class _Direct:
    def __init__(self) -> None:
        variables = os.environ | unit.locations()
        if search_path := variables.get("PYTHONPATH"):
            variables["PYTHONPATH"] = os.pathsep.join(str(Path(each).absolute()) for each in search_path.split(":"))
        with os.fdopen(log.open_for_writing(), "ab") as output:
            self._process = subprocess.Popen(
                unit.COMMAND,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=Path.home() if Path.home().is_dir() else "/",  # as under systemd
                env=variables,
                start_new_session=True,
            )

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def abandon(self) -> None:
        self._process.terminate()
        try:
            self._process.wait(10)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def silence(self) -> str:
        return f"Its process ended with status {self._process.returncode}."


class _ThroughSystemd:
    def __init__(self) -> None:
        if unit.state() == "failed":  # or systemd may refuse, after a few failures in a row
            unit.control("reset-failed", unit.NAME)
        unit.control("start", unit.NAME)

    def is_alive(self) -> bool:
        return unit.state() == "active"

    def abandon(self) -> None:
        unit.control("stop", unit.NAME)

    def silence(self) -> str:
        return f"`journalctl --user -u {unit.NAME}` may say why."


def rehearse(settings: Settings, replacing: Instance | None = None) -> None:
    """Find what would keep a gateway from starting, while a good one can still be left running."""
    from npcforge_gateway.sessions import Sessions, open_store

    if not replacing or replacing.port != settings.port:
        listening.bind(settings.host, settings.port).close()
    elif replacing.record.get("settings", {}).get("host") != settings.host:
        listening.bind(settings.host, 0).close()
    Sessions(open_store(settings.sessions, ()), settings.session_ttl).check()


def start(options: Options) -> Instance:
    has_systemd = unit.is_in_charge()
    options.remember(with_key=has_systemd)
    reader, problems = log.Reader(), list[str]()

    def relay() -> None:
        for level, text in map(log.split, reader.added()):
            if level != "INFO":
                problems.append(text)
            elif text.startswith("Preparing"):
                show_progress(text)

    launch = _ThroughSystemd() if has_systemd else _Direct()
    try:
        instance = _wait(launch.is_alive, relay)
    except BaseException:  # Ctrl-C too: nothing is left half started
        launch.abandon()
        raise
    relay()
    if instance is None:
        launch.abandon()
        instances.clear_stale()
        reason = "\n".join(problems[-_REASON_LINES:]) or launch.silence()
        raise NpcForgeError(f"The gateway did not start.\n{reason}\nThe log is {log.path()}")
    for line in problems:  # such as an NPC that cannot be loaded
        show(line, err=True, fg="yellow")
    return instance


def settled(instance: Instance) -> tuple[Instance, str]:
    """A gateway that something else started, and its health once it has loaded."""
    while (found := health(instance)) == "starting":
        time.sleep(0.1)
        if not (same := [each for each in instances.running() if each.pid == instance.pid]):
            raise NpcForgeError(f"Another gateway was starting at {instance.url}, and has ended. Try again.")
        instance = same[0]
    return instance, found


def stop(instance: Instance) -> None:
    if instance.is_background and unit.is_in_charge():
        unit.control("stop", unit.NAME)
    instances.stop(instance)  # it may be older than the unit


def health(instance: Instance, seconds: float = 5.0) -> str:
    """`starting`, `ok`, `store down` or `not answering`. Once it is ready, no other can have its port."""
    if instance.record.get("ready") is False:
        return "starting"
    connection = HTTPConnection(urlsplit(instance.url).netloc, timeout=seconds)
    try:
        connection.request("GET", "/health", headers={"Host": "localhost"})
        status = connection.getresponse().status
    except (OSError, HTTPException):
        return "not answering"
    finally:
        connection.close()
    if status == HTTPStatus.SERVICE_UNAVAILABLE:
        return "store down"
    return "ok" if status == HTTPStatus.OK else "not answering"


def _wait(is_alive: Callable[[], bool], relay: Callable[[], None]) -> Instance | None:
    """Once it has its port there is no deadline, since a large NPC takes minutes to load."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while is_alive():
        relay()
        instance = instances.background()
        if not instance and time.monotonic() > deadline:
            break
        if instance and (found := health(instance, _PATIENCE_SECONDS)) != "starting":
            return instance if found == "ok" else None
        time.sleep(0.1)
    return None
