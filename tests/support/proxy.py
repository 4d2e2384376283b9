"""Lets the test servers act as proxies for https."""

import contextlib
import socket
import threading

from tests.support import server


def tunnels(monkeypatch, sites, refusal):
    """`sites` is by `host:port`, and any other gets the status `refusal`. Gives the list of what is asked for."""
    asked = []

    def tunnel(handler):
        asked.append((handler.path, handler.headers["Proxy-Authorization"]))
        handler.close_connection = True
        if (far := sites.get(handler.path)) is None:
            handler.wfile.write(server.reply(status=refusal))
            return
        with socket.create_connection((far.host, far.port)) as onward:
            handler.wfile.write(b"HTTP/1.1 200 Connected\r\n\r\n")
            threading.Thread(target=_pump, args=(onward, handler.connection), daemon=True).start()
            _pump(handler.connection, onward)

    monkeypatch.setattr(server._Handler, "do_CONNECT", tunnel, raising=False)
    return asked


def _pump(source, sink):
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
