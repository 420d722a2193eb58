import threading

import pytest
from werkzeug.serving import make_server

from npcforge_gateway import Settings, create_app


@pytest.fixture
def install(home, write_files):
    """Put an NPC folder in the registry."""

    def put(name, *intents, files=None, **config):
        own = {"config.json": config, "dataset/dataset_main.json": list(intents)}
        return write_files(home / "npcs" / name, own | (files or {}))

    return put


@pytest.fixture
def live_server():
    """Start a gateway in a thread of this process, so that it can be given plugins, and return its URL."""
    servers = []

    def start(plugins=(), **settings):
        server = make_server("127.0.0.1", 0, create_app(Settings(**settings), plugins=plugins), threaded=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        servers.append(server)
        return f"http://127.0.0.1:{server.port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
