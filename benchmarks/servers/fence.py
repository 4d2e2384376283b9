"""A proxy that forwards nothing. Real pages link outward, and a crawler that follows such a link ends up here."""

import socket
from collections.abc import Sequence
from contextlib import suppress


class Fence:
    def __init__(self, allowed: Sequence[str]) -> None:
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
        self._listener.setblocking(False)
        proxy = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        lower = {"http_proxy": proxy, "https_proxy": proxy, "ftp_proxy": proxy, "no_proxy": ",".join(allowed)}
        self.variables = lower | {name.upper(): value for name, value in lower.items()}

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
