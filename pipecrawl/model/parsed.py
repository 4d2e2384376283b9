"""What a parser finds in a body."""

from typing import Any, NamedTuple

from pipecrawl.model.reasons import Cause

Record = tuple[int, str, str]
"""A line of robots.txt: its number, its field (agent, allow, disallow, delay or sitemap) and its value."""


class FoundLink(NamedTuple):
    url: str
    spelling: str
    kind: str
    text: str
    rel: str


class Scan(NamedTuple):
    title: str | None
    links: list[FoundLink]
    nofollow: bool
    """Whether a robots meta tag asks us to follow none of the links."""
    note: Cause | None
    """Which limit left links unread, if any did."""

    def __reduce__(self) -> tuple[Any, ...]:
        # Plain tuples cross between processes several times faster than named ones.
        return _unpack_scan, (self.title, list(map(tuple, self.links)), self.nofollow, self.note)


def _unpack_scan(title: str | None, links: list[tuple[str, ...]], nofollow: bool, note: Cause | None) -> Scan:
    return Scan(title, list(map(FoundLink._make, links)), nofollow, note)


class SitemapEntries(NamedTuple):
    pages: list[tuple[str, str]]
    """Each as its normalized URL and its spelling."""
    sitemaps: list[tuple[str, str]]
    problem: str | None
    """Why some or all of it could not be read."""
    is_unreadable: bool = False
    """Nothing could be read, so it may be no sitemap at all."""


class RobotsFile(NamedTuple):
    text: str
    records: list[Record]


Parsed = Scan | SitemapEntries | RobotsFile
