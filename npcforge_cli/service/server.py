"""One gateway's life, from taking its port to clearing its files away."""

import logging
import os
import signal
import sys
from collections.abc import Callable
from datetime import datetime
from typing import Any

from npcforge_cli.service import instances, listening, log
from npcforge_core import __version__
from npcforge_gateway import Settings, create_app


def run(settings: Settings, *, is_background: bool, announce: Callable[[str], None]) -> None:
    """Serve until a signal comes, and exit."""
    with listening.bind(settings.host, settings.port) as listener:
        host, port = listener.getsockname()[:2]
        claim = instances.Claim(port, is_background=is_background)
        try:
            signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # until gunicorn takes the signals over
            started = datetime.now().astimezone().isoformat(timespec="seconds")
            record = {"host": host, "started": started, "release": __version__, "settings": describe(settings)}
            claim.publish(record | {"ready": False})
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(claim.metrics_folder)
            app = create_app(settings._replace(port=port), preload=True)
            listening.listen(listener)

            def on_ready() -> None:
                claim.publish(record | {"ready": True})
                announce(f"The gateway is running at {instances.url_of(host, port)}")

            from npcforge_cli.service.workers import serve

            serve(
                app,
                listener,
                settings.workers,
                on_ready=on_ready,
                on_tick=log.trim if is_background else lambda: None,
                on_exit=lambda: logging.getLogger("npcforge").info("Stopped."),
            )
        finally:
            claim.release()


def describe(settings: Settings) -> dict[str, Any]:
    """The settings as anyone may see them: whether there is a key, and the store without its password or options."""
    scheme, slashes, rest = settings.sessions.partition("://")
    secret, _, place = rest.rpartition("@")
    # With a "?" before the "@", either side of it may be the password.
    store = scheme.partition("?")[0] + slashes + ("" if "?" in secret else place.partition("?")[0])
    shown = {name: list(value) if isinstance(value, tuple) else value for name, value in settings._asdict().items()}
    return shown | {"api_key": bool(settings.api_key), "sessions": store}
