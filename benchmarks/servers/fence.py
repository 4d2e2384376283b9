"""A proxy that forwards nothing. Real pages link outward, and a crawler that follows such a link ends up here."""

import socket
import threading
from collections.abc import Sequence
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Fence:
    def __init__(self, allowed: Sequence[str]) -> None:
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
        self._listener.setblocking(False)
        self.variables = _variables(self._listener.getsockname()[1], allowed)

    def take(self) -> list[str]:
        """The first line of each request since the last call. Until then they wait in the kernel's backlog."""
        lines = []
        with suppress(BlockingIOError):
            while True:
                with self._listener.accept()[0] as connection:
                    line = b""
                    with suppress(OSError):
                        line = connection.recv(200, socket.MSG_DONTWAIT).partition(b"\r")[0]
                    lines.append(line.decode(errors="replace") or "(a silent connection)")
        return lines

    def close(self) -> None:
        self._listener.close()


class AnsweringFence:
    """Answers 404 at once. A rendered page may ask another host for a script, and must not be left waiting for it."""

    def __init__(self, allowed: Sequence[str]) -> None:
        requests: list[str] = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                requests.append(self.requestline)
                self.send_error(404)

            do_HEAD = do_CONNECT = do_GET

            def log_message(self, format: str, *arguments: object) -> None:
                pass

        self.requests = requests
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.variables = _variables(self._server.server_port, allowed)
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()


def _variables(port: int, allowed: Sequence[str]) -> dict[str, str]:
    proxy = f"http://127.0.0.1:{port}"
    lower = {"http_proxy": proxy, "https_proxy": proxy, "ftp_proxy": proxy, "no_proxy": ",".join(allowed)}
    return lower | {name.upper(): value for name, value in lower.items()}
