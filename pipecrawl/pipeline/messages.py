"""What travels between the processes. Every Job is answered by exactly one Result.

storage --Job--> fetcher --(Job, Reply)--> parser --Result--> storage
                 fetcher --Started, Arrived; Result if there is nothing to parse--> storage
"""

from dataclasses import dataclass
from multiprocessing.queues import SimpleQueue
from typing import TYPE_CHECKING, NamedTuple

from pipecrawl.model.exchange import Reply
from pipecrawl.model.jobs import Arrived, Job, Result, Started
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
