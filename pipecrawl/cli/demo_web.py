"""The little web of `pipecrawl demo`: a bakery on `localhost`, and its mill on 127.0.0.1."""

import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

OPTIONS = {"max_per_host": 4, "threads": 1, "no_limits": True, "proxy": "none"}

_ROBOTS = "User-agent: *\nDisallow: /kitchen/\n"
_MOVED = {"localhost/flour": "{mill}/"}
_PAGES = {
    "localhost/": ("The bakery", ["/flour", "/kitchen/recipes", "/last-years-menu", "/bread/", "/about"]),
    "localhost/bread/": ("Bread", ["/bread/rye", "/bread/spelt", "/"]),
    "localhost/bread/rye": ("Rye", ["/bread/index.html"]),
    "localhost/bread/spelt": ("Spelt", ["/bread/"]),
    "localhost/about": ("About the bakery", ["/"]),
    "127.0.0.1/": ("The mill", ["/grains", "{bakery}/"]),
    "127.0.0.1/grains": ("Grains", ["/"]),
}
_TEXTS = {
    "The bakery": "We bake every morning, with flour from the mill down the road.",
    "Bread": "Our loaves rise overnight. Choose between dark rye and light spelt.",
    "Rye": "Rye needs a sourdough starter and a slow oven. A rye loaf keeps for a week.",
    "Spelt": "Spelt makes a soft loaf that tastes of nuts.",
    "About the bakery": "The bakery has one oven, and is closed on Mondays.",
    "The mill": "The river turns our stones, and the stones grind the flour.",
    "Grains": "We mill wheat, spelt and rye from the farms of the valley.",
}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        host, _, port = self.headers.get("Host", "").partition(":")
        places = {"bakery": f"http://localhost:{port}", "mill": f"http://127.0.0.1:{port}"}
        if self.path == "/robots.txt":
            self._answer(200, _ROBOTS, {"Content-Type": "text/plain"})
        elif host + self.path in _MOVED:
            self._answer(301, "", {"Location": _MOVED[host + self.path].format(**places)})
        elif host + self.path in _PAGES:
            title, links = _PAGES[host + self.path]
            items = "".join(f'<li><a href="{to}">{to}</a>' for to in (link.format(**places) for link in links))
            page = f"<!doctype html><title>{title}</title><h1>{title}</h1><p>{_TEXTS[title]}<ul>{items}</ul>"
            self._answer(200, page, {"Content-Type": "text/html; charset=utf-8"})
        else:
            self._answer(404, "No such page.", {"Content-Type": "text/plain"})

    def _answer(self, status: int, body: str, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def serving() -> Iterator[str]:
    """Serves the demo's pages and yields the seed URL. It avoids HTTPServer, which looks its own name up in DNS."""
    with socketserver.TCPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://localhost:{server.server_address[1]}/"
        finally:
            server.shutdown()
