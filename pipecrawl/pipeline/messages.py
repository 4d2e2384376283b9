"""What travels between the processes, besides the jobs and results of `model.jobs`.

storage --Job--> fetcher --(Job, Reply)--> parser --Result--> storage
                 fetcher --Started, Arrived; Result if there is nothing to parse--> storage
storage --(Job, Reply), to have a cached copy read--> parser
storage --Render, Served, Cancel--> renderer --Wanted, Rendered--> storage
storage --question, through the database--> the caller of crawl() --Answer, through the supervisor's pipe--> storage
"""

from dataclasses import dataclass
from multiprocessing.queues import SimpleQueue
from typing import TYPE_CHECKING, Any, NamedTuple

from pipecrawl.model.exchange import Reply
from pipecrawl.model.jobs import Job, Message
from pipecrawl.model.reasons import Cause
from pipecrawl.model.rendering import Order
from pipecrawl.options.plan import Plan

if TYPE_CHECKING:
    from pipecrawl.store.crawls import Crawl

GRACE = 4.5
"""Seconds that a stop waits for requests in flight."""


class StorageSetup(NamedTuple):
    """What the storage process is started with."""

    crawl: "Crawl"
    plan: Plan
    suspects: frozenset[int]
    """The keys of the URLs that a worker was working on when it died."""
    doomed: dict[int, Cause]
    """The keys of the URLs that have killed a worker, each with the cause to fail it with."""


class Halt(NamedTuple):
    """The crawl cannot go on, and no URL is to blame."""

    cause: str


class Committed(NamedTuple):
    """Readers of the database can now see more."""


class Ended(NamedTuple):
    finished: bool
    requests: int
    lost: str | None
    """If it ended because only lost hosts were left: the message."""


@dataclass(frozen=True)
class Queues:
    """Each carries batches: see `channel`."""

    jobs: "list[SimpleQueue[list[Job]]]"
    """One for each fetcher, so that a host keeps its connections."""
    fetched: "SimpleQueue[list[tuple[Job, Reply]]]"
    orders: "list[SimpleQueue[list[Order]]]"
    """One for each renderer."""
    inbox: "SimpleQueue[list[Message]]"

    @property
    def all(self) -> "list[SimpleQueue[Any]]":
        return [*self.jobs, self.fetched, *self.orders, self.inbox]
