"""What a parser finds in a body."""

from collections.abc import Sequence
from enum import IntEnum
from functools import partial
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


as_link = partial(tuple.__new__, FoundLink)
"""Makes a `FoundLink` of its five fields. Unlike the class and its `_make`, this runs no Python code."""


class Need(IntEnum):
    """How likely it is that a page needs rendering, going by the page as it was sent."""

    NONE = 0
    UNLIKELY = 1
    """It has scripts, but looks complete."""
    LIKELY = 2
    """It has an empty place that a script may fill."""
    CERTAIN = 3


class PageFacts(NamedTuple):
    """What the crawl needs to know to tell a page from a wall or a trap."""

    text_size: int = 0
    """Its visible characters, without white space."""
    fingerprint: int = 0
    """A signed 64-bit digest that pages share if they merely repeat each other. 0 if no trap rule needs one."""
    challenge: str | None = None
    """If it is a bot challenge and no page: the name of its vendor."""
    is_login_form: bool = False
    """It asks for a password, and holds little else."""
    is_shell: bool = False
    """It looks empty without JavaScript."""
    moves_to: str | None = None
    """The normalized URL to which an instant refresh leads. That URL is among the page's links too."""
    need: Need = Need.NONE
    template: int = 0
    """Pages share this digest if they have the same scripts and empty places. Both are only for --render auto."""
    versions: tuple[str, ...] = ()
    """If assets were sought: the other URLs of its host that it names as canonical or with `hreflang`."""


class Scan(NamedTuple):
    title: str | None
    links: list[FoundLink]
    nofollow: bool
    """Whether a robots meta tag asks us to follow none of the links."""
    note: Cause | None
    """Which limit left links unread, if any did."""
    facts: PageFacts = PageFacts()
    repeats: Sequence[FoundLink] = ()
    """Only for `follow`: further links to the same URLs, each with another text or `rel`."""

    def __reduce__(self) -> tuple[Any, ...]:
        # Plain tuples cross between processes several times faster than named ones.
        links, repeats = list(map(tuple, self.links)), list(map(tuple, self.repeats))
        return _unpack_scan, (self.title, links, self.nofollow, self.note, tuple(self.facts), repeats)


def _unpack_scan(
    title: str | None, links: list[Any], nofollow: bool, note: Cause | None, facts: tuple[Any, ...], repeats: list[Any]
) -> Scan:
    return Scan(title, list(map(as_link, links)), nofollow, note, PageFacts._make(facts), list(map(as_link, repeats)))


class SitemapEntries(NamedTuple):
    pages: list[tuple[str, str]]
    """Each as its normalized URL and its spelling."""
    sitemaps: list[tuple[str, str]]
    problem: str | None
    """Why some or all of it could not be read."""
    is_unreadable: bool = False
    """Nothing could be read, so it may be no sitemap at all."""
    lastmods: Sequence[float] = ()
    """With --trust-lastmod, for each of the pages: the latest Unix time at which it may have changed."""


class RobotsFile(NamedTuple):
    text: str
    records: list[Record]


Parsed = Scan | SitemapEntries | RobotsFile
