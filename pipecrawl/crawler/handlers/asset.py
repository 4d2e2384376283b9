"""An asset: its body is stored outside the cache, and what a style sheet names is admitted."""

from dataclasses import dataclass

from pipecrawl.crawler.graph import LinkGraph
from pipecrawl.crawler.handlers import Exchange, Handler
from pipecrawl.crawler.outcomes import Outcomes
from pipecrawl.crawler.resource_files import ResourceFiles
from pipecrawl.model.exchange import Copy, Headers, Reply, header
from pipecrawl.model.parsed import Scan
from pipecrawl.model.reasons import Reason
from pipecrawl.model.states import State
from pipecrawl.model.visit import STORED, STYLE_SHEET, Verdict
from pipecrawl.model.wording import because_of_type
from pipecrawl.options.settings import Settings
from pipecrawl.schedule.queues import Entry
from pipecrawl.web import media, revalidation

# Some servers answer a request that prefers HTML with a page about the image.
_ANY_TYPE = (("Accept", "*/*"),)


@dataclass
class AssetHandler(Handler):
    settings: Settings
    graph: LinkGraph
    outcomes: Outcomes
    files: ResourceFiles

    def headers(self, entry: Entry) -> Headers:
        return _ANY_TYPE

    def copy(self, entry: Entry) -> Copy | None:
        return self.files.copy(entry.spelling)

    def record(self, exchange: Exchange) -> None:
        job, reply = exchange.job, revalidation.completed(exchange.reply, exchange.job.copy)
        if reply.cause.reason is Reason.BODY_TOO_LARGE and not self.settings.assets:
            exchange = exchange._replace(reply=Reply(reply.status))  # Its link check has succeeded all the same.
        if (visit := self.outcomes.successful(exchange)) is None:
            return
        visit.http_status, visit.marks = reply.status, visit.marks | STORED
        if reply.ok and not exchange.reservation.shared:
            self.files.keep(job, reply, _ANY_TYPE, exchange.now)
        self.graph.reconsider(visit)  # A link to it may make it a page as well.
        content_type = header(reply.headers, "content-type")
        if self.settings.html_only and visit.state is State.QUEUED and not media.may_be_html(content_type):
            visit.http_status = reply.status
            self.graph.settle(visit, Verdict(State.EXCLUDED, because_of_type(content_type)))
        if isinstance(exchange.found, Scan) and visit.marks & STYLE_SHEET:
            self.graph.admit_links(visit, exchange.found.links)
