"""Serves a made-up web from one small process, which has to share the cores with the crawler.

It is a bare epoll loop because asyncio cannot give the kernel's arrival time of a request. With the time at
which the server got round to reading it, one late read would make the next gap look too short.
"""

import gc
import multiprocessing
import resource
import select
import signal
import socket
import ssl
import struct
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from benchmarks.bench import Failed
from benchmarks.servers.log import Hit
from benchmarks.servers.web import Web, address

_SO_TIMESTAMPNS = 35  # The socket module has no name for it.
_TIMESPEC = struct.Struct("ll")
_HEAD = b"HTTP/1.1 %d -\r\nContent-Type: text/%s; charset=utf-8\r\nContent-Length: %d\r\n\r\n"


class Synthetic:
    def __init__(self, web: Web, pipe: "Connection[Any, Any]") -> None:
        self._pipe = pipe
        port = self._receive()
        self.seeds = [f"{web.origin(host, port)}/page/0" for host in range(web.hosts)]

    def take(self) -> list[Hit]:
        """The requests since the last call, in the order of their arrival."""
        self._pipe.send(None)
        return sorted(map(Hit._make, self._receive()))

    def _receive(self) -> Any:
        try:
            return self._pipe.recv()
        except (EOFError, OSError):
            raise Failed("the synthetic server has died") from None


@contextmanager
def serving(web: Web) -> Iterator[Synthetic]:
    context = multiprocessing.get_context("spawn")
    pipe, far_end = context.Pipe()
    process = context.Process(target=_main, args=(web, far_end), daemon=True)
    process.start()
    far_end.close()
    try:
        yield Synthetic(web, pipe)
    finally:
        process.kill()
        process.join()
        pipe.close()


def _main(web: Web, pipe: "Connection[Any, Any]") -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()  # A pass over the growing log would look like a slow server.
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    _Server(web).serve(pipe)


@dataclass(slots=True)
class _Client:
    sock: socket.socket
    host: str
    number: int
    unread: bytes = b""


class _Server:
    """Sends and TLS handshakes block, which on loopback is brief and saves all buffering."""

    def __init__(self, web: Web) -> None:
        self._web, self._poll = web, select.epoll()
        self._hosts = {address(number): number for number in range(web.hosts)}
        self._clients: dict[int, _Client] = {}
        self._waiting: deque[tuple[float, _Client, str]] = deque()
        self._log: list[tuple[float, float, str, str, int, int]] = []
        self._accepted = 0
        self._tls = None
        if web.certificate:
            self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self._tls.load_cert_chain(web.certificate)
        self._listener = socket.socket()
        # One socket for thousands of addresses. Tied to the loopback device first, it hears no other machine.
        self._listener.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
        self._listener.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMPNS, 1)
        self._listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._listener.bind(("0.0.0.0", 0))
        self._listener.listen(1024)
        self._port = self._listener.getsockname()[1]

    def serve(self, pipe: "Connection[Any, Any]") -> None:
        self._poll.register(self._listener, select.EPOLLIN)
        self._poll.register(pipe, select.EPOLLIN)
        pipe.send(self._port)
        waiting, latency = self._waiting, self._web.latency
        while True:
            timeout = max(0, waiting[0][0] + latency - time.time()) if waiting else None
            for ready, _ in self._poll.poll(timeout):
                if ready in self._clients:
                    self._read(self._clients[ready])
                elif ready == self._listener.fileno():
                    self._accept()
                else:
                    pipe.recv()
                    pipe.send(self._log)
                    self._log = []
            while waiting and waiting[0][0] + latency <= time.time():
                self._answer(*waiting.popleft())

    def _accept(self) -> None:
        sock = self._listener.accept()[0]
        host = sock.getsockname()[0]
        if host not in self._hosts:
            sock.close()
            return
        if self._tls:
            try:
                sock = self._tls.wrap_socket(sock, server_side=True)
            except OSError:
                return
        self._accepted += 1
        self._clients[sock.fileno()] = _Client(sock, host, self._accepted)
        self._poll.register(sock, select.EPOLLIN)

    def _read(self, client: _Client) -> None:
        try:
            data, at = (client.sock.recv(16384), time.time()) if self._tls else _receive_stamped(client.sock)
        except OSError:
            data = b""
        if not data:
            del self._clients[client.sock.fileno()]
            client.sock.close()
            return
        *requests, client.unread = (client.unread + data).split(b"\r\n\r\n")
        self._waiting.extend((at, client, request.split(b" ", 2)[1].decode()) for request in requests)

    def _answer(self, at: float, client: _Client, target: str) -> None:
        number = target.removeprefix("/page/")
        if number.isdigit():
            status, kind, body = 200, b"html", self._web.body(self._hosts[client.host], int(number), self._port)
        elif target == "/robots.txt":
            status, kind, body = 200, b"plain", b"User-agent: *\nDisallow: /private/\n"
        else:
            status, kind, body = 404, b"plain", b""
        response = _HEAD % (status, kind, len(body)) + body
        answered_at = time.time()  # Before sending, since the woken client may take this core.
        try:
            client.sock.sendall(response)
        except OSError:
            status = 499
        self._log.append((at, answered_at, client.host, target, status, client.number))


def _receive_stamped(sock: socket.socket) -> tuple[bytes, float]:
    data, stamps, _, _ = sock.recvmsg(16384, socket.CMSG_SPACE(_TIMESPEC.size))
    if not stamps:
        return data, time.time()
    seconds, nanoseconds = _TIMESPEC.unpack(stamps[0][2])
    return data, seconds + nanoseconds / 1e9
