"""The questions that the console's views ask about a folder, in addition to those in `api.answers`.

`watch_data`, `branch`, `failures` and `changes` return None while their answer is not ready. Call them again.
"""

import contextlib
import threading
import time
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import NamedTuple, TypeVar

from pipecrawl.analysis.page import Page
from pipecrawl.analysis.walk import Walk
from pipecrawl.api import answers
from pipecrawl.api.answers import Change, CrawlRow, Filled, Overview
from pipecrawl.options.plan import Plan
from pipecrawl.reports import branches, broken, explore, status
from pipecrawl.reports.branches import Branch
from pipecrawl.reports.broken import Failures
from pipecrawl.reports.explore import PAGE_SIZE, Filter, Matches, Neighbours, UrlRow
from pipecrawl.reports.summary import describe_limits
from pipecrawl.store import FILE_NAME, crawls, database, lock
from pipecrawl.store.database import open_reader
from pipecrawl.ui.background import BackgroundJobs
from pipecrawl.ui.launcher import Launcher

__all__ = ["PAGE_SIZE", "Console", "Filter"]

T = TypeVar("T")

_ANSWER_SECONDS = 0.7
"""How long a view waits for an answer before it shows that it is still working."""
_LONGEST_SOURCE = 200_000


class WatchData(NamedTuple):
    overview: Overview
    growth: list[tuple[float, int]]
    max_pages: int | None
    limits: str


class Source(NamedTuple):
    text: str | None
    """None if the body is not text."""
    size: int
    cut: bool


class SqlIndex(NamedTuple):
    filled: Filled | None
    """None if the query needs none."""
    notes: list[str]


class Console:
    """The console's access to one working folder. Its methods may be called from any thread."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.launcher = Launcher(self.folder)
        self._background = BackgroundJobs()
        self._walk_lock = threading.Lock()
        self._walk: Walk | None = None
        self._walk_revision: Hashable = None

    def history(self) -> list[CrawlRow]:
        return answers.history(self.folder) if database.exists(self.folder) else []

    def plan(self, crawl_id: int) -> Plan:
        with open_reader(self.folder) as db:
            return Plan.from_json(crawls.find(db, crawl_id).settings)

    def watch_data(self, crawl_id: int) -> WatchData | None:
        def work() -> WatchData:
            plan = self.plan(crawl_id)
            with open_reader(self.folder) as db:
                overview, growth = status.overview(db, crawl_id), explore.growth(db, crawl_id)
            return WatchData(overview, growth, plan.settings.max_pages, describe_limits(plan))

        return self._ask(("watch", crawl_id), work)

    def branch(self, crawl_id: int, under: str | None, offset: int) -> Branch | None:
        deadline, revision = time.monotonic() + _ANSWER_SECONDS, self._revision()
        with self._walk_lock, open_reader(self.folder) as db:
            # While a crawl runs, unfolding a branch reuses the earlier walk, so the tree on screen keeps its shape.
            keep = (under is not None or offset > 0) and lock.is_busy(self.folder)
            if self._walk is None or self._walk.crawl_id != crawl_id or (self._walk_revision != revision and not keep):
                self._walk, self._walk_revision = Walk(db, crawl_id), revision
            return branches.branch(db, self._walk, under, offset, deadline)

    def search(self, crawl_id: int, wanted: Filter, after: int) -> Matches:
        with open_reader(self.folder) as db:
            return explore.search(db, crawl_id, wanted, after, time.monotonic() + _ANSWER_SECONDS)

    def links(self, crawl_id: int, url: str, direction: str, offset: int) -> Neighbours:
        """`direction` is "in" for the links to the URL, or "out" for the links from it."""
        with open_reader(self.folder) as db:
            return explore.links(db, crawl_id, url, direction, offset)

    def redirects_to(self, crawl_id: int, url: str) -> list[UrlRow]:
        with open_reader(self.folder) as db:
            return explore.redirects_to(db, crawl_id, url)

    def page(self, crawl_id: int, url: str) -> Page | None:
        with open_reader(self.folder) as db:
            return explore.page(db, crawl_id, url)

    def source(self, page: Page) -> Source:
        """Raises PipecrawlError if the cache no longer holds this copy."""
        from pipecrawl.extract import html  # Slow to import.

        body = page.body
        text = html.decode(body[:_LONGEST_SOURCE], page.content_type)
        return Source(None if "\0" in text else text, len(body), len(body) > _LONGEST_SOURCE)

    def failures(self, crawl_id: int, offset: int) -> Failures | None:
        def work() -> Failures:
            with open_reader(self.folder) as db:
                return broken.failures(db, crawl_id, offset, PAGE_SIZE)

        return self._ask(("failures", crawl_id, offset), work)

    def changes(self, old: int | None, new: int) -> list[Change] | None:
        return self._ask(("changes", old, new), lambda: answers.changes(self.folder, old, new))

    def index_for(self, query: str, seconds: float) -> SqlIndex | None:
        """Brings index.db up to date if the query needs it. Returns None if that takes more than `seconds`."""

        def work() -> SqlIndex:
            notes: list[str] = []
            return SqlIndex(answers.index_for(self.folder, views, notes.append), notes)

        views = answers.derived_views_in(self.folder, query)
        # No result is kept, since index.db may have been deleted since.
        return self._background.ask(("index", views), object(), work, seconds)

    def _ask(self, question: Hashable, work: Callable[[], T]) -> T | None:
        return self._background.ask(question, self._revision(), work, _ANSWER_SECONDS)

    def _revision(self) -> Hashable:
        """Returns a value that changes whenever the database may have changed."""
        if lock.is_busy(self.folder):
            return object()
        files = []
        for name in (FILE_NAME, f"{FILE_NAME}-wal"):
            with contextlib.suppress(FileNotFoundError):
                # An empty write-ahead log is ignored, because readers create and remove one too.
                if (stat := (self.folder / name).stat()).st_size:
                    files.append((stat.st_size, stat.st_mtime_ns))
        return (*self.history(), *files)
