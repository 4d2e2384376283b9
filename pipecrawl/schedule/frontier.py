"""Decides which request goes next.

Always true:
- Stored pages plus reserved ones never exceed a limit, so no page is fetched in vain.
- A URL is in its lane or on one ticket, never both.
- A host has at most `connections` requests in flight, and their starts are `delay` apart.
- No origin is asked for anything before its robots.txt is known.
- A lane that could be served is in a ready heap, or asleep, under its current rank; or its host is in
  `_changed`. Each host's URLs share the priority's denominator, so only the lanes' heads compete.

A ticket goes through `take`, `start` (if timed), `arrive`, `release` and `finish`.
"""

import heapq
import math
from collections.abc import Collection, Iterable
from enum import Enum, IntEnum, auto
from itertools import count
from typing import Any, TypeVar

from pipecrawl.model.exchange import Reply
from pipecrawl.model.states import Task
from pipecrawl.model.visit import FIRST
from pipecrawl.options.settings import Settings
from pipecrawl.schedule.hosts import Entry, Host, Origin, OriginQueue, Reservation
from pipecrawl.schedule.politeness import Politeness

Item = TypeVar("Item", bound=tuple[Any, ...])
"""A heap item: it ends in a stamp and a lane."""

HEADS_IN_ALL = 20_000
DEEPEST = 128
SLACK = 32
"""How many replies may wait to be parsed and recorded before fetching waits for them."""


class Outlook(Enum):
    BUSY = auto()
    STALLED = auto()
    """Only origins in an outage are left."""
    DONE = auto()


class _Needs(IntEnum):
    """What a request needs of the total limit."""

    NOTHING = 0
    SLOT = 1
    SPARE_SLOT = 2
    """A new origin's robots.txt is read only if a slot is left beyond those promised to others."""


def robots_entry(origin: Origin, url: str | None = None, redirects: int = 0, tries: int = 0) -> Entry:
    return Entry(-FIRST, redirects, -origin.id, -origin.id, url or f"{origin.text}/robots.txt", tries)


