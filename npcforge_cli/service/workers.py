"""gunicorn, run inside this process."""

import gc
import os
import signal
import socket
import threading
import time
from collections.abc import Callable
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter

_GRACE_SECONDS = 5
_LOOK_EVERY_SECONDS = 0.1
_CONFIG = {
    "worker_class": "gthread",
    "threads": 128,  # each is started only when needed, and a slow stream holds one
    "keepalive": 75,  # longer than proxies keep an idle connection, so that they are the ones to close it
    "timeout": 60,
    "graceful_timeout": _GRACE_SECONDS,
    "errorlog": None,  # the logger has our handler
    "loglevel": "warning",
    "control_socket_disable": True,  # it would be in the home folder, and the same for every gateway
}

Hook = Callable[[], None]


def serve(app: object, listener: socket.socket, count: int, *, on_ready: Hook, on_tick: Hook, on_exit: Hook) -> None:
    """The hooks run in the master process, `on_tick` about once a second."""
    watch = _Watch()
    config = _CONFIG | {
        "bind": f"fd://{listener.detach()}",
        "workers": count,
        "when_ready": lambda arbiter: on_ready(),
        "on_exit": lambda arbiter: on_exit(),
        "post_worker_init": watch.start,
        "pre_request": lambda worker, request: watch.requests.add(id(request)),
        "post_request": lambda worker, request, environ, response: watch.requests.discard(id(request)),
        "worker_int": lambda worker: os._exit(0),  # Ctrl-C waits for no thread
    }
    gc.freeze()  # or the collector would make each worker copy the pages that they share
    _Master(_Application(app, config), on_tick).run()


class _Watch:
    """Ends a worker at once if its master was killed, and after its last request if it was told to stop.

    By itself gunicorn also waits for idle and half-open connections, and a worker with no master keeps the port.
    """

    def __init__(self) -> None:
        self.requests: set[int] = set()

    def start(self, worker: Any) -> None:
        threading.Thread(target=self._run, args=[worker], daemon=True).start()

    def _run(self, worker: Any) -> None:
        quiet_looks = 0  # it takes two, so that a request that has just been accepted is seen
        while os.getppid() == worker.ppid and quiet_looks < 2:
            time.sleep(_LOOK_EVERY_SECONDS)
            quiet_looks = 0 if worker.alive or self.requests else quiet_looks + 1
        os._exit(0)


class _Application(BaseApplication):  # type: ignore[misc]
    def __init__(self, app: object, config: dict[str, Any]) -> None:
        self._app, self._config = app, config
        super().__init__()

    def load_config(self) -> None:
        for name in self._config.keys() & self.cfg.settings.keys():  # older releases have no control socket
            self.cfg.set(name, self._config[name])

    def load(self) -> object:
        return self._app


class _Master(Arbiter):  # type: ignore[misc]
    def __init__(self, application: _Application, on_tick: Hook) -> None:
        self._on_tick = on_tick
        self._is_under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        super().__init__(application)

    def manage_workers(self) -> None:
        super().manage_workers()
        self._on_tick()

    def handle_hup(self) -> None:
        """The terminal was closed. gunicorn would reload, and go on unseen."""
        if not self._is_under_nohup:
            self.handle_term()

    def handle_usr2(self) -> None:
        """gunicorn would start a second master, which could not have the lock."""
