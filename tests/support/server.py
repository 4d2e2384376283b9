"""Loopback sites that can behave as badly as a test wants, and remember what they were asked."""

import contextlib
import socket
import threading
import time
from collections import Counter
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

HANG_UP = object()


def reply(body=b"", status=200, headers=None, type="text/html; charset=utf-8"):
    """A whole response, as bytes."""
    body = body.encode() if isinstance(body, str) else body
    fields = {"Content-Length": len(body), "Content-Type": type, **(headers or {})}
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items() if value is not None)
    return f"HTTP/1.1 {status} Status\r\n{head}\r\n".encode("latin-1") + body


def redirect(to, status=302, headers=None):
    return reply(status=status, headers={"Location": to, **(headers or {})})


def linking(*links, title="Page", text=""):
    """An HTML body."""
    return f"<!doctype html><title>{title}</title><p>{text}</p>" + "".join(f'<a href="{to}">{to}</a>' for to in links)


def sequence(*replies):
    """A route that gives each reply once, but keeps giving the last."""
    left = list(replies)
    return lambda hit: left.pop(0) if len(left) > 1 else left[0]


def eventually(check, seconds=30):
    give_up = time.monotonic() + seconds
    while not (result := check()):
        if time.monotonic() > give_up:
            pytest.fail(f"still not true after {seconds} s")
        time.sleep(0.01)
    return result


@dataclass
class Hit:
    path: str
    headers: object
    at: float
    port: int
    """The client's port: one for each connection."""
    body: bytes = b""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.site.connections.add(self.connection)
        with contextlib.suppress(OSError):
            super().handle()
        self.server.site.connections.discard(self.connection)

    def do_GET(self):
        site = self.server.site
        hit = Hit(self.requestline.split()[1], self.headers, time.monotonic(), self.client_address[1])
        hit.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with site.lock:
            site.hits.append(hit)
            site.busy += 1
            site.most_at_once = max(site.most_at_once, site.busy)
        time.sleep(site.latency)
        route = site.routes.get(hit.path, site.otherwise)
        answer = route(hit) if callable(route) else route
        with site.lock:
            site.busy -= 1
        for piece in [answer] if answer is HANG_UP or isinstance(answer, bytes) else answer:
            if piece is HANG_UP:
                self.close_connection = True
                return
            self.wfile.write(piece)

    do_POST = do_GET

    def log_message(self, *args):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def server_bind(self):
        # HTTPServer would look the address up in DNS.
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()


class Site:
    """One origin. A route is bytes, HANG_UP, an iterable of those, or a function of the Hit that gives any of them.

    To use it as a proxy, route whole URLs.
    """

    def __init__(self, host, latency=0.0, tls=None):
        self.host, self.port, self.latency, self.tls = host, 0, latency, tls
        self.routes, self.otherwise = {}, reply("missing", 404)
        self.hits, self.connections = [], set()
        self.lock, self.busy, self.most_at_once = threading.Lock(), 0, 0
        self.server = None
        self.up()
        self.origin = f"{'https' if tls else 'http'}://{host}:{self.port}"

    def up(self):
        try:
            self.server = _Server((self.host, self.port), _Handler)
        except OSError:
            if self.host == "127.0.0.1" or self.port:
                raise
            pytest.skip(f"this system has no loopback address {self.host}")
        self.server.site, self.port = self, self.server.server_address[1]
        if self.tls:
            self.server.socket = self.tls.wrap_socket(self.server.socket, True, do_handshake_on_connect=False)
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def down(self):
        """Refuses new connections and drops the open ones."""
        if self.server:
            self.server.shutdown()
            self.server.socket.close()
            self.server = None
        for connection in list(self.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def __truediv__(self, path):
        """`site / "a"` is the URL of /a."""
        return f"{self.origin}/{path}"

    def page(self, path, *links, **content):
        self.routes[path] = reply(linking(*links, **{"text": path, **content}))
        return self.origin + path

    def hub(self, leaves, *links):
        """A home page that links to /0, /1, ... and then to `links`."""
        return self.page("/", *(self.page(f"/{n}") for n in range(leaves)), *links)

    def robots(self, rules):
        self.routes["/robots.txt"] = reply(rules, type="text/plain")

    @property
    def paths(self):
        """What was requested, in order, but for robots.txt."""
        return [hit.path for hit in self.hits if not hit.path.endswith("/robots.txt")]

    @property
    def counts(self):
        return Counter(hit.path for hit in self.hits)
