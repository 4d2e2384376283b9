"""What travels between the processes. Every Job is answered by exactly one Result.

storage --Job--> fetcher --(Job, Reply)--> parser --Result--> storage
                 fetcher --Started, Arrived; Result if there is nothing to parse--> storage
"""

from dataclasses import dataclass
from multiprocessing.queues import SimpleQueue
from typing import TYPE_CHECKING, NamedTuple

from pipecrawl.core.exchange import Reply, Request
from pipecrawl.core.hosts import Copy
from pipecrawl.core.links import Scan
from pipecrawl.core.plan import Plan
from pipecrawl.core.sitemaps import Sitemap

if TYPE_CHECKING:
    from pipecrawl.store.crawls import Crawl

GRACE = 4.5
"""Seconds that a stop waits for requests in flight."""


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


class Orders(NamedTuple):
    """What the storage process is started with."""

    crawl: "Crawl"
    plan: Plan
    suspects: frozenset[int]
    """Keys of URLs that were in hand when a worker died."""
    doomed: dict[int, str]
    """Keys of URLs that killed a worker, and what to say of them."""


class Halt(NamedTuple):
    """The crawl cannot go on, and no URL is to blame."""

    cause: str


class Ended(NamedTuple):
    finished: bool
    requests: int


@dataclass(frozen=True)
class Queues:
    jobs: "list[SimpleQueue[Job]]"
    """One for each fetcher, so that a host keeps its connections."""
    fetched: "SimpleQueue[tuple[Job, Reply]]"
    inbox: "SimpleQueue[Started | Arrived | Result]"
