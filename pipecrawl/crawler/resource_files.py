"""Keeps the answers that are no pages: those for a browser, and assets. The two share their rows and their files."""

from dataclasses import dataclass

from pipecrawl.crawler.records import Records, stored_headers
from pipecrawl.crawler.session import Session
from pipecrawl.model.exchange import Copy, Headers, Reply, header
from pipecrawl.model.jobs import Job
from pipecrawl.model.moment import Moment
from pipecrawl.model.rows import ResourceRow
from pipecrawl.model.text import timestamp
from pipecrawl.store.by_digest import RESOURCES
from pipecrawl.store.reader import CrawlReader


@dataclass
class ResourceFiles:
    reader: CrawlReader
    records: Records
    session: Session

    def copy(self, url: str, asked_as: str = "", is_third_party: bool = False) -> Copy | None:
        """The latest stored body, if the request may be made conditional on it."""
        old = self.reader.resource_copy(url, asked_as)
        if not (old and old.http_status and old.sha256) or (old.is_private and is_third_party):
            return None
        copy = Copy(0, old.http_status, RESOURCES.file(old.sha256), old.sha256, old.headers, old.bytes)
        return self.session.usable(copy._replace(variant=old.variant, fetched_at=old.fetched_at or ""), url)

    def keep(self, job: Job, reply: Reply, own_headers: Headers, now: Moment, asked_as: str = "") -> None:
        """`own_headers` are those of the request that did not come from the session."""
        is_private = job.request.headers != own_headers
        fetched_at = job.copy.fetched_at if reply.unchanged and job.copy else timestamp(now.unix)
        self.add_row(job.request.url, asked_as, reply, header(own_headers, "origin"), is_private, fetched_at)
        if reply.ok and not reply.unchanged:
            self.records.rows.moved_files[job.file] = RESOURCES.file(reply.sha256)

    def add_row(
        self, url: str, asked_as: str, reply: Reply, origin: str | None, is_private: bool, fetched_at: str | None
    ) -> ResourceRow:
        answer = reply.status, stored_headers(reply), reply.sha256 if reply.ok else None, reply.size
        variant, (reason, detail) = self.session.variant(url, reply.headers), reply.error or (None, None)
        row = ResourceRow(url, asked_as, origin, is_private, *answer, variant, reason, detail, fetched_at)
        self.records.rows.resources.append(row)
        return row
