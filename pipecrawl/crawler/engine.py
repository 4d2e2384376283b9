"""The crawl's logic: the workers' messages go in, and rows to write and requests to make come out.

The engine has no thread, queue or clock, and writes nothing. It reads the database through a `CrawlReader`.

The caller's part:
- `start` and `step` are generators. Act on each output before asking for the next, since the engine reads back rows
  that it has handed over.
- Commit only between calls. The rows then describe a whole state, from which a new engine can go on: a page, its
  links and the counters are never committed apart.
"""

import math
from collections.abc import Collection, Iterable, Iterator
from itertools import count

from pipecrawl.crawler.access import Access
from pipecrawl.crawler.graph import OPEN, LinkGraph
from pipecrawl.crawler.handlers import Exchange, Handler
from pipecrawl.crawler.handlers.cached import CachedAssetsHandler, CachedSitemapHandler
from pipecrawl.crawler.handlers.check import CheckHandler
from pipecrawl.crawler.handlers.page import PageHandler
from pipecrawl.crawler.handlers.robots import RobotsHandler
from pipecrawl.crawler.handlers.sitemap import SitemapHandler
from pipecrawl.crawler.judge import RulesCache
from pipecrawl.crawler.outcomes import Outcomes
from pipecrawl.crawler.records import Records
from pipecrawl.crawler.redirects import Redirects
from pipecrawl.crawler.replan import replan
from pipecrawl.crawler.scope import Scope
from pipecrawl.crawler.session import Session
from pipecrawl.crawler.sitemaps import Sitemaps
from pipecrawl.model.events import Note, Progress
from pipecrawl.model.exchange import Request
from pipecrawl.model.jobs import Job, Message, Result, Started
from pipecrawl.model.moment import Moment
from pipecrawl.model.rows import Rows
from pipecrawl.model.tasks import Task
from pipecrawl.model.zones import Zone
from pipecrawl.options.plan import Plan
from pipecrawl.schedule import retry
from pipecrawl.schedule.hosts import LONGEST_WAIT
from pipecrawl.schedule.queues import Reservation, visit_entry
from pipecrawl.schedule.scheduler import Outlook, Scheduler
from pipecrawl.store.cache import PARTIAL
from pipecrawl.store.crawls import Crawl
from pipecrawl.store.reader import CrawlReader

Output = Rows | list[Job] | Note


