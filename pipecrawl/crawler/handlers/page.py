"""A page: it is stored, and its links are admitted."""

from dataclasses import dataclass

from pipecrawl.crawler.graph import LinkGraph
from pipecrawl.crawler.handlers import Exchange, Handler
from pipecrawl.crawler.outcomes import Outcomes
from pipecrawl.crawler.records import Records
from pipecrawl.crawler.sitemaps import Sitemaps
from pipecrawl.model.exchange import Copy
from pipecrawl.model.parsed import Scan
from pipecrawl.model.reasons import Reason
from pipecrawl.model.states import State
from pipecrawl.model.text import timestamp
from pipecrawl.model.visit import Verdict
from pipecrawl.model.wording import because
from pipecrawl.options.settings import Settings
from pipecrawl.schedule.scheduler import Scheduler
from pipecrawl.web.urls import normalize

_FETCHED = because(Reason.FETCHED)
_NOT_HTML = Scan(None, [], False, None)


@dataclass
class PageHandler(Handler):
    settings: Settings
    records: Records
    scheduler: Scheduler
    graph: LinkGraph
    outcomes: Outcomes
    sitemaps: Sitemaps

    def copy(self, key: int) -> Copy | None:
        copy = None if self.settings.refetch else self.records.older_copy(key)
        return copy if copy and copy.size <= self.settings.max_size else None

    def record(self, exchange: Exchange) -> None:
        if (visit := self.outcomes.successful(exchange)) is None:
            return
        job, reply, now = exchange.job, exchange.reply, timestamp(exchange.now.unix)
        scan = exchange.found if isinstance(exchange.found, Scan) else _NOT_HTML
        if reply.unchanged and job.copy:
            response_id, visit.http_status = job.copy.response_id, job.copy.http_status
        else:
            response_id = self.records.add_response(visit, reply, scan.title, job.file, now)
        self.records.add_page(visit, response_id, reply.unchanged, now)
        self.scheduler.count_page(exchange.reservation.origin.host)
        if visit.spellings and (worked := normalize(visit.spelling)):  # Normalized, to store no session id.
            visit.keep_only(worked.spelling)
        self.graph.settle(visit, Verdict(State.CRAWLED, scan.note or _FETCHED))
        self.graph.admit_links(visit, scan.links, scan.nofollow)
        self.sitemaps.read_from_cache(visit)
