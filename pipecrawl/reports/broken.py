"""The link audit: every failed URL with the pages that lead to it, whole or a screenful at a time."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from pipecrawl.model.states import Kind, Role, State, Status
from pipecrawl.model.text import counted
from pipecrawl.reports.commands import command
from pipecrawl.reports.status import HELD, count_states
from pipecrawl.store import crawls
from pipecrawl.store.database import Database
from pipecrawl.store.lookups import select, settings_of, true_status

_ALL = -1
"""As a LIMIT."""
_REFERRERS_SHOWN = 3
_LINKS_READ = 500
"""For one URL on a screen. A dead link in a footer has as many as the crawl has pages, which would take seconds."""

# Going origin by origin lets the queue's index find a state.
_IN_STATE = f"""
origin o CROSS JOIN visit v INDEXED BY visit_queue
ON v.crawl_id = ? AND v.origin_id = o.id AND v.state = ? AND v.role != {Role.SITEMAP}
"""
_FAILURES = f"""
SELECT v.url_id, u.text, v.http_status, v.detail, CASE WHEN v.dead THEN 'dead' ELSE 'unverified' END
FROM {_IN_STATE} CROSS JOIN url u ON u.id = v.url_id ORDER BY v.dead DESC, u.text LIMIT ?, ?
"""
_LINKS_TO = """
WITH RECURSIVE way(url_id) AS (
    SELECT ?
    UNION
    SELECT v.url_id FROM way CROSS JOIN visit v INDEXED BY visit_by_redirect
    ON v.crawl_id = ? AND v.redirect_id = way.url_id
)
SELECT s.text, l.text, l.kind FROM (
    SELECT source_id, text, kind, position FROM way CROSS JOIN link INDEXED BY link_by_target
    ON crawl_id = ? AND target_id = way.url_id LIMIT ?
) l CROSS JOIN url s ON s.id = l.source_id
ORDER BY s.text, l.text = '', l.position
"""


class BrokenLink(NamedTuple):
    url: str
    http_status: int | None
    detail: str | None
    verdict: str
    """dead or unverified."""
    source: str | None
    """None for a seed that no page links to."""
    text: str | None


class Failure(NamedTuple):
    url: str
    detail: str | None
    verdict: str
    referrers: list[tuple[str, str]]
    """A few of the pages that lead to it, each with its link's text."""
    more: int
    """How many other pages do: exactly, or at least."""
    exact: bool


class Failures(NamedTuple):
    shown: list[Failure]
    total: int
    urls_left: bool
    """Whether the crawl has URLs that it has not tried, because it is unfinished or met a page limit."""
    checked_outside: bool


def broken_links(db: Database, crawl_id: int) -> Iterator[BrokenLink]:
    """The dead first, then by URL and by referring page."""
    for url_id, url, http_status, detail, verdict in select(db, _FAILURES, crawl_id, State.FAILED, 0, _ALL):
        source = None
        for source, text in _referrers(_links_to(db, crawl_id, url_id, _ALL)):
            yield BrokenLink(url, http_status, detail, verdict, source, text)
        if source is None:
            yield BrokenLink(url, http_status, detail, verdict, None, None)


def failures(db: Database, crawl_id: int, offset: int, count: int) -> Failures:
    """Some of the URLs of `broken_links`, in its order."""
    shown = []
    for url_id, url, _, detail, verdict in select(db, _FAILURES, crawl_id, State.FAILED, offset, count):
        links = list(_links_to(db, crawl_id, url_id, _LINKS_READ))
        pages = list(_referrers(links))
        few = pages[:_REFERRERS_SHOWN]
        shown.append(Failure(url, detail, verdict, few, len(pages) - len(few), len(links) < _LINKS_READ))
    return Failures(
        shown,
        db.run(f"SELECT count(*) FROM {_IN_STATE}", (crawl_id, State.FAILED)).scalar_one(),
        bool(db.run(f"SELECT EXISTS (SELECT 1 FROM {_IN_STATE})", (crawl_id, State.QUEUED)).scalar()),
        checked_outside(db, crawl_id),
    )


def checked_outside(db: Database, crawl_id: int) -> bool:
    return bool(settings_of(crawls.find(db, crawl_id)).get("check_links"))


def shortfall(db: Database, crawl_id: int) -> str | None:
    """Why the crawl cannot vouch for the links that it does not list, with the next step."""
    crawl, states = crawls.find(db, crawl_id), count_states(db, crawl_id)
    status = true_status(db, crawl)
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


def _links_to(db: Database, crawl_id: int, url_id: int, most: int) -> Iterator[tuple[str, str, str]]:
    return select(db, _LINKS_TO, url_id, crawl_id, crawl_id, most)


def _referrers(links: Iterable[tuple[str, str, str]]) -> Iterator[tuple[str, str]]:
    """Of a page's several links to a URL or to its redirects, the first that has a text speaks for all."""
    for source, its_links in groupby(links, itemgetter(0)):
        _, text, kind = next(its_links)
        yield source, "(in a sitemap)" if kind == Kind.SITEMAP else text
