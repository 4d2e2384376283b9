"""The change feed: one crawl against what was known before it."""

from typing import NamedTuple

from pipecrawl.analysis.history import CrawlHistory
from pipecrawl.store.baselines import KnownUrl
from pipecrawl.store.database import Database
from pipecrawl.store.urls import texts_of


class Change(NamedTuple):
    url: str
    change: str
    """added, changed, moved, removed or unknown."""


def changes(db: Database, old: int, new: int) -> list[Change]:
    """Sorted by URL. `old` stands for all that was known up to that crawl, so it may be a forgotten crawl, or 0."""
    history = CrawlHistory(db)
    history.advance_to(old)
    before = {url_id: known.sha256 for url_id, known in history.urls.items() if known.sha256}
    history.advance_to(new)
    found = {
        url_id: change
        for url_id in before.keys() | history.urls.keys()
        if (change := _change(before.get(url_id), history.urls.get(url_id), new))
    }
    return sorted(Change(url, found[url_id]) for url_id, url in texts_of(db, found).items())


def _change(sha256_before: str | None, now: KnownUrl | None, new: int) -> str | None:
    if sha256_before is None:
        return "added" if now and now.sha256 and now.read_in == new else None
    if now is None:
        return "removed"
    if now.sha256 is None:
        return "moved"
    if now.read_in != new:
        return "unknown"
    return "changed" if now.sha256 != sha256_before else None
