"""The server's socket. It is opened here and not by gunicorn, so that a failure is quick and explained."""

import errno
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager

from npcforge_core import NpcForgeError

_BACKLOG = 2048
_TRIES = 10
_AIRPLAY = " On macOS, AirPlay Receiver uses port 5000; it can be turned off in System Settings."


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


@contextmanager
def _explained(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except (socket.gaierror, UnicodeError) as error:
        raise NpcForgeError(f'The host "{host}" has no address. Give --host one, such as 127.0.0.1.') from error
    except OSError as error:
        reasons: dict[int | None, str] = {
            errno.EADDRINUSE: f"Port {port} on {host} is in use by another program. Stop that, or choose another "
            f"port with --port.{_AIRPLAY if port == 5000 else ''}",
            errno.EACCES: f"You may not use port {port}. Choose one from 1024 up with --port.",
            errno.EADDRNOTAVAIL: f"{host} is not an address of this machine. Choose another with --host.",
        }
        raise NpcForgeError(reasons.get(error.errno, f"Port {port} on {host}: {error.strerror}.")) from error
