"""Turns each result into its URL's outcome: a page, a redirect, another try or a failure."""

import time
from pathlib import Path

from pipecrawl.crawler.graph import Admission
from pipecrawl.crawler.handlers.robots import RobotsReader
from pipecrawl.crawler.judge import OUTAGE
from pipecrawl.crawler.redirects import Redirects
from pipecrawl.crawler.session import Dispatcher
from pipecrawl.crawler.sitemaps import SitemapReader
from pipecrawl.model.events import Note
from pipecrawl.model.exchange import REDIRECTS, Fault, Reply
from pipecrawl.model.jobs import Job, Result
from pipecrawl.model.parsed import Scan, Sitemap
from pipecrawl.model.states import State, Task
from pipecrawl.model.text import printable, timestamp
from pipecrawl.model.visit import Verdict, Visit
from pipecrawl.pipeline.child import Child
from pipecrawl.schedule import retry
from pipecrawl.schedule.hosts import Origin, Reservation
from pipecrawl.store.journal import CacheJournal
from pipecrawl.web.urls import normalize


class Recorder:
    def __init__(self, child: Child, admission: Admission, dispatcher: Dispatcher) -> None:
        self._child, self._admission, self._settings = child, admission, admission.settings
        self._ledger, self._atlas, self._frontier = admission.ledger, admission.atlas, admission.frontier
        self._intake = CacheJournal(child.folder)
        self.robots = RobotsReader(admission)
        self._redirects = Redirects(admission, dispatcher.cookie)
        self._sitemaps = SitemapReader(admission, child)
        self._lost: set[Origin] = set()

    def record(self, ticket: Reservation, job: Job, result: Result) -> None:
        reply = result.reply
        self._note_pause(ticket, reply)
        stored = False
        if ticket.task is Task.ROBOTS:
            owner = self.robots.record(ticket, job, reply)
        else:
            owner, visit = None, self._ledger.visit(ticket.entry.key)
            with self._admission.lock:
                self._frontier.release(ticket)
            visit.task = None
            stored = self._record_visit(visit, ticket, job, result)
        if not stored and reply.sha256:
            Path(job.file).unlink(missing_ok=True)
        self.catch_up()
        # Only now may the dispatcher act on the result: with one thread, that keeps the order exact.
        with self._admission.lock:
            if owner:
                owner.known, owner.asking = True, False
                self._frontier.touch(owner.host)
            self._frontier.finish(ticket, stored)
            self._admission.lock.notify()
        if stored:
            self._atlas.rows.save_host(ticket.lane.origin.host)

    def catch_up(self) -> None:
        """Where a seed has landed, its host joins the crawl and its sitemaps are sought."""
        admission = self._admission
        admission.catch_up()
        while admission.landed:
            landed, admission.landed = admission.landed, set()
            for seed in sorted(map(self._ledger.visit, landed), key=lambda visit: visit.found):
                host = self._atlas.origins[seed.origin_id].host
                if not host.joined and host.name not in self._atlas.scope.seed_hosts:
                    host.joined = True
                    self._atlas.rows.save_host(host)
                    admission.sweep_soon(host.origins)
                self._sitemaps.seek(seed)
            admission.catch_up()

    def commit(self) -> None:
        self._ledger.commit()
        self._intake.committed()

    def _record_visit(self, visit: Visit, ticket: Reservation, job: Job, result: Result) -> bool:
        reply, settle = result.reply, self._admission.settle
        if (tries := retry.tries_for_another_go(ticket, reply, self._settings.retries)) is not None:
            visit.tries = tries
            verdict = self._atlas.judge(visit)
            settle(visit, verdict._replace(detail=verdict.detail or printable(f"to be tried again: {reply.cause}")))
            return False
        visit.http_status = reply.status
        if reply.fault in (Fault.REFUSED, Fault.UNWANTED):
            state = State.NOT_ALLOWED if reply.fault is Fault.REFUSED else State.EXCLUDED
            settle(visit, Verdict(state, printable(reply.detail)))
            if visit.sitemap_of and reply.fault is Fault.UNWANTED:  # It turned out to be one while in flight.
                self._admission.reconsider(visit)
        elif reply.status in REDIRECTS:
            self._redirects.record(visit, ticket, reply)
            self._sitemaps.follow(visit)
        elif not (reply.ok or (reply.unchanged and not reply.fault)):
            if reply.status == 404:
                visit.add_spelling(visit.url)  # A stale link to /d/index.html must not cost the page /d/.
            self._admission.fail(visit, Verdict(State.FAILED, printable(reply.cause), dead=retry.is_dead(reply)))
        elif isinstance(result.found, Sitemap):
            self._sitemaps.record(visit, result.found)
        elif ticket.task is Task.CHECK:
            settle(visit, Verdict(State.NOT_ALLOWED, visit.detail))
            self._admission.reconsider(visit)
        else:
            self._store(visit, job, reply, result.found)
            return True
        return False

    def _store(self, visit: Visit, job: Job, reply: Reply, scan: Scan | None) -> None:
        now = timestamp(time.time())
        if reply.unchanged and job.copy:
            response_id, visit.http_status = job.copy.response_id, job.copy.http_status
        else:
            file = self._intake.place(job.file, visit.url)
            response_id = self._ledger.add_response(visit, reply, scan.title if scan else None, file, now)
        self._ledger.add_page(visit, response_id, reply.unchanged, now)
        if visit.spellings and (worked := normalize(visit.spelling)):  # Normalized, to store no session id.
            visit.keep_only(worked.spelling)
        self._admission.settle(visit, Verdict(State.CRAWLED, scan.note if scan else None))
        if scan:
            self._admission.admit_links(visit, scan.links, scan.nofollow)
        if visit.sitemap_of:
            self._sitemaps.read_cached(visit)

    def _note_pause(self, ticket: Reservation, reply: Reply) -> None:
        origin, host = ticket.lane.origin, ticket.lane.origin.host
        if ticket.outage and origin not in self._lost:
            self._lost.add(origin)
            self._child.tell(Note(f"Lost {origin.text} ({reply.cause}). Its URLs wait for it to return.", warning=True))
        elif origin in self._lost and not origin.probes:
            self._lost.remove(origin)
            if reply.status is not None:
                self._child.tell(Note(f"{origin.text} is back."))
        if ticket.pause > retry.LONGEST_WAIT:
            self.robots.give_up(host, f"its Retry-After asks for {ticket.pause:,.0f} s")
        elif ticket.pause and not host.given_up:
            host.waiting = printable(f"{OUTAGE}: {reply.cause}" if ticket.outage else reply.cause)
            host.waiting_until = timestamp(time.time() + max(ticket.pause, host.paused_until - time.monotonic()))
            self._atlas.rows.save_host(host)
