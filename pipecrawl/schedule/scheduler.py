"""The one owner of hosts, origins and queues. It decides which request goes next, and when.

Always true:
- Stored pages plus reserved ones never exceed a limit, so no page is fetched in vain.
- A URL is in its queue or in one reservation, never in both.
- A host has at most `connections` requests in flight, and their starts are at least its delay apart.
- No origin is asked for anything before its robots.txt is known.

A request goes through `take`, `start`, `arrive` and `finish`. The scheduler does no I/O and is told the time.
One thread calls it, so it needs no lock.
"""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from enum import Enum, auto

from pipecrawl.model.events import Note
from pipecrawl.model.exchange import Reply
from pipecrawl.model.moment import Moment
from pipecrawl.model.reasons import Cause
from pipecrawl.model.rows import HostRow, OriginRow, RobotsRow
from pipecrawl.model.tasks import Task, When
from pipecrawl.model.text import counted
from pipecrawl.model.visit import Verdict
from pipecrawl.options.plan import Plan
from pipecrawl.schedule.frontier import Frontier
from pipecrawl.schedule.hosts import Host, HostTable, Origin
from pipecrawl.schedule.politeness import Politeness
from pipecrawl.schedule.queues import Entry, OriginQueue, Reservation, robots_entry
from pipecrawl.schedule.retry import Retries

BACKLOG = 32
"""How many replies may wait to be parsed and recorded before fetching waits for them."""


class Outlook(Enum):
    BUSY = auto()
    STALLED = auto()
    """Only origins in an outage are left."""
    OUT_OF_PATIENCE = auto()
    """It has been stalled for --patience seconds."""
    DONE = auto()


