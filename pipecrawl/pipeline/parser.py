"""A parser process: turns a fetched file into links."""

import json
from pathlib import Path

from pipecrawl.extract import scan
from pipecrawl.extract.links import header_nofollow
from pipecrawl.model.exchange import NOT_HTML, Fault, Reply, header, header_values
from pipecrawl.model.jobs import Job, Result
from pipecrawl.model.parsed import Scan
from pipecrawl.model.states import Task
from pipecrawl.options.settings import Settings
from pipecrawl.pipeline.child import Child
from pipecrawl.web import media, sitemaps


def run(child: Child, settings: Settings) -> None:
    while True:
        job, reply = child.queues.fetched.get()
        child.slots[0] = job.key
        result = parse(job, reply, settings, child.folder)
        child.slots[0] = 0
        child.queues.inbox.put(result)


def parse(job: Job, reply: Reply, settings: Settings, folder: Path) -> Result:
    """An unchanged page is read from the folder's cache, under the headers that it first came with."""
    copy = job.copy if reply.unchanged else None
    sitemap = job.request.task is Task.SITEMAP
    try:
        with (folder / copy.file if copy else Path(job.file)).open("rb") as file:
            size = file.seek(0, 2)
            file.seek(0)
            body = file.read(size if sitemap else min(size, scan.MAX_BYTES + 1))
    except FileNotFoundError:
        if not copy:
            raise
        return Result(job.id, Reply(fault=Fault.BROKEN, detail="the cached copy vanished while it was revalidated"))
    headers = json.loads(copy.headers) if copy else reply.headers
    content_type = header(headers, "content-type")
    if copy and not media.is_html(content_type, body):
        dropped = Reply(200, fault=Fault.UNWANTED, detail=f"{NOT_HTML} (--html-only)")
        return Result(job.id, dropped if settings.html_only else reply)
    try:
        if sitemap:
            return Result(job.id, reply, sitemaps.parse(body))
        found = _scan(body, job.request.url, content_type, settings)
    except Exception as error:  # One bad page never stops a crawl.
        return Result(job.id, reply._replace(fault=Fault.FINAL, detail=f"the parser failed on it: {error!r:.200}"))
    if any(header_nofollow(value, settings.user_agent) for value in header_values(headers, "x-robots-tag")):
        found = found._replace(nofollow=True)
    return Result(job.id, reply, found)


def _scan(body: bytes, url: str, content_type: str | None, settings: Settings) -> Scan:
    soup, assets = settings.parser == "soup", settings.check_links
    return scan.scan(
        body, url, content_type, soup=soup, assets=assets, strip=settings.strip_param, robot=settings.user_agent
    )
