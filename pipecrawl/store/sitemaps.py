"""Reading what became of a crawl's sitemaps."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from sqlalchemy import select

from pipecrawl.model.states import Role, State
from pipecrawl.model.visit import GUESSED
from pipecrawl.store import links
from pipecrawl.store.database import Database
from pipecrawl.store.schema import url, visit
from pipecrawl.store.sql import stream
from pipecrawl.store.urls import text_column, texts_of


class SitemapVisit(NamedTuple):
    url: str
    state: str
    reason: str
    detail: str | None
    http_status: int | None
    seed: str | None
    """The seed that its entries are listed under. None if it has none, or turned out not to be a sitemap."""
    wanted: bool
    """Whether the crawl meant to read it as a sitemap. If not, it merely has the role of one."""
    pending: bool
    """Whether it still has work to be done."""
    moved: bool
    """Whether it redirects to another sitemap, which has a row of its own."""
    guessed: bool
    """Whether it was merely tried, with nothing that names it as a sitemap."""


def of_crawl(db: Database, crawl_id: int) -> list[SitemapVisit]:
    """In the order in which the crawl found them."""
    seed, target = url.alias("seed"), visit.alias("target")
    wanted = visit.c.sitemap_of.is_not(None)
    query = (
        select(
            url.c.text,
            visit.c.state,
            visit.c.reason,
            visit.c.detail,
            visit.c.http_status,
            seed.c.text,
            wanted,
            visit.c.task.is_not(None),
            (visit.c.state == State.REDIRECTED) & target.c.sitemap_of.is_not(None),
            visit.c.marks.bitwise_and(GUESSED) != 0,
        )
        .join_from(visit, url, url.c.id == visit.c.url_id)
        .outerjoin(seed, seed.c.id == visit.c.sitemap_of)
        .outerjoin(target, (target.c.crawl_id == visit.c.crawl_id) & (target.c.url_id == visit.c.redirect_id))
        .where(visit.c.crawl_id == crawl_id, wanted | (visit.c.role == Role.SITEMAP))
        .order_by(visit.c.found)
    )
    return list(map(SitemapVisit._make, stream(db, query)))


def entries(db: Database, crawl_id: int) -> Iterator[tuple[str, str]]:
    """Each URL that a sitemap lists, with that sitemap."""
    query = select(visit.c.found, text_column(visit.c.url_id))
    sitemaps = dict(stream(db, query.where(visit.c.crawl_id == crawl_id, visit.c.sitemap_of.is_not(None))))
    listed = links.sitemap_entries(db, crawl_id) if sitemaps else iter(())
    while batch := list(islice(listed, 1000)):
        texts = texts_of(db, (url_id for _, url_id, _ in batch))
        yield from ((texts[url_id], sitemaps[found]) for _, url_id, found in batch)
