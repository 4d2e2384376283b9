"""A crawl's pages and links, as records."""

from collections.abc import Iterator
from dataclasses import dataclass

from pipecrawl.analysis.page import Page
from pipecrawl.store import links as stored_links
from pipecrawl.store import pages as stored_pages
from pipecrawl.store.database import Database


@dataclass(frozen=True, slots=True)
class Link:
    source: str
    target: str
    text: str
    rel: str
    kind: str
    """link, frame, refresh, asset or sitemap."""


def pages(db: Database, crawl_id: int) -> Iterator[Page]:
    """By URL, so that two exports of an unchanged site come in the same order."""
    return (page_of(db, stored) for stored in stored_pages.of_crawl(db, crawl_id))


def page(db: Database, crawl_id: int, url: str) -> Page | None:
    stored = stored_pages.find(db, crawl_id, url)
    return page_of(db, stored) if stored else None


def version(db: Database, url_id: int, sha256: str) -> Page | None:
    """The URL's page with this digest, from whichever crawl. None if `forget` has deleted it."""
    stored = stored_pages.version(db, url_id, sha256)
    return page_of(db, stored) if stored else None


def links(db: Database, crawl_id: int) -> Iterator[Link]:
    """Page by page, and in page order."""
    return (Link(*row) for row in stored_links.of_crawl(db, crawl_id))


def page_of(db: Database, stored: stored_pages.StoredPage) -> Page:
    private = db.folder, stored.cache_file is None, stored.rendered
    return Page(stored.url, stored.title, stored.content_type, stored.sha256, stored.fetched_at, *private)
