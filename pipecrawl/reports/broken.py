"""The broken links: every failed URL with the pages that lead to it, whole or a screenful at a time."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from operator import itemgetter
from typing import NamedTuple

from pipecrawl.analysis.addresses import Addresses
from pipecrawl.model.states import Kind, State, Status
from pipecrawl.model.text import counted, printable
from pipecrawl.reports.commands import command
from pipecrawl.reports.status import HELD, count_states
from pipecrawl.store import crawls, links, visits
from pipecrawl.store.database import Database
from pipecrawl.store.links import Referral

_REFERRERS_SHOWN = 3
_REFERRERS_PRINTED = 5
_LINKS_READ = 500
"""The most links read for one URL on a screen. Every page may link to a dead URL, and reading all takes seconds."""


class BrokenLink(NamedTuple):
    url: str
    http_status: int | None
    detail: str | None
    verdict: str
    """dead or unverified."""
    source: str | None
    """None for a seed that no page links to."""
    text: str | None
    linked: str | None
    """The address in the page's link, made absolute. It differs from `url` if it redirects, or is spelled otherwise."""


class Failure(NamedTuple):
    url: str
    detail: str | None
    verdict: str
    referrers: list[tuple[str, str]]
    """A few of the pages that lead to it, each with its link's text."""
    more: int
    """How many other pages lead to it. Unless `exact` is true, there may be more."""
    exact: bool


class Failures(NamedTuple):
    shown: list[Failure]
    total: int
    urls_left: bool
    """Whether the crawl has URLs that it has not tried, because it is unfinished or met a page limit."""
    checked_outside: bool


def broken_links(db: Database, crawl_id: int) -> Iterator[BrokenLink]:
    """Dead URLs come before unverified ones. Each group is sorted by URL, then by referring page."""
    addresses = Addresses(db, crawl_id)
    for url_id, url, http_status, detail, dead in visits.failed(db, crawl_id):
        failure, found = (url, http_status, detail, _verdict(dead)), links.leading_to(db, crawl_id, url_id)
        for link in _referrers(found):
            linked = link.target if link.kind == Kind.SITEMAP else addresses.of(link.source, link.target)
            yield BrokenLink(*failure, link.source, link.text, linked)
        if not found:
            yield BrokenLink(*failure, None, None, None)


def grouped(found: Iterable[BrokenLink]) -> Iterator[str]:
    """The rows for a terminal, where they would be twice too wide: each URL once, with a few of its pages."""
    for (url, _, detail, verdict), its_links in groupby(found, itemgetter(slice(4))):
        yield from map(printable, (url, f"    {verdict}: {detail}"))
        for link in islice(its_links, _REFERRERS_PRINTED):
            if link.source:
                yield printable(f"    on {link.source}" + (f' as "{link.text}"' if link.text else ""))
            if link.linked not in (None, url):
                yield printable(f"       which links to {link.linked}")
        if more := sum(1 for _ in its_links):
            yield f"    and on {counted(more, 'more page')}; --format csv lists them all"
        yield ""


def failures(db: Database, crawl_id: int, offset: int, count: int) -> Failures:
    """Some of the URLs of `broken_links`, in its order."""
    shown = []
    for url_id, url, _, detail, dead in visits.failed(db, crawl_id, offset, count):
        found = links.leading_to(db, crawl_id, url_id, _LINKS_READ)
        pages = list(_referrers(found))
        few = [(link.source, link.text) for link in pages[:_REFERRERS_SHOWN]]
        shown.append(Failure(url, detail, _verdict(dead), few, len(pages) - len(few), len(found) < _LINKS_READ))
    total, urls_left = visits.count_failed(db, crawl_id), visits.any_queued(db, crawl_id)
    return Failures(shown, total, urls_left, checked_outside(db, crawl_id))


def checked_outside(db: Database, crawl_id: int) -> bool:
    return bool(crawls.settings_of(crawls.find(db, crawl_id)).get("check_links"))


def shortfall(db: Database, crawl_id: int) -> str | None:
    """Why the list may lack some broken links, and what to do about it. None if it is complete."""
    crawl, states = crawls.find(db, crawl_id), count_states(db, crawl_id)
    status = crawls.current_status(db, crawl)
    resume = command(db, crawl_id, "resume")
    if status == Status.RUNNING:
        return f"Crawl {crawl_id} is still running. Ask again when it has ended."
    if status == Status.INTERRUPTED:
        return f"Crawl {crawl_id} is unfinished. To go on: {resume}"
    if held := sum(states.get(state, 0) for state in HELD):
        return (
            f"A page limit cut crawl {crawl_id} short, with {counted(held, 'URL')} left. "
            f"To go on: {resume} --max-pages none --max-per-host none"
            + (" (and --limits FILE, to raise a limit set there)" if State.HOST_LIMIT in states else "")
        )
    if not crawl.pages:
        return f"Crawl {crawl_id} has no page at all. To see why, type: pipecrawl status"
    return None


def _verdict(dead: bool) -> str:
    return "dead" if dead else "unverified"


def _referrers(found: Iterable[Referral]) -> Iterator[Referral]:
    """Gives each referring page once. If it has several links, the first one that has a text is used."""
    for _, its_links in groupby(found, itemgetter(0)):
        link = next(its_links)
        yield link._replace(text="(in a sitemap)") if link.kind == Kind.SITEMAP else link
