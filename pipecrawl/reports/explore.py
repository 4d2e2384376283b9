"""Looking through a crawl a screenful at a time. Each query uses an index or stops early."""

import time
from itertools import accumulate
from typing import NamedTuple

from pipecrawl.analysis.pages import page
from pipecrawl.model.text import unix_time
from pipecrawl.store import links as stored_links
from pipecrawl.store import pages, redirects
from pipecrawl.store.database import Database
from pipecrawl.store.search import Filter, UrlSearch
from pipecrawl.store.urls import id_of
from pipecrawl.store.visits import UrlRow, rows_of

__all__ = [
    "PAGE_SIZE",
    "Filter",
    "Matches",
    "Neighbours",
    "UrlRow",
    "growth",
    "links",
    "page",
    "redirects_to",
    "search",
]

PAGE_SIZE = 100
_IDS_A_QUERY = 50_000
_SAMPLES = 120


class Matches(NamedTuple):
    rows: list[UrlRow]
    after: int | None
    """The id after which the search can go on. None if it has reached the end."""


class Neighbour(NamedTuple):
    row: UrlRow
    text: str
    kind: str


class Neighbours(NamedTuple):
    links: list[Neighbour]
    total: int


def search(db: Database, crawl_id: int, wanted: Filter, after: int, deadline: float) -> Matches:
    """Finds URLs in the order in which the folder first saw them.

    No index can find a piece of text, so the search stops at the deadline with what it has found.
    """
    matching = UrlSearch(db, crawl_id, wanted)
    ids: list[int] = []
    while after < matching.last_id and len(ids) <= PAGE_SIZE:
        ids += matching.ids(after, after + _IDS_A_QUERY, PAGE_SIZE + 1 - len(ids))
        after += _IDS_A_QUERY
        if time.monotonic() > deadline:
            break
    rows = rows_of(db, crawl_id, ids[:PAGE_SIZE])
    more = ids[PAGE_SIZE - 1] if len(ids) > PAGE_SIZE else after if after < matching.last_id else None
    return Matches([rows[url_id] for url_id in ids[:PAGE_SIZE]], more)


def links(db: Database, crawl_id: int, url: str, direction: str, offset: int) -> Neighbours:
    """`direction` is `in` or `out`."""
    if (url_id := id_of(db, url)) is None:
        return Neighbours([], 0)
    found, total = stored_links.of_url(db, crawl_id, url_id, direction == "in", offset, PAGE_SIZE)
    rows = rows_of(db, crawl_id, {link.url_id for link in found})
    return Neighbours([Neighbour(rows[link.url_id], link.text, link.kind) for link in found], total)


def redirects_to(db: Database, crawl_id: int, url: str) -> list[UrlRow]:
    """One screenful of the URLs that redirect straight to this one."""
    if (url_id := id_of(db, url)) is None:
        return []
    ids = redirects.sources_of(db, crawl_id, url_id, PAGE_SIZE)
    rows = rows_of(db, crawl_id, ids)
    return [rows[each] for each in ids]


def growth(db: Database, crawl_id: int) -> list[tuple[float, int]]:
    """Points for a chart: Unix times, each with the number of pages that were stored by then."""
    ids = pages.page_ids(db, crawl_id)
    counts = range(len(ids), 0, -(len(ids) // _SAMPLES + 1))[::-1]
    stamps = pages.fetch_times(db, [ids[count - 1] for count in counts])
    # Pages are not stored in quite the order in which they arrive.
    return list(zip(accumulate(map(unix_time, stamps), max), counts, strict=True))
