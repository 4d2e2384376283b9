"""A page: it is stored, and its links are admitted."""

from dataclasses import dataclass

from pipecrawl.crawler.advisor import Advisor
from pipecrawl.crawler.graph import LinkGraph
from pipecrawl.crawler.handlers import Exchange, Handler
from pipecrawl.crawler.logins import LoginWalls
from pipecrawl.crawler.outcomes import Outcomes
from pipecrawl.crawler.records import Records
from pipecrawl.crawler.session import Session
from pipecrawl.crawler.sitemaps import Sitemaps
from pipecrawl.crawler.traps import Traps
from pipecrawl.model.exchange import Copy
from pipecrawl.model.parsed import Scan
from pipecrawl.model.reasons import Reason
from pipecrawl.model.states import State
from pipecrawl.model.text import timestamp
from pipecrawl.model.visit import CHANGED, LOGIN_FORM, MOVED_SEED, NOFOLLOW, Verdict, Visit
from pipecrawl.model.wording import because
from pipecrawl.schedule.queues import Entry
from pipecrawl.schedule.scheduler import Scheduler
from pipecrawl.store.by_digest import RENDERED
from pipecrawl.web import revalidation
from pipecrawl.web.urls import normalize

_FETCHED = because(Reason.FETCHED)
_NOT_HTML = Scan(None, [], False, None)


@dataclass
class PageHandler(Handler):
    """Handles a page that is fetched, or that is taken from the cache because it is known to be unchanged."""

    records: Records
    scheduler: Scheduler
    session: Session
    graph: LinkGraph
    outcomes: Outcomes
    sitemaps: Sitemaps
    traps: Traps
    logins: LoginWalls
    advisor: Advisor

    def copy(self, entry: Entry) -> Copy | None:
        return self.session.usable(self.records.older_copy(entry.key), entry.spelling)

    def record(self, exchange: Exchange) -> None:
        if exchange.reply.fault and not exchange.reservation.traits.is_online:
            visit = self.outcomes.visit_of(exchange)
            visit.marks |= CHANGED  # Its copy is of no use, so it is requested after all.
            self.graph.settle(visit, self.graph.judge(visit))
        elif page := self.outcomes.successful(exchange):
            scan = exchange.found if isinstance(exchange.found, Scan) else None
            self._store(page, exchange, scan)
            self._follow(page, scan or _NOT_HTML)
        elif (visit := self.records.visit(exchange.job.key)).state is State.FAILED:
            self.advisor.note_failure(visit)

    def _store(self, page: Visit, exchange: Exchange, scan: Scan | None) -> None:
        job, rendering, now = exchange.job, exchange.rendering, timestamp(exchange.now.unix)
        reply = revalidation.completed(exchange.reply, job.copy)
        if reply.unchanged and job.copy:
            response_id, page.http_status = job.copy.response_id, job.copy.http_status
            if job.copy.rendered != rendering.sha256:
                response_id = self.records.add_response(
                    page, reply, scan, job.copy.variant, rendering.sha256, job.copy.fetched_at
                )
            if exchange.reservation.traits.is_online:
                self.records.confirm(response_id, reply, now)
        else:
            variant = self.session.variant(job.request.url, reply.headers)
            response_id = self.records.add_response(page, reply, scan, variant, rendering.sha256, now)
            self.records.keep_file(page, job.file, reply.sha256)
        if rendering.sha256:
            self.records.rows.moved_files[rendering.file] = RENDERED.file(rendering.sha256)
        if exchange.packed_scan:
            self.records.rows.scans[page.url_id] = exchange.packed_scan
        if rendering.refused:
            self.records.rows.refused[page.url_id] = rendering.refused
        self.records.add_page(page, response_id, reply, now)
        self.scheduler.count_page(exchange.reservation.origin.host)
        if page.spellings and (worked := normalize(page.spelling, routes=True)):  # Normalized, to store no session id.
            page.keep_only(worked.spelling)
        self.graph.settle(page, Verdict(State.CRAWLED, rendering.cause or (scan and scan.note) or _FETCHED))

    def _follow(self, page: Visit, scan: Scan) -> None:
        facts = scan.facts
        self.records.rows.versions.update(facts.versions)
        page.marks = page.marks | NOFOLLOW if scan.nofollow else page.marks & ~NOFOLLOW
        self.traps.note_page(page, facts.fingerprint)
        queued = self.graph.admit_links(page, [*scan.links, *scan.repeats], scan.nofollow)
        self.advisor.note_page(page, facts)
        if (page.url_id, 0) not in self.records.questions:  # Otherwise the answer decides what is queued.
            self.advisor.note_growth(page, queued)
        is_seed = page.is_seed or page.marks & MOVED_SEED
        if is_seed and facts.moves_to and (target := self.records.look_up([facts.moves_to]).get(facts.moves_to)):
            self.graph.mark_moved_seed(target)
        if page.marks & LOGIN_FORM:
            self.logins.fail_sources(page)
        self.graph.read_style_sheet(page)
        self.sitemaps.read_from_cache(page)