class Frontier:
    def __init__(self, settings: Settings, pages: int = 0, suspects: Collection[int] = ()) -> None:
        self.pages, self.reserved, self.in_flight = pages, 0, 0
        self.depth = DEEPEST
        """How many heads a lane keeps in memory."""
        self.tickets: set[Reservation] = set()
        self.taken: set[int] = set()
        self.hungry: set[OriginQueue] = set()
        """Lanes that want `refill`."""
        self.active: set[OriginQueue] = set()
        self.stalled: set[OriginQueue] = set()
        self._settings, self._suspects = settings, suspects
        self._max_pages = math.inf if settings.max_pages is None else settings.max_pages
        # With one thread the next choice waits for the last page's links, which makes the order exact.
        self._most_tickets = 1 if settings.threads == 1 else settings.threads + SLACK
        self._politeness = Politeness(settings.retries)
        self._lanes: list[OriginQueue] = []
        self._changed: set[Host] = set()
        self._promised: set[Host] = set()
        self._ready: list[list[tuple[float, int, int, int, OriginQueue]]] = [[] for _ in _Needs]
        self._asleep: list[tuple[float, int, OriginQueue]] = []
        self._stamps = count(1)
        self._checking = False

    # The queues

    def lane(self, origin: Origin, task: Task) -> OriginQueue:
        if task not in origin.lanes:
            origin.lanes[task] = OriginQueue(origin, task)
            self._lanes.append(origin.lanes[task])
            self.depth = max(2, min(DEEPEST, HEADS_IN_ALL // len(self._lanes)))
        return origin.lanes[task]

    def add(self, origin: Origin, task: Task, entry: Entry) -> None:
        lane = self.lane(origin, task)
        lane.add(entry, self.depth)
        self.review(lane)

    def remove(self, origin: Origin, task: Task, key: int) -> None:
        origin.lanes[task].remove(key)
        self.review(origin.lanes[task])

    def refill(self, lane: OriginQueue, best: Iterable[Entry]) -> None:
        """`best` is the start of the lane's stored queue, which still includes what has been taken."""
        lane.heads = [entry for entry in best if entry.key not in self.taken][: self.depth]
        self.review(lane)

    def review(self, lane: OriginQueue) -> None:
        self._changed.add(lane.origin.host)
        if lane.is_hungry(self.depth):
            self.hungry.add(lane)
        else:
            self.hungry.discard(lane)

    def touch(self, host: Host) -> None:
        """For whoever changes a host or one of its origins from outside."""
        self._changed.add(host)

    # A ticket's life

    def take(self, now: float) -> Reservation | None:
        """The best request that limits and politeness allow now."""
        self._refile(now)
        if self.in_flight >= self._settings.threads or len(self.tickets) >= self._most_tickets:
            return None
        room = self._max_pages - self.pages - self.reserved
        heaps = self._ready[: 1 + (room > 0) + (room > len(self._promised))]
        best = min(filter(None, map(_top, heaps)), default=None)
        if best is None:
            return None
        lane = best[-1]
        origin, host = lane.origin, lane.origin.host
        robots_first = not origin.known and lane.task is not Task.ROBOTS
        entry = robots_entry(origin) if robots_first else lane.heads[0]
        if self._suspects and self.tickets and self._involves_suspect(entry):
            return None
        if robots_first:
            origin.asking = True
        else:
            lane.heads.pop(0)
            lane.waiting, lane.taken = lane.waiting - 1, lane.taken + 1
            self.taken.add(entry.key)
        ticket = Reservation(lane, entry, Task.ROBOTS if robots_first else lane.task, origin.probes > 0, host.delay > 0)
        origin.probing = ticket.probe
        host.busy, host.starting = host.busy + 1, host.starting + ticket.timed
        self.in_flight += 1
        self._reserve(lane, 1)
        self.tickets.add(ticket)
        self.review(lane)
        return ticket

    def start(self, ticket: Reservation, now: float) -> None:
        """The request has gone out. Timed from dispatch instead, a delay would shrink."""
        if not ticket.started:
            host = ticket.lane.origin.host
            ticket.started, host.started, host.starting = True, now, host.starting - ticket.timed
            self._changed.add(host)

    def arrive(self, ticket: Reservation, reply: Reply, now: float, unix_now: float) -> None:
        """The reply is in, so the host is free, though the page is yet to be parsed."""
        self.start(ticket, now)
        origin = ticket.lane.origin
        origin.host.busy -= 1
        origin.probing &= not ticket.probe
        self.in_flight -= 1
        self._politeness.note(ticket, reply, now, unix_now)
        self._changed.add(origin.host)

    def release(self, ticket: Reservation) -> None:
        """The result is about to be recorded. The entry is in no lane until it is added again."""
        if ticket.task is ticket.lane.task:
            self.taken.discard(ticket.entry.key)
            ticket.lane.taken -= 1

    def finish(self, ticket: Reservation, stored: bool) -> None:
        """The result is recorded: its slot becomes a page or is given back."""
        host = ticket.lane.origin.host
        self.tickets.remove(ticket)
        self._reserve(ticket.lane, -1)
        self._changed.add(host)
        if ticket.task is Task.ROBOTS and ticket.lane.task is Task.PAGE:
            self._promised.add(host)
        if stored:
            host.pages, self.pages = host.pages + 1, self.pages + 1
            if self.pages >= self._max_pages:
                self._touch_all()

    # What lies ahead

    def next_wake(self) -> tuple[float, OriginQueue | None]:
        """After `take` gave nothing: when time alone may change that, and for which lane."""
        top = _top(self._asleep)
        return (top[0], top[-1]) if top else (math.inf, None)

    def outlook(self, now: float) -> Outlook:
        self._refile(now)
        if self._is_busy():
            return Outlook.BUSY
        return Outlook.STALLED if self.stalled or self.tickets else Outlook.DONE

    def _is_busy(self) -> bool:
        return bool(self.active) or any(not ticket.lane.origin.probes for ticket in self.tickets)

    def _involves_suspect(self, entry: Entry) -> bool:
        """A URL that may have killed a worker runs alone, so that the next death names it."""
        return entry.key in self._suspects or any(ticket.entry.key in self._suspects for ticket in self.tickets)

    def _reserve(self, lane: OriginQueue, slots: int) -> None:
        if lane.task is Task.PAGE:
            lane.origin.host.reserved += slots
            self.reserved += slots

    def _touch_all(self) -> None:
        self._changed.update(lane.origin.host for lane in self._lanes)

    def _refile(self, now: float) -> None:
        while (top := _top(self._asleep)) and top[0] <= now:
            self._changed.add(heapq.heappop(self._asleep)[-1].origin.host)
        while self._changed:
            host = self._changed.pop()
            dozing = [self._file(lane, now) for origin in host.origins for lane in origin.lanes.values()]
            if not any(dozing):
                self._promised.discard(host)
        # Links are checked last: until then, any of them may still turn out to be a page.
        if not self._checking and not self._is_busy():
            self._checking = True
            self._touch_all()
            self._refile(now)

    def _file(self, lane: OriginQueue, now: float) -> bool:
        """Puts a lane where it now belongs, and says whether it only sleeps off its host's delay."""
        origin, host = lane.origin, lane.origin.host
        lane.stamp = next(self._stamps)
        self.active.discard(lane)
        self.stalled.discard(lane)
        if not self._has_work(lane):
            return False
        (self.stalled if origin.probes else self.active).add(lane)
        full = lane.task is Task.PAGE and host.reserved >= host.room
        if full or not lane.heads or host.busy >= self._settings.connections or host.starting or origin.probing:
            return False
        wake = max(host.started + host.delay, host.paused_until, origin.probe_at)
        if wake > now:
            self._push(self._asleep, (wake, lane.stamp, lane))
            return not origin.probes and host.paused_until <= now
        head = lane.heads[0]
        needs = _Needs.NOTHING if lane.task is not Task.PAGE else _Needs.SLOT if origin.known else _Needs.SPARE_SLOT
        priority = -math.inf if head.rank <= -FIRST else head.rank / (1 + host.pages)
        self._push(self._ready[needs], (priority, head.hops, head.found, lane.stamp, lane))
        return False

    def _has_work(self, lane: OriginQueue) -> bool:
        if not lane.waiting:
            return False
        if lane.task is Task.ROBOTS:
            return self.pages < self._max_pages or self._settings.check_links
        if lane.origin.asking:
            return False  # Its robots.txt request stands for it.
        if lane.task is Task.CHECK:
            return self._checking
        return self.pages < self._max_pages and lane.origin.host.room > 0

    def _push(self, heap: list[Item], item: Item) -> None:
        heapq.heappush(heap, item)
        if len(heap) > 2 * len(self._lanes) + 64:
            heap[:] = sorted(each for each in heap if each[-2] == each[-1].stamp)


def _top(heap: list[Item]) -> Item | None:
    while heap and heap[0][-2] != heap[0][-1].stamp:
        heapq.heappop(heap)
    return heap[0] if heap else None
