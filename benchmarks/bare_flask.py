"""One Flask JSON route that does nothing, on the gunicorn of `npc-forge serve` and with its settings."""

import argparse

from flask import Flask, request

from npcforge_cli.service import listening, workers

app = Flask(__name__)


@app.post("/")
def echo() -> dict[str, str]:
    return {"response": request.get_json()["message"]}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--workers", type=int, required=True)
    arguments = parser.parse_args()
    listening.listen(listener := listening.bind("127.0.0.1", arguments.port))
    hooks = dict.fromkeys(("on_ready", "on_tick", "on_exit"), lambda: None)
    workers.serve(app, listener, arguments.workers, **hooks)
