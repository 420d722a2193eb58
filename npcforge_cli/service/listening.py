"""The server's socket. It is opened here and not by gunicorn, so that a failure is quick and explained."""

import errno
import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager

from npcforge_cli.service import unit
from npcforge_core import NpcForgeError

_BACKLOG = 2048
_TRIES = 10
_USUAL_PORT = 5000


def bind(host: str, port: int) -> socket.socket:
    """Clients are refused until `listen`."""
    with _explained(host, port):
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        listener = socket.socket(family)
        try:
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            # The workers of a killed gateway hold the port for a moment longer.
            for tries_left in reversed(range(_TRIES)):
                try:
                    listener.bind(address)
                    break
                except OSError as error:
                    if error.errno != errno.EADDRINUSE or not tries_left:
                        raise
                    time.sleep(0.1)
        except BaseException:
            listener.close()
            raise
        return listener


def listen(listener: socket.socket) -> None:
    with _explained(*listener.getsockname()[:2]):
        listener.listen(_BACKLOG)


def _usual_holders() -> str:
    hint = " On macOS, AirPlay Receiver uses this port until it is turned off in System Settings."
    if os.path.lexists(unit.path()) and not unit.is_ours():
        hint += f" If it is another installation of NPC-Forge: `systemctl --user stop {unit.NAME}`."
    return hint


@contextmanager
def _explained(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except (socket.gaierror, UnicodeError) as error:
        raise NpcForgeError(f'The host "{host}" has no address. Give --host one, such as 127.0.0.1.') from error
    except OSError as error:
        reasons: dict[int | None, str] = {
            errno.EADDRINUSE: f"Port {port} on {host} is in use by another program. Stop that, or choose another "
            f"port with --port.{_usual_holders() if port == _USUAL_PORT else ''}",
            errno.EACCES: f"You may not use port {port}. Choose one from 1024 up with --port.",
            errno.EADDRNOTAVAIL: f"{host} is not an address of this machine. Choose another with --host.",
        }
        raise NpcForgeError(reasons.get(error.errno, f"Port {port} on {host}: {error.strerror}.")) from error
