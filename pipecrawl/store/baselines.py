"""Reading baselines. A baseline holds what `diff` knew after a crawl that has since been forgotten."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import func, select

from pipecrawl.store.database import Database
from pipecrawl.store.schema import baseline, baseline_url
from pipecrawl.store.sql import stream

# Text, because it runs for each page that `diff` or `forget` has to remember.
_TARGETS = "SELECT targets FROM baseline_url WHERE crawl_id = ? AND url_id = ?"


class KnownUrl(NamedTuple):
    sha256: str | None
    """None for a redirect."""
    redirect_id: int | None
    scope: str
    """A digest of the settings of the crawl that read it."""
    read_in: int
    """The crawl in which its links were last read."""


class Baseline(NamedTuple):
    crawl_id: int
    listed: dict[int, set[int]]
    """By seed id, the ids of the URLs in its sitemaps."""
    urls: Iterable[tuple[int, KnownUrl, list[int]]]
    """Each URL's id, what is known of it, and the ids that it links to."""


def latest(db: Database, up_to: int) -> int | None:
    """The number of the last forgotten crawl, up to this one, that has a baseline."""
    return db.run(select(func.max(baseline.c.crawl_id)).where(baseline.c.crawl_id <= up_to)).scalar()


def known_urls(db: Database, crawl_id: int) -> dict[int, KnownUrl]:
    query = select(baseline_url.c.url_id, *baseline_url.c[KnownUrl._fields]).where(baseline_url.c.crawl_id == crawl_id)
    return {url_id: KnownUrl(*rest) for url_id, *rest in stream(db, query)}


def listed(db: Database, crawl_id: int) -> dict[int, set[int]]:
    """By seed id, the ids of the URLs in its sitemaps."""
    stored = db.run(select(baseline.c.listed).where(baseline.c.crawl_id == crawl_id)).scalar_one()
    return {int(seed): set(entries) for seed, entries in json.loads(stored).items()}


def page_targets(db: Database, crawl_id: int, url_id: int) -> list[int]:
    """The ids of the URLs that a page linked to."""
    [(targets,)] = db.rows(_TARGETS, (crawl_id, url_id))
    return list(json.loads(targets))
