"""Recording the answer to a robots.txt request (RFC 9309), and closing origins and hosts that cannot be used."""

import time
from pathlib import Path

from pipecrawl.crawler.graph import Admission
from pipecrawl.crawler.redirects import destination
from pipecrawl.model.exchange import REDIRECTS, Fault, Reply
from pipecrawl.model.jobs import Job
from pipecrawl.model.states import State, Task
from pipecrawl.model.text import printable, timestamp
from pipecrawl.model.visit import Verdict
from pipecrawl.schedule import retry
from pipecrawl.schedule.frontier import robots_entry
from pipecrawl.schedule.hosts import Host, Origin, Reservation
from pipecrawl.store.reader import RobotsFile
from pipecrawl.web import robots
from pipecrawl.web.urls import host_of, origin_of

MOST_REDIRECTS = 5


class RobotsReader:
    def __init__(self, admission: Admission) -> None:
        self._admission, self._atlas, self._frontier = admission, admission.atlas, admission.frontier
        self._zones: dict[Origin, str] = {}
        """Of the seeds' origins: the zone of their first answer."""

    def record(self, ticket: Reservation, job: Job, reply: Reply) -> Origin | None:
        """Gives the origin whose rules are now settled, or None if another request is needed."""
        entry, settings = ticket.entry, self._admission.settings
        owner = self._atlas.origins[-entry.key]
        with self._admission.lock:
            self._frontier.release(ticket)
        if reply.zone and ticket.lane.origin is owner and owner.host.name in self._atlas.scope.seed_hosts:
            self._learn_zone(owner, reply)
        tries = retry.tries_for_another_go(ticket, reply, settings.retries)
        if tries is not None:
            return self._ask(owner, reply, entry.spelling, entry.hops, tries)
        onward = destination(reply, entry.spelling) if reply.status in REDIRECTS else None
        if onward and entry.hops < MOST_REDIRECTS:
            return self._ask(owner, reply, onward, entry.hops + 1, 0)
        if reply.fault is Fault.REFUSED and entry.hops == 0:
            return self._close(owner, reply.status, Verdict(State.NOT_ALLOWED, reply.detail))
        if reply.fault or reply.status is None or reply.status == 429 or not 200 <= reply.status < 500:
            return self._fail(owner, reply.status, reply.cause, reply.fault is Fault.NO_SUCH_HOST and entry.hops == 0)
        body = robots.decode(Path(job.file).read_bytes()) if reply.ok else None
        rules = self._atlas.read_rules(owner, body or "")
        self._save(owner, RobotsFile(reply.status, timestamp(time.time()), body, rules.crawl_delay))
        owner.barrier = None
        self._obey_delay(owner.host, rules.crawl_delay or 0)
        return owner

    def reread_delays(self) -> None:
        """The stored ones were read for a user agent that may have changed."""
        for origin in self._atlas.origins.values():
            if origin.has_rules:
                delay = self._atlas.rules(origin).crawl_delay
                self._atlas.rows.save_crawl_delay(origin.id, delay)
                self._obey_delay(origin.host, delay or 0)

    def _obey_delay(self, host: Host, seconds: float) -> None:
        if seconds > retry.LONGEST_WAIT:
            self.give_up(host, f"its Crawl-delay asks for {seconds:,.0f} s")
        else:
            with self._admission.lock:
                host.delay = max(host.delay, seconds)

    def give_up(self, host: Host, wish: str) -> None:
        host.given_up = (
            f"the host was given up: {wish} between requests, and the most we wait is {retry.LONGEST_WAIT} s"
        )
        self._atlas.rows.save_host(host)
        self._admission.sweep_soon(host.origins)
        with self._admission.lock:
            host.paused_until = float("inf")
            self._frontier.touch(host)
            errands = [origin.lanes[Task.ROBOTS] for origin in host.origins if Task.ROBOTS in origin.lanes]
            for lane, key in [(each, entry.key) for each in errands for entry in each.heads]:
                self._frontier.remove(lane.origin, Task.ROBOTS, key)
                owner = self._fail(self._atlas.origins[-key], None, host.given_up)
                owner.known = True  # It stays `asking`, so nothing more is taken from it.

    def _ask(self, owner: Origin, reply: Reply, url: str, redirects: int, tries: int) -> Origin | None:
        """Each hop waits its turn at its own host, like any request."""
        if refusal := self._atlas.scope.refusal(host_of(url)):
            return self._fail(owner, reply.status, f"it redirects to {url[:200]}: {refusal}")
        origin = self._atlas.origin(origin_of(url))
        if origin.host.given_up:
            return self._fail(owner, reply.status, origin.host.given_up)
        with self._admission.lock:
            self._frontier.add(origin, Task.ROBOTS, robots_entry(owner, url, redirects, tries))
        return None

    def _fail(self, owner: Origin, status: int | None, cause: str, dead: bool = False) -> Origin:
        # An origin that never answered has no robots.txt to speak of.
        detail = f"robots.txt could not be read: {cause}" if owner.answered else cause
        return self._close(owner, status, Verdict(State.FAILED, printable(detail), dead=dead))

    def _close(self, owner: Origin, status: int | None, verdict: Verdict) -> Origin:
        owner.barrier, owner.has_rules = verdict, False
        file = RobotsFile(status, timestamp(time.time()), state=verdict.state, detail=verdict.detail, dead=verdict.dead)
        self._save(owner, file)
        return owner

    def _save(self, owner: Origin, file: RobotsFile) -> None:
        self._atlas.rows.save_robots(owner.id, file._replace(zone=self._zones.get(owner)))
        self._admission.sweep_soon([owner])

    def _learn_zone(self, seed_origin: Origin, reply: Reply) -> None:
        """A seed whose name leads to a private address opens such addresses, as a literal one does."""
        self._zones.setdefault(seed_origin, str(reply.zone))
        if self._atlas.scope.open_zone(reply.zone):
            for origin in self._atlas.origins.values():
                if origin.barrier and origin.barrier.state is State.NOT_ALLOWED:
                    origin.barrier, origin.known = None, False
                    self._atlas.rows.drop_robots(origin.id)
            self._admission.sweep_soon(self._atlas.origins.values())
