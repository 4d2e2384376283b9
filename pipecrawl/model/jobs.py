"""A request on its way through the workers, and what they report of it."""

from typing import NamedTuple

from pipecrawl.model.exchange import Copy, Reply, Request
from pipecrawl.model.parsed import Scan, Sitemap


class Job(NamedTuple):
    id: int
    key: int
    """Names the URL across restarts: see `Entry.key`."""
    request: Request
    file: str
    """Where the body goes."""
    copy: Copy | None
    """Lets the request be conditional, if the file is intact."""
    timed: bool
    """The host has a delay, so storage waits for `Started`."""


class Started(NamedTuple):
    job_id: int


class Arrived(NamedTuple):
    job_id: int
    reply: Reply
    """Only what the host's next request depends on: the status and the cookies."""


class Result(NamedTuple):
    job_id: int
    reply: Reply
    found: Scan | Sitemap | None = None
