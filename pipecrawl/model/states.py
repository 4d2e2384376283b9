"""The named outcomes and roles of a URL."""

from enum import IntEnum, StrEnum


class State(StrEnum):
    """What became of a URL. Where several reasons apply, the first here holds.

    HOST_LIMIT and TOTAL_LIMIT are never stored: the views derive them from QUEUED and the counts.
    """

    CRAWLED = "crawled"
    REDIRECTED = "redirected"
    FAILED = "failed"
    NOT_ALLOWED = "not_allowed"
    EXCLUDED = "excluded"
    ROBOTS = "robots"
    HOP_LIMIT = "hop_limit"
    HOST_LIMIT = "host_limit"
    TOTAL_LIMIT = "total_limit"
    QUEUED = "queued"


MARKS = {
    State.FAILED: "ERROR WHILE READING",
    State.NOT_ALLOWED: "DOMAIN NOT ALLOWED",
    State.EXCLUDED: "EXCLUDED BY RULE",
    State.ROBOTS: "ROBOTS EXCLUSION",
    State.HOP_LIMIT: "HOP LIMIT REACHED",
    State.HOST_LIMIT: "LINKS PER DOMAIN REACHED",
    State.TOTAL_LIMIT: "TOTAL LINKS LIMIT REACHED",
    State.QUEUED: "NOT CRAWLED YET",
}

WORDS = {
    State.CRAWLED: "crawled",
    State.REDIRECTED: "redirected",
    State.FAILED: "failed",
    State.NOT_ALLOWED: "outside the scope",
    State.EXCLUDED: "excluded by a rule",
    State.ROBOTS: "forbidden by robots.txt",
    State.HOP_LIMIT: "beyond the hop limit",
    State.HOST_LIMIT: "over a host's limit",
    State.TOTAL_LIMIT: "over the total limit",
    State.QUEUED: "not crawled yet",
}

CHECKED = "checked, works"


def words_for(state: State, http_status: int | None) -> str:
    """A URL that is `not_allowed` has a status only if it was checked, or stored as an asset, and worked."""
    return CHECKED if state is State.NOT_ALLOWED and http_status else WORDS[state]


class Role(IntEnum):
    """How a URL was reached. The lowest role holds, and hops are counted within it."""

    PAGE = 0
    NOFOLLOW = 1
    ASSET = 2
    SITEMAP = 3
    """This role and the next two stay out of the `urls` view."""
    ORPHAN = 4
    """A page of an earlier crawl, to which no link led this time."""
    VERSION = 5
    """A page names it as its canonical URL or as a translation, and no link leads to it."""


class Kind(StrEnum):
    """What sort of reference a link is."""

    LINK = "link"
    FRAME = "frame"
    REFRESH = "refresh"
    ASSET = "asset"
    SITEMAP = "sitemap"


NO_INLINK = (Kind.ASSET, Kind.SITEMAP)
"""The references that do not raise their target's priority."""


class Status(StrEnum):
    """Where a crawl stands."""

    RUNNING = "running"
    INTERRUPTED = "interrupted"
    FINISHED = "finished"
