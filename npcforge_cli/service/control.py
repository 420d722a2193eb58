"""What `serve`, `stop`, `restart`, `status` and `logs` do."""

import time
from collections.abc import Mapping
from typing import Any

from npcforge_cli.output import show
from npcforge_cli.service import background, instances, log, options, server, unit
from npcforge_cli.service.instances import Instance
from npcforge_cli.service.options import Options
from npcforge_core import NpcForgeError
from npcforge_gateway import Settings

_AILMENTS = {"store down": "its session store is down", "not answering": "it does not answer"}


def serve_in_foreground(flags: Mapping[str, Any]) -> None:
    settings = Options().amended(flags).settings()
    _refuse_own_port(settings, _running())
    log.attach_handler()
    server.run(settings, is_background=False, announce=show)


def serve(flags: Mapping[str, Any]) -> None:
    wanted = Options().amended(flags)
    settings = wanted.settings()
    with instances.one_start_at_a_time():
        found = next((each for each in _running() if each.is_background or each.port == settings.port), None)
        if found:
            _say_already_running(found, wanted)
        else:
            _start(wanted)


def restart(flags: Mapping[str, Any]) -> None:
    with instances.one_start_at_a_time():
        running = _running()
        old = next((each for each in running if each.is_background), None)
        if running and not old and "port" not in flags:
            raise NpcForgeError(f"The gateway at {running[0].url} runs in the foreground. Restart it where it runs.")
        wanted = options.last().amended(flags)
        _refuse_own_port(wanted.settings(), [each for each in running if each is not old])
        _start(wanted, replacing=old)


def stop(port: int | None) -> None:
    running = _running(port)
    if len(running) > 1 and not running[0].is_background:
        ports = ", ".join(str(each.port) for each in running)
        raise NpcForgeError(f"Gateways run in the foreground on ports {ports}. Choose one with --port.")
    if running:
        background.stop(running[0])
        show(f"Stopped the gateway at {running[0].url}")
    elif port is None and unit.is_started():
        unit.control("stop", unit.NAME)
        show("Stopped the gateway.")
    else:
        show(not_running(port))


def survey(port: int | None) -> list[dict[str, Any]]:
    return [
        {"url": each.url, "pid": each.pid, "health": background.health(each), "mode": _mode(each)}
        | {"port": each.port, "started": each.record.get("started"), "version": each.record.get("release")}
        | {"log": str(log.path()) if each.is_background else None, "settings": each.record.get("settings", {})}
        for each in _running(port)
    ]


def not_running(port: int | None) -> str:
    return "The gateway is not running." if port is None else f"No gateway is running on port {port}."


def show_log(count: int, *, follow: bool) -> None:
    if follow:
        with instances.one_start_at_a_time():
            if not (running := _running()):
                _start(options.last().amended({}))
            elif not running[0].is_background:
                raise NpcForgeError(f"The gateway at {running[0].url} runs in the foreground, and logs there.")
    elif not log.path().exists():
        show("There is no log yet. `npc-forge serve` starts the gateway.", err=True)
    reader = log.Reader()
    for line in reader.earlier(count):
        show(line)
    while follow:
        time.sleep(0.2)
        for line in reader.added():
            show(line)


def _running(port: int | None = None) -> list[Instance]:
    for each in instances.clear_stale():
        show(f"The gateway on port {each} ended without being stopped. Its stale files are removed.", err=True)
    return [each for each in instances.running() if port in (None, each.port)]


def _start(wanted: Options, replacing: Instance | None = None) -> None:
    settings = wanted.settings()
    if not replacing and unit.is_started():
        unit.control("stop", unit.NAME)
    background.rehearse(settings, replacing)
    if replacing:
        background.stop(replacing)
    show(f"The gateway is running at {background.start(wanted).url}")


def _refuse_own_port(settings: Settings, running: list[Instance]) -> None:
    for each in running:
        if each.port == settings.port:
            raise NpcForgeError(
                f"Port {each.port} is in use: a gateway is already running at {each.url}. "
                f"Choose another with --port, or use `npc-forge stop --port {each.port}`."
            )


def _say_already_running(instance: Instance, wanted: Options) -> None:
    instance, health = background.settled(instance)
    if health != "ok":
        raise NpcForgeError(f"The gateway is already running at {instance.url}, but {_AILMENTS[health]}.")
    asked, has = server.describe(wanted.settings()), instance.record.get("settings", {})
    named = [name for name in asked if name in wanted.given() or (name == "api_key" and asked[name])]
    has = {**has, "port": asked["port"] and instance.port}
    if others := [name for name in named if asked[name] != has.get(name, asked[name])]:
        raise NpcForgeError(
            f"The gateway is already running at {instance.url} with other settings: {', '.join(others)}. "
            "`npc-forge restart` takes the same options."
        )
    show(f"The gateway is already running at {instance.url}")


def _mode(instance: Instance) -> str:
    if not instance.is_background:
        return "foreground"
    return "systemd" if unit.is_in_charge() and unit.state() == "active" else "background"
