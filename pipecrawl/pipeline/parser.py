"""A parser process: turns a fetched or cached file into links, sitemap entries or robots.txt records."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pipecrawl.extract import css, packing, scan
from pipecrawl.extract.directives import header_says
from pipecrawl.model.exchange import Fault, Headers, Reply, header, header_values
from pipecrawl.model.jobs import Job, Result
from pipecrawl.model.parsed import Parsed, RobotsFile, Scan, SitemapEntries
from pipecrawl.model.reasons import Reason
from pipecrawl.model.tasks import TRAITS, Format
from pipecrawl.model.wording import because, because_of_type
from pipecrawl.options.settings import Settings
from pipecrawl.pipeline.channel import Sender
from pipecrawl.pipeline.child import Child
from pipecrawl.store import cache
from pipecrawl.web import media, revalidation, robots, sitemaps
from pipecrawl.web.dates import latest_time
from pipecrawl.web.urls import normalize


def run(child: Child, settings: Settings) -> None:
    to_storage = Sender(child.queues.inbox, child.spawn)
    while True:
        for job, reply in child.queues.fetched.get():
            child.slots[0] = job.key  # One page of the batch at a time, so that a death is blamed on that page alone.
            result = parse(job, reply, settings, child.folder)
            child.slots[0] = 0
            to_storage.send(result)


def parse(job: Job, reply: Reply, settings: Settings, folder: Path) -> Result:
    """An unchanged body is read from the folder's cache, under its stored headers as a 304 has updated them.

    An unchanged page is not read at all if its stored scan was made with the same settings and headers.
    """
    traits, url = TRAITS[job.request.task], job.request.url
    assert traits.format
    read, most_bytes = _READERS[traits.format]
    whole, copy = revalidation.completed(reply, job.copy), job.copy if reply.unchanged else None
    headers, key = whole.headers, b""
    if traits.is_page and (copy or settings.trust_lastmod or revalidation.conditions(headers)):
        robots_tags = header_values(headers, "x-robots-tag")
        key = packing.key_of(whole.sha256, url, _scan_options(headers, settings), robots_tags)
    trusted = traits.is_page and not traits.is_online  # Otherwise the fetcher has checked the file.
    try:
        if trusted and not (copy and cache.is_intact(folder / copy.file, copy.sha256)):
            raise FileNotFoundError
        if key and copy and (stored := packing.unpack(copy.packed_scan, key)):
            return Result(job.id, reply, stored)
        body = _start_of(folder / (copy.file if copy else job.file), most_bytes)
    except FileNotFoundError:
        return Result(job.id, Reply(None, reply.headers, Fault.BROKEN, because(Reason.COPY_VANISHED)))
    try:
        found = read(body, url, headers, settings)
    except Exception as error:  # One bad page never stops a crawl.
        return Result(job.id, reply._replace(fault=Fault.FINAL, error=because(Reason.PARSER_ERROR, error=error)))
    if found is None and traits.is_page and settings.html_only:
        return Result(
            job.id, Reply(200, reply.headers, Fault.UNWANTED, because_of_type(header(headers, "content-type")))
        )
    if not (traits.is_page and isinstance(found, Scan)):
        return Result(job.id, reply, found)
    if vendor := found.facts.challenge:
        return Result(job.id, reply._replace(fault=Fault.WALL, error=because(Reason.BOT_CHALLENGE, vendor=vendor)))
    return Result(job.id, reply, found, packed_scan=packing.pack(found, key) if key else None)


def _start_of(path: Path, most_bytes: int) -> bytes:
    """One byte more than the most, so that a reader can tell that the file goes on."""
    with path.open("rb") as file:
        size = file.seek(0, 2)  # Asking for more than there is would allocate it all.
        file.seek(0)
        return file.read(min(size, most_bytes + 1))


def read_page(body: bytes, url: str, headers: Headers, settings: Settings) -> Scan | None:
    if not media.is_html(header(headers, "content-type"), body):
        return None
    found = scan.scan(body, url, **_scan_options(headers, settings))
    if any(header_says("nofollow", value, settings.user_agent) for value in header_values(headers, "x-robots-tag")):
        return found._replace(nofollow=True)
    return found


def _scan_options(headers: Headers, settings: Settings) -> dict[str, Any]:
    return {
        "content_type": header(headers, "content-type"),
        "soup": settings.parser == "soup",
        "assets": settings.finds_assets,
        "strip": settings.strip_param,
        "robot": settings.user_agent,
        "render": settings.render,
        "wait_for": settings.wait_for,
        "refresh": next(iter(header_values(headers, "refresh")), None),
        "link_header": header(headers, "link"),
        "with_repeats": settings.follows,
    }


def _read_style(body: bytes, url: str, headers: Headers, settings: Settings) -> Scan | None:
    content_type = header(headers, "content-type")
    if not media.is_css(content_type, url):
        return None
    return scan.scan_style(body, url, content_type, settings.strip_param)


def _read_sitemap(body: bytes, url: str, _headers: Headers, settings: Settings) -> SitemapEntries:
    def targets(references: list[str]) -> dict[int, tuple[str, str]]:
        normalized = enumerate(
            normalize(reference, url, settings.strip_param, settings.renders) for reference in references
        )
        return {position: (target.url, target.spelling) for position, target in normalized if target}

    sitemap = sitemaps.parse(body)
    pages, others = targets(sitemap.urls), targets(sitemap.sitemaps)
    lastmods = [latest_time(sitemap.lastmods.get(position, "")) for position in pages] if settings.trust_lastmod else ()
    return SitemapEntries([*pages.values()], [*others.values()], sitemap.problem, sitemap.is_unreadable, lastmods)


def _read_robots(body: bytes, _url: str, _headers: Headers, _settings: Settings) -> RobotsFile:
    text = robots.text_of(body)
    return RobotsFile(text, robots.read_records(text))


_READERS: dict[Format, tuple[Callable[[bytes, str, Headers, Settings], Parsed | None], int]] = {
    Format.PAGE: (read_page, scan.MAX_BYTES),
    Format.STYLE: (_read_style, css.MAX_BYTES),
    Format.SITEMAP: (_read_sitemap, sitemaps.MAX_BYTES),
    Format.ROBOTS: (_read_robots, robots.MAX_BYTES),
}