class Scheduler:
    def __init__(
        self,
        plan: Plan,
        pages: int,
        origin_id: Callable[[str], int],
        tell: Callable[[Note], None],
        suspects: Collection[int] = (),
    ) -> None:
        """`suspects` are the keys of URLs that may have killed a worker."""
        settings = self._settings = plan.settings
        self.pages = pages
        self._hosts = HostTable(plan, origin_id)
        self.origins: Mapping[int, Origin] = self._hosts.origins
        self.origin = self._hosts.origin
        self._frontier = Frontier(settings.connections, self._is_wanted)
        self._politeness, self._retries = Politeness(settings.retries, tell), Retries(settings.retries)
        self._max_pages = math.inf if settings.max_pages is None else settings.max_pages
        # With one thread the next choice waits for the last page's links, which makes the order exact.
        self._most_open = 1 if settings.threads == 1 else settings.threads + BACKLOG
        self._suspects = suspects
        self._open: dict[int, Reservation] = {}
        """By the key of their entry."""
        self._reserved_pages = self._in_flight = 0
        self._last_phase = False
        self._stalled_since = math.inf

    # Hosts and origins

    def restore(
        self,
        hosts: Iterable[HostRow],
        origins: Iterable[tuple[OriginRow, RobotsRow | None]],
        lengths: Iterable[tuple[int, Task, int]],
        stopped_at: str | None,
        now: Moment,
    ) -> None:
        """Takes up what an earlier run has stored. `lengths` holds each queue's origin id, task and length."""
        self._hosts.restore(hosts, origins, stopped_at, now)
        for origin_id, task, length in lengths:
            queue = self._frontier.queue(self.origins[origin_id], task)
            queue.waiting = length
            self._frontier.review(queue)

    def take_host_rows(self) -> list[HostRow]:
        """The rows of the hosts that have changed since the last call."""
        rows = [host.row for host in self._hosts.unsaved]
        self._hosts.unsaved.clear()
        return rows

    def count_page(self, host: Host) -> None:
        host.pages, self.pages = host.pages + 1, self.pages + 1
        self._changed(host)
        if self.pages >= self._max_pages:
            self._frontier.touch_all()

    def join(self, host: Host) -> None:
        host.joined = True
        self._changed(host)

    def slow_down(self, host: Host, delay: float) -> None:
        host.delay = max(host.delay, delay)
        self._frontier.touch(host)

    def give_up(self, host: Host, cause: Cause) -> list[Origin]:
        """Asks the host for nothing more. Gives the origins that were waiting for a robots.txt from it."""
        host.given_up, host.paused_until = cause, math.inf
        self._changed(host)
        queues = [queue for queue in self._frontier.queues_of(host) if queue.task is Task.ROBOTS]
        waiting = [(queue.origin, entry.key) for queue in queues for entry in queue.front]
        for origin, key in waiting:
            self.dequeue(origin, Task.ROBOTS, key)
        return [self.origins[-key] for _, key in waiting]

    def learn_robots(self, origin: Origin, closed: Verdict | None) -> None:
        """The origin now has its rules, or is `closed` for want of them."""
        origin.known, origin.asking, origin.has_rules, origin.closed = True, False, closed is None, closed
        self._frontier.touch(origin.host)

    def reopen(self, origin: Origin) -> None:
        """A closed origin gets another chance: its robots.txt is asked for again when it is needed."""
        origin.known, origin.closed = False, None
        self._frontier.touch(origin.host)

    # The queues

    def enqueue(self, origin: Origin, task: Task, entry: Entry) -> None:
        queue = self._frontier.queue(origin, task)
        queue.add(entry, self._frontier.depth)
        self._frontier.review(queue)

    def dequeue(self, origin: Origin, task: Task, key: int) -> None:
        queue = self._frontier.queue(origin, task)
        queue.remove(key)
        self._frontier.review(queue)

    def refill(self, read: Callable[[int, Task, int], Iterable[Entry]]) -> None:
        """`read` gives the first entries of a stored queue, by the origin's id, the task and their number."""
        depth = self._frontier.depth
        for queue in list(self._frontier.low):
            stored = read(queue.origin.id, queue.task, depth + queue.taken)
            queue.front = [entry for entry in stored if entry.key not in self._open][:depth]
            self._frontier.review(queue)

    def is_under_way(self, key: int) -> bool:
        return key in self._open

    # The life of a request

    def take(self, now: float) -> Reservation | None:
        """Reserves the best request that limits and politeness allow now."""
        if self._in_flight >= self._settings.threads or len(self._open) >= self._most_open:
            return None
        self._refile(now)
        queue = self._frontier.best(room=self._max_pages - self.pages - self._reserved_pages)
        if queue is None:
            return None
        origin, host = queue.origin, queue.origin.host
        robots_first = not origin.known and _obeys_robots(queue)
        entry = robots_entry(origin) if robots_first else queue.front[0]
        # A URL that may have killed a worker runs alone, so that the next death shows whether it did.
        if self._suspects and self._open and any(key in self._suspects for key in (entry.key, *self._open)):
            return None
        if robots_first:
            origin.asking = True
        else:
            queue.pop()
        reservation = self._open[entry.key] = Reservation(queue, entry, Task.ROBOTS if robots_first else queue.task)
        if queue.traits.is_online:
            reservation.probe = origin.probing = origin.probes > 0
            reservation.timed = host.delay > 0
            self._retries.prepare(reservation)
            host.busy, host.starting = host.busy + 1, host.starting + reservation.timed
            self._in_flight += 1
        else:
            reservation.arrived = True
        self._reserve_pages(queue, 1)
        self._frontier.review(queue)
        return reservation

    def start(self, reservation: Reservation, now: float) -> None:
        """The request has gone out. The delay counts from here, since connecting takes an unknown time."""
        if not reservation.started:
            host = reservation.origin.host
            reservation.started, host.started, host.starting = True, now, host.starting - reservation.timed
            self._frontier.touch(host)

    def arrive(self, reservation: Reservation, reply: Reply, now: Moment) -> None:
        """The reply is in, so the host is free, though the body may have yet to be parsed."""
        self.start(reservation, now.monotonic)
        origin = reservation.origin
        reservation.arrived = True
        origin.host.busy -= 1
        origin.probing &= not reservation.probe
        self._in_flight -= 1
        self._retries.note(reservation, reply)
        self._politeness.note(reservation, reply, now)
        if reservation.pause:
            self._hosts.unsaved.add(origin.host)
        self._frontier.touch(origin.host)

    def finish(self, reservation: Reservation) -> None:
        """The result is about to be recorded. The URL is in no queue until it is enqueued again."""
        queue = reservation.queue
        del self._open[reservation.entry.key]
        self._reserve_pages(queue, -1)
        self._frontier.touch(queue.origin.host)
        if reservation.task is queue.task:
            queue.taken -= 1
        elif queue.traits.is_page:
            self._frontier.promise(queue.origin.host)

    # What lies ahead

    def outlook(self, now: float) -> Outlook:
        self._refile(now)
        if self._is_busy():
            self._stalled_since = math.inf
            return Outlook.BUSY
        if not (self._frontier.stalled or self._open):
            return Outlook.DONE
        self._stalled_since = min(self._stalled_since, now)
        return Outlook.STALLED if now < self._stalled_since + self._settings.patience else Outlook.OUT_OF_PATIENCE

    def next_wake(self) -> float:
        """After `outlook`: when the passing of time alone may change it, or let a request go."""
        return min(self._frontier.next_wake()[0], self._stalled_since + self._settings.patience)

    def lost_origins(self) -> list[str]:
        return sorted({queue.origin.text for queue in self._frontier.stalled})

    def count_waiting(self) -> int:
        return sum(queue.waiting for queues in (self._frontier.active, self._frontier.stalled) for queue in queues)

    def waiting_for(self, now: float) -> str:
        """What holds the crawl up, for the line of progress."""
        if self._in_flight:
            return counted(self._in_flight, "response")
        wake, queue = self._frontier.next_wake()
        if queue and wake > now:
            origin = queue.origin
            why = "outage" if origin.probes else "back-off" if origin.host.paused_until > now else "delay"
            return f"{origin.host.name} ({why}, {math.ceil(wake - now)} s)"
        return "the parser" if self._open else ""

    def _refile(self, now: float) -> None:
        self._frontier.refile(now)
        # Links are checked last: until then, any of them may still turn out to be a page.
        if not self._last_phase and not self._is_busy():
            self._last_phase = True
            self._frontier.touch_all()
            self._frontier.refile(now)

    def _is_busy(self) -> bool:
        return bool(self._frontier.active) or any(
            not (each.origin.probes and each.traits.is_online) for each in self._open.values()
        )

    def _is_wanted(self, queue: OriginQueue) -> bool:
        if queue.origin.asking and _obeys_robots(queue):
            return False  # It waits for robots.txt, and that request keeps the crawl from ending.
        match queue.traits.when:
            case When.WITHIN_LIMITS:
                return self.pages < self._max_pages and queue.origin.host.room > 0
            case When.LAST:
                return self._last_phase
            case When.FOR_OTHERS:
                return self.pages < self._max_pages or self._settings.check_links
            case When.AT_ONCE:
                return True

    def _reserve_pages(self, queue: OriginQueue, pages: int) -> None:
        if queue.traits.is_page:
            queue.origin.host.reserved += pages
            self._reserved_pages += pages

    def _changed(self, host: Host) -> None:
        self._hosts.unsaved.add(host)
        self._frontier.touch(host)


def _obeys_robots(queue: OriginQueue) -> bool:
    return queue.traits.when in (When.WITHIN_LIMITS, When.LAST)
