"""The shape of a made-up web: on each host a tree of numbered pages."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

_PROSE = b"<p>Some words stand here, so that the page has <em>text</em> as well as links.</p>\n"
_LINK = b'<li><a href="/page/%d">Page %d</a></li>\n'


def address(number: int) -> str:
    return f"127.{100 + number // 62_500}.{number // 250 % 250}.{number % 250 + 1}"


@dataclass(frozen=True)
class Web:
    hosts: int
    pages: int | None = None
    """On each host; None for no end."""
    children: int = 10
    """Links on a page to pages that are new."""
    menu: int = 0
    """Links on every page to the host's first pages."""
    neighbours: int = 0
    """Links on a page to its counterpart on other hosts. They keep priorities changing."""
    heavy_every: int = 0
    """Every so many pages, one is slow to parse and to store."""
    latency: float = 0
    certificate: Path | None = None
    """With its key. Makes the web HTTPS."""

    def names(self) -> set[str]:
        return {f"{address(host)}/page/{page}" for host in range(self.hosts) for page in range(self.pages or 0)}

    def origin(self, host: int, port: int) -> str:
        return f"{'https' if self.certificate else 'http'}://{address(host % self.hosts)}:{port}"

    def is_heavy(self, page: int) -> bool:
        return bool(self.heavy_every and page and page % self.heavy_every == 0)

    def body(self, host: int, page: int, port: int) -> bytes:
        first = page * self.children + 1
        last = first + self.children if self.pages is None else min(first + self.children, self.pages)
        parts = [b"<!doctype html><title>Page %d</title>\n" % page, self._common]
        parts += [_LINK % (child, child) for child in range(first, last)]
        for step in range(1, self.neighbours + 1):
            parts.append(b'<a href="%s/page/%d">Elsewhere</a>\n' % (self.origin(host + step, port).encode(), page))
        if self.is_heavy(page):
            parts.append(self._ballast)
        return b"".join(parts)

    @cached_property
    def _common(self) -> bytes:
        return b"".join(_LINK % (page, page) for page in range(self.menu)) + _PROSE * 20

    @cached_property
    def _ballast(self) -> bytes:
        """Much work in few bytes, so that the download stays short. The links add no page to the crawl."""
        return b"<p><b>x</b>" * 8000 + b"".join(_LINK % (page, page) for page in range(self.pages or 0))
