"""The link audit: every failed URL with the pages that lead to it."""

from collections.abc import Iterator
from typing import NamedTuple

from pipecrawl.core.states import Kind, Role, State, Status
from pipecrawl.core.text import counted
from pipecrawl.reports.basics import command, select, true_status
from pipecrawl.reports.status import HELD, count_states
from pipecrawl.store import crawls
from pipecrawl.store.database import Database

_FAILURES = """
SELECT v.url_id, u.text, v.http_status, v.detail, v.dead
FROM visit v INDEXED BY visit_queue CROSS JOIN url u ON u.id = v.url_id
WHERE v.crawl_id = ? AND v.state = 'failed' AND v.role != ?
ORDER BY v.dead DESC, u.text
"""

# Of a page's several links to the URL or to its redirects, the first that has a text speaks for all.
_REFERRERS = """
WITH RECURSIVE way(url_id) AS (
    SELECT ?
    UNION
    SELECT v.url_id FROM way CROSS JOIN visit v INDEXED BY visit_by_redirect
    ON v.crawl_id = ? AND v.redirect_id = way.url_id
)
SELECT s.text, l.text, l.kind
FROM way CROSS JOIN link l INDEXED BY link_by_target ON l.crawl_id = ? AND l.target_id = way.url_id
CROSS JOIN url s ON s.id = l.source_id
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


def broken_links(db: Database, crawl_id: int) -> Iterator[BrokenLink]:
    """The dead first, then by URL and by referring page."""
    for url_id, url, http_status, detail, dead in select(db, _FAILURES, crawl_id, Role.SITEMAP):
        failure = BrokenLink(url, http_status, detail, "dead" if dead else "unverified", None, None)
        previous = None
        for source, text, kind in select(db, _REFERRERS, url_id, crawl_id, crawl_id):
            if source != previous:
                yield failure._replace(source=source, text="(in a sitemap)" if kind == Kind.SITEMAP else text)
            previous = source
        if previous is None:
            yield failure


def shortfall(db: Database, crawl_id: int) -> str | None:
    """Why the crawl cannot vouch for the links that it does not list, with the next step."""
    crawl, states = crawls.find(db, crawl_id), count_states(db, crawl_id)
    status = true_status(db, crawl)
    resume = command(db, crawl_id, "resume")
    if status == Status.RUNNING:
        return f"Crawl {crawl_id} is still running. Ask again when it has ended."
    if status == Status.INTERRUPTED:
        return f"Crawl {crawl_id} is unfinished. Continue it with: {resume}"
    if held := sum(states.get(state, 0) for state in HELD):
        return (
            f"A page limit cut crawl {crawl_id} short, with {counted(held, 'URL')} left. "
            f"Continue it with: {resume} --max-pages none --max-per-host none"
            + (" (and --limits FILE, to raise a limit set there)" if State.HOST_LIMIT in states else "")
        )
    if not crawl.pages:
        return f"Crawl {crawl_id} has no page at all. To see why, type: pipecrawl status"
    return None
