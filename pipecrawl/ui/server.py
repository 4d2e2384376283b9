"""Serving the console on 127.0.0.1."""

import errno
import logging
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from waitress import wasyncore
from waitress.server import create_server

from pipecrawl.errors import PipecrawlError
from pipecrawl.ui.app import create_app

_HOST = "127.0.0.1"


class Server(NamedTuple):
    address: str
    run: Callable[[], None]
    """Serves requests until a signal handler raises an exception."""


@contextmanager
def serving(folder: Path, port: int) -> Iterator[Server]:
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        cause = "is in use, perhaps by another console" if error.errno == errno.EADDRINUSE else "is not available"
        raise PipecrawlError(f"Port {port} {cause}. Choose another with --port N, or any with --port 0.") from None
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    channels: dict[int, Any] = {}
    with listener:
        create_server(create_app(folder), channels, sockets=[listener], threads=8, ident="pipecrawl")
        # The server's own `run` would swallow the exit status, and wait for queries in progress.
        yield Server(f"http://{_HOST}:{listener.getsockname()[1]}/", lambda: wasyncore.loop(timeout=1, map=channels))
