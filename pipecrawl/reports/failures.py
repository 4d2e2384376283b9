"""The URLs of reports.broken, a screenful at a time, each with only its first few referrers.

One dead link in a footer has as many referrers as the crawl has pages, and listing them all takes seconds.
"""

from itertools import islice
from typing import NamedTuple

from pipecrawl.core.states import Kind, Role, State
from pipecrawl.reports.basics import select, settings_of, texts_of
from pipecrawl.reports.explore import PAGE_SIZE
from pipecrawl.store import crawls
from pipecrawl.store.database import Database

_REFERRERS_SHOWN = 3
_LINKS_READ = 500

# Going origin by origin lets the queue's index find a state.
_IN_STATE = """
origin o CROSS JOIN visit v INDEXED BY visit_queue
ON v.crawl_id = ? AND v.origin_id = o.id AND v.state = ? AND v.role != ?
"""
_LINKS_TO = """
WITH RECURSIVE behind(url_id) AS (
    VALUES (?1) UNION SELECT v.url_id FROM behind b CROSS JOIN visit v INDEXED BY visit_by_redirect
    ON v.crawl_id = ?2 AND v.redirect_id = b.url_id
)
SELECT l.source_id, l.text, l.kind FROM behind b CROSS JOIN link l INDEXED BY link_by_target
ON l.crawl_id = ?2 AND l.target_id = b.url_id LIMIT ?3
"""


class Failure(NamedTuple):
    url: str
    detail: str | None
    dead: bool
    referrers: list[tuple[str, str]]
    """Pages that lead to it, each with its link's text."""
    more: int
    """How many other pages do: exactly, or at least."""
    exact: bool


class Failures(NamedTuple):
    shown: list[Failure]
    total: int
    urls_left: bool
    """Whether the crawl has URLs that it has not tried, because it is unfinished or met a page limit."""
    checked_outside: bool


def failures(db: Database, crawl_id: int, offset: int) -> Failures:
    """The dead first, then by URL."""
    failed, queued = ((crawl_id, state, Role.SITEMAP) for state in (State.FAILED, State.QUEUED))
    query = (
        f"SELECT v.url_id, u.text, v.detail, v.dead FROM {_IN_STATE} CROSS JOIN url u ON u.id = v.url_id"
        " ORDER BY v.dead DESC, u.text LIMIT ?, ?"
    )
    return Failures(
        [_failure(db, crawl_id, *row) for row in list(select(db, query, *failed, offset, PAGE_SIZE))],
        db.run(f"SELECT count(*) FROM {_IN_STATE}", failed).scalar_one(),
        bool(db.run(f"SELECT EXISTS (SELECT 1 FROM {_IN_STATE})", queued).scalar()),
        bool(settings_of(crawls.find(db, crawl_id)).get("check_links")),
    )


def _failure(db: Database, crawl_id: int, url_id: int, url: str, detail: str | None, dead: int) -> Failure:
    links = list(select(db, _LINKS_TO, url_id, crawl_id, _LINKS_READ))
    texts: dict[int, str] = {}
    for source, text, kind in links:
        texts[source] = texts.get(source) or ("(in a sitemap)" if kind == Kind.SITEMAP else text)
    shown = texts_of(db, islice(texts, _REFERRERS_SHOWN))
    referrers = sorted((page, texts[source]) for source, page in shown.items())
    return Failure(url, detail, bool(dead), referrers, len(texts) - len(shown), len(links) < _LINKS_READ)