class Engine:
    def __init__(self, crawl: Crawl, plan: Plan, reader: CrawlReader, suspects: Collection[int] = ()) -> None:
        """`suspects` are the keys of URLs that may have killed a worker. Each is requested alone."""
        self.outlook = Outlook.BUSY
        self.jobs: dict[int, Job] = {}
        """The jobs that still owe a result, by id."""
        self.requests = 0
        """How many HTTP requests this engine has asked for."""
        self._crawl, self._plan, self._reader = crawl, plan, reader
        self._reservations: dict[int, Reservation] = {}
        self._job_ids, self._stopping = count(1), False
        self._counts, self._old_errors = (crawl.pages, crawl.seen), 0
        self._notes: list[Note] = []

        settings, tell = plan.settings, self._notes.append
        scope = self._scope = Scope(plan)
        session = self._session = Session(plan)
        records = self._records = Records(reader, crawl.seen)
        scheduler = self._scheduler = Scheduler(plan, crawl.pages, records.origin_id, tell, suspects)
        rules = RulesCache(settings.user_agent, records.robots_records)
        graph = self._graph = LinkGraph(settings, scope, rules, records, scheduler)
        access = self._access = Access(scope, rules, records, scheduler, graph)
        sitemaps = self._sitemaps = Sitemaps(settings, rules, records, graph)
        outcomes = Outcomes(records, graph, Redirects(settings.strip_param, records, graph, session), sitemaps)
        self._handlers: dict[Task, Handler] = {
            Task.PAGE: PageHandler(settings, records, scheduler, graph, outcomes, sitemaps),
            Task.SITEMAP: SitemapHandler(graph, outcomes, sitemaps, tell),
            Task.CHECK: CheckHandler(graph, outcomes),
            Task.ROBOTS: RobotsHandler(scope, scheduler, access),
            Task.CACHED_SITEMAP: CachedSitemapHandler(reader, graph, outcomes, sitemaps),
            Task.CACHED_ASSETS: CachedAssetsHandler(reader, graph, outcomes, sitemaps),
        }

    def start(self, now: Moment) -> Iterator[Output]:
        """Takes up the crawl where the database left it. It makes no request: the first `step` does."""
        self._restore(now)
        if self._crawl.unjudged:
            yield from self._apply_plan(now)
        yield from self._catch_up()

    def step(self, messages: Iterable[Message], now: Moment) -> Iterator[Output]:
        """Takes in a batch of messages. An empty batch tells the engine that time has passed."""
        results = [result for message in messages if (result := self._receive(message, now))]
        # Hosts that have just become free get their next requests first, and work while the results are recorded.
        yield from self._dispatch(now)
        if results:
            yield from self._in_bounded_memory(self._record_each(results, now))
            yield from self._catch_up()
            yield from self._dispatch(now)
        yield from self._notes
        self._notes.clear()

    def stop(self) -> None:
        """Makes no more requests. The results of those under way are still recorded."""
        self._stopping = True

    def next_wake(self) -> float:
        """The monotonic time at which `step` is due even if no message has come."""
        return math.inf if self._stopping else self._scheduler.next_wake()

    def progress(self, now: Moment) -> Progress:
        scheduler, errors = self._scheduler, self._old_errors + self._graph.new_errors
        queued, waiting_for = scheduler.count_waiting(), scheduler.waiting_for(now.monotonic)
        return Progress(scheduler.pages, self._plan.settings.max_pages, queued, errors, waiting_for)

    def lost_origins(self) -> list[str]:
        return self._scheduler.lost_origins()

    def _restore(self, now: Moment) -> None:
        origins = self._reader.origins()
        for origin, robots in origins:
            if robots and robots.zone and origin.host in self._scope.seed_hosts:
                self._scope.open_zone(Zone(robots.zone))
        if self._crawl.unjudged:  # The stored delays may be those of another user agent.
            origins = [(origin, robots and robots._replace(crawl_delay=None)) for origin, robots in origins]
        lengths, self._old_errors = self._reader.count_visits()
        self._scheduler.restore(self._reader.hosts(), origins, lengths, self._crawl.stopped_at, now)

    def _apply_plan(self, now: Moment) -> Iterator[Rows]:
        """For a new crawl, or one whose settings have changed. If a kill interrupts it, it is simply done again."""
        released = [] if self._plan.settings.obey_nofollow else self._reader.nofollow_links()
        self._records.rows.follow_all_links = bool(released)
        self._access.reopen_refused()
        self._access.reread_delays(now)
        self._graph.mark_stale(self._scheduler.origins.values())
        yield from self._judge_stale()
        yield self._take_rows()
        yield from self._in_bounded_memory(replan(self._plan, released, self._reader, self._records, self._graph))
        self._records.rows.judged = True

    def _receive(self, message: Message, now: Moment) -> Result | None:
        """Tells the scheduler and the session what the next requests depend on. Passes a result on."""
        if (reservation := self._reservations.get(message.job_id)) is None:
            return None  # The parser's result has overtaken the fetcher's message.
        if isinstance(message, Started):
            self._scheduler.start(reservation, now.monotonic)
        elif not reservation.arrived:
            self._session.receive(reservation.entry.spelling, message.reply, now)
            self._scheduler.arrive(reservation, message.reply, now)
        return message if isinstance(message, Result) else None

    def _record_each(self, results: list[Result], now: Moment) -> Iterator[None]:
        for result in results:
            self._record(result, now)
            yield

    def _record(self, result: Result, now: Moment) -> None:
        reservation, job = self._reservations.pop(result.job_id), self.jobs.pop(result.job_id)
        self._scheduler.finish(reservation)
        if reservation.pause > LONGEST_WAIT:
            self._access.give_up(reservation.origin.host, "Retry-After", reservation.pause, now)
        next_try = retry.next_try(reservation, result.reply, self._plan.settings.retries)
        self._handlers[reservation.task].record(Exchange(reservation, job, result.reply, result.found, next_try, now))
        rows = self._records.rows
        if result.reply.sha256 and job.file not in rows.kept_files:
            rows.dropped_files.append(job.file)

    def _catch_up(self) -> Iterator[Rows]:
        """Works through what the last changes entail, until every URL has its right state. Hands over the rows."""
        yield from self._judge_stale()
        while landed := self._graph.take_landed():
            # Where a seed has landed, its host joins the crawl and its sitemaps are sought.
            for seed in landed:
                origin = self._scheduler.origins[seed.origin_id]
                if not origin.host.joined and origin.host.name not in self._scope.seed_hosts:
                    self._scheduler.join(origin.host)
                    self._graph.mark_stale(origin.host.origins)
                self._sitemaps.seek(seed, origin)
            yield from self._judge_stale()
        yield self._take_rows()

    def _judge_stale(self) -> Iterator[Rows]:
        def each_open_url() -> Iterator[None]:
            for origin in stale:
                for url_id in self._reader.visits_in(origin.id, OPEN):
                    self._graph.reconsider(self._records.visit(url_id))
                    yield

        if stale := self._graph.take_stale():
            yield self._take_rows()  # The database can list only the visits that it has been given.
            yield from self._in_bounded_memory(each_open_url())

    def _in_bounded_memory(self, work: Iterator[None]) -> Iterator[Rows]:
        """Runs work that yields whenever it holds no visit, and hands over the rows there if memory is full."""
        for _ in work:
            if self._records.is_full:
                yield self._take_rows()

    def _take_rows(self) -> Rows:
        rows = self._records.take_rows()
        rows.hosts = self._scheduler.take_host_rows()
        if (counts := (self._scheduler.pages, self._records.seen)) != self._counts:
            rows.counts = self._counts = counts
        return rows

    def _dispatch(self, now: Moment) -> Iterator[list[Job]]:
        """For when all rows have been handed over, since the queues are refilled from the database."""
        scheduler, jobs = self._scheduler, []
        while not self._stopping:
            scheduler.refill(lambda *queue: map(visit_entry, self._reader.queue(*queue)))
            self.outlook = scheduler.outlook(now.monotonic)
            if self.outlook is Outlook.OUT_OF_PATIENCE or not (reservation := scheduler.take(now.monotonic)):
                break
            jobs.append(self._job(reservation, now))
        if jobs:
            yield jobs

    def _job(self, reservation: Reservation, now: Moment) -> Job:
        entry, task, job_id = reservation.entry, reservation.task, next(self._job_ids)
        headers, zones = self._session.headers(entry.spelling, now), self._scope.zones(reservation.origin.host.name)
        request = Request(entry.spelling, task, headers, zones, reservation.repeat, reservation.last_try)
        copy = self._handlers[task].copy(entry.key)
        job = self.jobs[job_id] = Job(job_id, entry.key, request, f"{PARTIAL}/{job_id}", copy, reservation.timed)
        self._reservations[job_id] = reservation
        self.requests += reservation.traits.is_online
        return job
