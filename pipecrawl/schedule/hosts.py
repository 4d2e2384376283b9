"""What the frontier keeps in memory for each host, origin and queue."""

import math
from bisect import insort
from dataclasses import dataclass, field
from typing import NamedTuple

from pipecrawl.model.exchange import Copy
from pipecrawl.model.states import Task
from pipecrawl.model.visit import Verdict


class Entry(NamedTuple):
    """A request that is owed. Entries of one host sort in the order they are due."""

    rank: int
    """The visit's weight, negated."""
    hops: int
    found: int
    key: int
    """The URL's id; for robots.txt, the negated id of the origin that it is read for."""
    spelling: str
    tries: int = 0
    copy: Copy | None = None


@dataclass(slots=True, eq=False)
class Host:
    name: str
    limit: int | None
    delay: float
    pages: int = 0
    joined: bool = False
    given_up: str | None = None
    waiting: str | None = None
    waiting_until: str | None = None
    """These two tell readers of the database, and the next resume, about its last pause."""
    reserved: int = 0
    busy: int = 0
    """Requests in flight."""
    starting: int = 0
    """Requests whose start, from which the delay counts, is not known yet."""
    started: float = -math.inf
    paused_until: float = -math.inf
    refusals: int = 0
    """429s and 503s in a row."""
    origins: list["Origin"] = field(default_factory=list)

    @property
    def room(self) -> float:
        return math.inf if self.limit is None else self.limit - self.pages


@dataclass(slots=True, eq=False)
class Origin:
    id: int
    text: str
    host: Host
    lanes: dict[Task, "OriginQueue"] = field(default_factory=dict)
    known: bool = False
    """Its robots.txt has been read, and recently enough."""
    has_rules: bool = False
    asking: bool = False
    """Its robots.txt is being read."""
    barrier: Verdict | None = None
    """What its URLs become, if nothing may be fetched here."""
    answered: bool = False
    failing_since: float | None = None
    probes: int = 0
    """Failed connections in its outage; 0 when it is up."""
    probe_at: float = -math.inf
    probing: bool = False


@dataclass(slots=True, eq=False)
class OriginQueue:
    """One origin's queue for one task. The queue is in the database, and `heads` is always a prefix of it."""

    origin: Origin
    task: Task
    waiting: int = 0
    """The length of the whole queue, without what has been taken."""
    taken: int = 0
    heads: list[Entry] = field(default_factory=list)
    stamp: int = 0
    """Its heap items are void unless they carry this."""

    def add(self, entry: Entry, depth: int) -> None:
        if self.waiting == len(self.heads) or (self.heads and entry < self.heads[-1]):
            insort(self.heads, entry)
            if self.task is not Task.ROBOTS:  # These are kept nowhere else.
                del self.heads[depth:]
        self.waiting += 1

    def remove(self, key: int) -> None:
        self.heads = [entry for entry in self.heads if entry.key != key]
        self.waiting -= 1

    def is_hungry(self, depth: int) -> bool:
        return self.waiting > len(self.heads) and len(self.heads) <= depth // 2


@dataclass(slots=True, eq=False)
class Reservation:
    """One request, from its dispatch until its result is recorded."""

    lane: OriginQueue
    entry: Entry
    task: Task
    """The lane's, or ROBOTS where the lane's origin needs that first."""
    probe: bool
    timed: bool
    """The host waits to hear of its start."""
    started: bool = False
    outage: bool = False
    """It could not connect, through no fault of its URL."""
    pause: float = 0.0
    """How long its reply made the host or the origin wait."""
    cookie: str = ""
