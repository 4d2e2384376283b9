"""The kinds of request, and what sets each apart. The scheduler and the workers go by this table, not by the kind."""

from enum import Enum, IntEnum, auto
from typing import NamedTuple

from pipecrawl.model.states import State

MAX_ROBOTS_BYTES = 512 * 1024
MAX_SITEMAP_BYTES = 50 * 1024 * 1024


class Task(IntEnum):
    """A kind of request. Each has a row in `TRAITS` and a handler in the engine. The numbers are stored in crawl.db."""

    PAGE = 0
    SITEMAP = 1
    CHECK = 2
    ROBOTS = 3
    CACHED_SITEMAP = 4
    CACHED_ASSETS = 5
    CACHED_PAGE = 6
    PING = 7
    RESOURCE = 8
    ASSET = 9
    CACHED_STYLE = 10


class When(Enum):
    """When the scheduler serves a kind of request."""

    AT_ONCE = auto()
    """Right away, whatever the limits and robots.txt say."""
    FOR_OTHERS = auto()
    """While other requests may depend on it. It needs no robots.txt, and its queue is kept in memory only."""
    FOR_BROWSER = auto()
    """Before all else, whatever the page limits, since a page waits for it. Its queue is kept in memory only."""
    WITHIN_LIMITS = auto()
    """While its host and the crawl have room for a page."""
    AS_NEEDED = auto()
    """Within the limits, one at a time, and only when the pages that it names could be next."""
    LAST = auto()
    """When nothing else is left, whatever the page limits."""


class Format(Enum):
    """What the parser reads a body as."""

    PAGE = auto()
    SITEMAP = auto()
    ROBOTS = auto()
    STYLE = auto()
    """It is kept, and a parser reads it if it is a style sheet."""
    RAW = auto()
    """It is kept, and no parser reads it."""


class Traits(NamedTuple):
    when: When
    waits_as: State | None
    """The state of a URL that waits for this request. None if the request is for no URL of the crawl."""
    format: Format | None
    """None if the body is not even downloaded."""
    is_page: bool = False
    """It counts toward the page limits, and --html-only applies."""
    max_bytes: int | None = None
    """A larger body fails. None stands for --max-size."""
    enough_bytes: int | None = None
    """The download stops past this size, and what has come is used."""
    is_online: bool = True
    """If not, the parser reads the cached copy, and politeness does not apply."""

    @property
    def obeys_robots(self) -> bool:
        return self.when not in (When.AT_ONCE, When.FOR_OTHERS)

    @property
    def is_urgent(self) -> bool:
        """A page that is being rendered may wait for it."""
        return self.when in (When.FOR_BROWSER, When.FOR_OTHERS)


TRAITS = {
    Task.PAGE: Traits(When.WITHIN_LIMITS, State.QUEUED, Format.PAGE, is_page=True),
    Task.SITEMAP: Traits(When.AS_NEEDED, State.EXCLUDED, Format.SITEMAP, max_bytes=MAX_SITEMAP_BYTES),
    Task.CHECK: Traits(When.LAST, State.NOT_ALLOWED, None),
    Task.ROBOTS: Traits(
        When.FOR_OTHERS, None, Format.ROBOTS, max_bytes=MAX_SITEMAP_BYTES, enough_bytes=MAX_ROBOTS_BYTES
    ),
    Task.CACHED_SITEMAP: Traits(When.AT_ONCE, State.CRAWLED, Format.SITEMAP, is_online=False),
    Task.CACHED_ASSETS: Traits(When.AT_ONCE, State.CRAWLED, Format.PAGE, is_online=False),
    Task.CACHED_PAGE: Traits(When.WITHIN_LIMITS, State.QUEUED, Format.PAGE, is_page=True, is_online=False),
    Task.PING: Traits(When.AT_ONCE, None, None),
    Task.RESOURCE: Traits(When.FOR_BROWSER, None, Format.RAW),
    Task.ASSET: Traits(When.LAST, State.NOT_ALLOWED, Format.STYLE),
    Task.CACHED_STYLE: Traits(When.AT_ONCE, State.CRAWLED, Format.STYLE, is_online=False),
}
