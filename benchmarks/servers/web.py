"""The shape of a made-up web: on each host a tree of numbered pages."""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate
from pathlib import Path
from random import Random

_PROSE = b"<p>Some words stand here, so that the page has <em>text</em> as well as links.</p>\n"
_LINK = b'<li><a href="/page/%d">Page %d</a></li>\n'
_VOCABULARY = 50_000


@cache
def word(rank: int) -> str:
    """A made-up word, which no stemmer shortens. Rank 0 is the most frequent."""
    return "".join("bdfgkmnprt"[int(digit)] + "o" for digit in str(rank))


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
    citations: int = 0
    """Links on a page to random pages of its host, each with words of its own. Early pages get the most."""
    words: int = 0
    """Random words on a page, in sections. The word of rank n is as frequent as 1/n, as in real text."""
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
        if self.words:
            parts.append(self._article(Random(f"{host} {page}")))
        if self.is_heavy(page):
            parts.append(self._ballast)
        return b"".join(parts)

    def _article(self, random: Random) -> bytes:
        def some(count: int) -> str:
            return " ".join(map(word, random.choices(range(_VOCABULARY), cum_weights=self._frequencies, k=count)))

        parts = [f'<h2 id="s{at}">{some(3)}</h2><p>{some(100)}.</p>' for at in range(self.words // 100)]
        for _ in range(self.citations):
            cited = int(random.random() ** 3 * (self.pages or 1))
            parts.append(f'<p>{some(5)} <a href="/page/{cited}">{some(2)}</a>.</p>')
        return "\n".join(parts).encode()

    @cached_property
    def _frequencies(self) -> list[float]:
        return list(accumulate(1 / rank for rank in range(1, _VOCABULARY + 1)))

    @cached_property
    def _common(self) -> bytes:
        return b"".join(_LINK % (page, page) for page in range(self.menu)) + _PROSE * 20

    @cached_property
    def _ballast(self) -> bytes:
        """Much work in few bytes, so that the download stays short. The links add no page to the crawl."""
        return b"<p><b>x</b>" * 8000 + b"".join(_LINK % (page, page) for page in range(self.pages or 0))


LINK_HEAVY = Web(hosts=50, children=100, menu=10, neighbours=2)
"""About as many new URLs on a page as today's web has."""
