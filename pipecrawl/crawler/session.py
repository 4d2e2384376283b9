"""The blocking side of the frontier: one thread waits for the next request that is due, another for replies.

Neither touches the database, so a request never waits for a parse or a commit while its lane has heads.
"""

import math
import queue
import threading
import time
import zlib
from base64 import b64encode
from collections.abc import Mapping
from enum import Enum, auto

from pipecrawl.crawler.scope import Scope
from pipecrawl.model.exchange import Fault, Reply, Request, header_values
from pipecrawl.model.jobs import Job, Result, Started
from pipecrawl.options.plan import Plan
from pipecrawl.pipeline.child import Child
from pipecrawl.schedule.frontier import Frontier, Outlook
from pipecrawl.schedule.hosts import Reservation
from pipecrawl.store import cache
from pipecrawl.web.cookies import Jar, read_cookie_file
from pipecrawl.web.urls import origin_of


class Signal(Enum):
    HUNGRY = auto()
    DONE = auto()
    OUT_OF_PATIENCE = auto()
    STOP = auto()


class Dispatcher:
    def __init__(self, child: Child, plan: Plan, scope: Scope, frontier: Frontier, doomed: Mapping[int, str]) -> None:
        self.lock = threading.Condition()
        """Guards the frontier and the cookies. Notify it after any change that may let a request go."""
        self.outbox: queue.SimpleQueue[tuple[Reservation, Job, Result] | Signal] = queue.SimpleQueue()
        """For the recording thread."""
        self.requests = 0
        self.stopping = False
        self._child, self._settings, self._scope, self._frontier = child, plan.settings, scope, frontier
        self._doomed = doomed
        self._open: dict[int, tuple[Reservation, Job]] = {}
        self._arrived: set[int] = set()
        self._excused: set[int] = set()
        self._spared: set[int] = set()
        """Blamed on an outage once. A second time, it is the URL that brings its server down."""
        self._stalled_since = math.inf
        self._jar = Jar(read_cookie_file(plan.cookies, "--cookies"))
        self._credentials = {origin: _credentials(plan, origin) for origin in set(map(origin_of, plan.seeds))}

    def start(self) -> None:
        self._child.spawn(self._send)
        self._child.spawn(self._listen)

    def cookie(self, url: str) -> str:
        with self.lock:
            return self._jar.header(url, origin_of(url) in self._credentials, time.time())

    def _send(self) -> None:
        queues = self._child.queues
        while job := self._next_job():
            if job.key in self._doomed:
                queues.inbox.put(Result(job.id, Reply(fault=Fault.FINAL, detail=self._doomed[job.key])))
            else:
                queues.jobs[zlib.crc32(origin_of(job.request.url).encode()) % len(queues.jobs)].put(job)

    def _next_job(self) -> Job | None:
        """Blocks until a request is due. Gives None when the crawl is over."""
        frontier = self._frontier
        with self.lock:
            while not self.stopping:
                now = time.monotonic()
                outlook = frontier.outlook(now)
                if outlook is Outlook.STALLED:
                    self._stalled_since = min(self._stalled_since, now)
                else:
                    self._stalled_since = math.inf
                give_up_at = self._stalled_since + self._settings.patience
                if outlook is Outlook.DONE or now >= give_up_at:
                    self.outbox.put(Signal.DONE if outlook is Outlook.DONE else Signal.OUT_OF_PATIENCE)
                    break
                if ticket := frontier.take(now):
                    if ticket.lane in frontier.hungry:
                        self.outbox.put(Signal.HUNGRY)
                    return self._job(ticket)
                self.lock.wait(min(frontier.next_wake()[0], give_up_at, now + 60) - now)
        return None

    def _job(self, ticket: Reservation) -> Job:
        entry, origin = ticket.entry, ticket.lane.origin
        headers = self._credentials.get(origin.text, {})
        ticket.cookie = self.cookie(entry.spelling)
        if ticket.cookie:
            headers = headers | {"Cookie": "; ".join(filter(None, (headers.get("Cookie"), ticket.cookie)))}
        zones = self._scope.zones(origin.host.name)
        last_try = entry.tries >= self._settings.retries and entry.key not in self._spared
        repeat = entry.tries > 0 or entry.key in self._excused
        request = Request(entry.spelling, ticket.task, tuple(headers.items()), zones, repeat, last_try)
        job_id = self.requests = self.requests + 1
        job = Job(
            job_id, entry.key, request, f"{self._child.folder}/{cache.PARTIAL}/{job_id}", entry.copy, ticket.timed
        )
        self._open[job_id] = (ticket, job)
        return job

    def _listen(self) -> None:
        """Never blocks on anything but the inbox, so the ring of queues cannot deadlock."""
        while True:
            message = self._child.queues.inbox.get()
            ticket, job = self._open[message.job_id]
            if isinstance(message, Started):
                with self.lock:
                    self._frontier.start(ticket, time.monotonic())
                    self.lock.notify()
            elif job.id not in self._arrived:
                self._arrive(ticket, job, message.reply)
            if isinstance(message, Result):
                del self._open[job.id]
                self._arrived.remove(job.id)
                self.outbox.put((ticket, job, message))

    def _arrive(self, ticket: Reservation, job: Job, reply: Reply) -> None:
        self._arrived.add(job.id)
        with self.lock:
            for set_cookie in header_values(reply.headers, "set-cookie"):
                self._jar.receive(job.request.url, set_cookie, time.time())
            (self._excused.add if reply.fault is Fault.EXCUSED else self._excused.discard)(job.key)
            if reply.fault is Fault.CUT_BY_OUTAGE:
                self._spared.add(job.key)
            self._frontier.arrive(ticket, reply, time.monotonic(), time.time())
            self.lock.notify()


def _credentials(plan: Plan, origin: str) -> dict[str, str]:
    headers = {}
    if origin in plan.logins:
        headers["Authorization"] = "Basic " + b64encode(plan.logins[origin].encode()).decode()
    given: dict[str, list[str]] = {}
    for name, _, value in (line.partition(":") for line in plan.settings.header):
        given.setdefault(name.title(), []).append(value.strip())
    return headers | {name: ("; " if name == "Cookie" else ", ").join(values) for name, values in given.items()}
