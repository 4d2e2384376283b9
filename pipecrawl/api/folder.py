"""Reading a working folder from Python."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pipecrawl.analysis import pages
from pipecrawl.analysis.page import Page
from pipecrawl.analysis.pages import Link
from pipecrawl.api import answers, long_answers
from pipecrawl.model.defaults import DEFAULT_RESULTS, DEFAULT_SIMILARITY
from pipecrawl.reports import broken, tree
from pipecrawl.store import crawls
from pipecrawl.store.database import open_reader

__all__ = ["Folder", "Link", "Page", "open"]

_log = logging.getLogger("pipecrawl")
_log.addHandler(logging.NullHandler())  # Nothing is printed unless the program has set up logging.


class Folder:
    """The crawls in one working folder. It changes no crawl, works while a crawl runs, and needs no closing.

    `crawl` is a crawl's number; None means the latest at the time of the call. A mistake in the arguments
    raises at the call, and the iterators then read lazily from one snapshot of the database.
    """

    def __init__(self, dir: str | os.PathLike[str] = ".") -> None:
        self.path = Path(dir).absolute()
        with open_reader(self.path) as db:
            crawls.find(db)

    def __repr__(self) -> str:
        return f"Folder({str(self.path)!r})"

    def pages(self, crawl: int | None = None) -> Iterator[Page]:
        """Every page, by URL."""
        return long_answers.of_crawl(self.path, crawl, pages.pages)

    def links(self, crawl: int | None = None) -> Iterator[Link]:
        """Every link, page by page."""
        return long_answers.of_crawl(self.path, crawl, pages.links)

    def sql(self, query: str, params: Sequence[Any] | Mapping[str, Any] = ()) -> Iterator[dict[str, Any]]:
        """The rows of one read-only statement, by column name. `params` fills its `?` or `:name` marks."""
        columns, rows = long_answers.sql(self.path, query, params, _log.warning)
        return (dict(zip(columns, row, strict=True)) for row in rows)

    def report(self, crawl: int | None = None, all_links: bool = False) -> Iterator[str]:
        """The lines of the tree."""
        return long_answers.of_crawl(self.path, crawl, partial(tree.lines, all_links=all_links))

    def why(self, url: str, crawl: int | None = None) -> str:
        """What became of a URL, for people to read. Raises PipecrawlError if no crawl has seen it."""
        return "\n".join(answers.story(self.path, url, crawl).lines())

    def broken(self, crawl: int | None = None) -> Iterator[dict[str, Any]]:
        """The rows of `pipecrawl broken`: url, http_status, detail, verdict, source, text and linked."""
        return (link._asdict() for link in long_answers.of_crawl(self.path, crawl, broken.broken_links))

    def audit(
        self,
        crawl: int | None = None,
        *,
        skip: str | Sequence[str] = (),
        baseline: str | os.PathLike[str] | None = None,
    ) -> Iterator[dict[str, Any]]:
        """The rows of `pipecrawl audit`: check, severity, url, source and detail. It brings index.db up to date."""
        from pipecrawl.api import auditing  # Slow to import.

        skip, path = [skip] if isinstance(skip, str) else skip, None if baseline is None else Path(baseline)
        return (row._asdict() for row in auditing.audit(self.path, crawl, skip, path, _log.warning).rows())

    def search(self, words: str, limit: int = DEFAULT_RESULTS, *, crawl: int | None = None) -> Iterator[dict[str, Any]]:
        """The rows of `pipecrawl search`, the best first: url, title, snippet, score and link."""
        from pipecrawl.api import searching  # Slow to import.

        hits = searching.search(self.path, words, limit, crawl, _log.warning)
        return (searching.row_of(hit)._asdict() for hit in hits)

    def rank(self, limit: int | None = None, *, crawl: int | None = None) -> Iterator[dict[str, Any]]:
        """The rows of `pipecrawl rank`, the highest first: url, pagerank and inlinks."""
        from pipecrawl.api import searching  # Slow to import.

        return (row._asdict() for row in searching.rank(self.path, limit, crawl, _log.warning))

    def duplicates(
        self, similarity: float = DEFAULT_SIMILARITY, *, crawl: int | None = None
    ) -> Iterator[dict[str, Any]]:
        """The rows of `pipecrawl duplicates`: group, url and similarity. Each group's first row is the one to keep."""
        from pipecrawl.api import searching  # Slow to import.

        return (row._asdict() for row in searching.duplicates(self.path, similarity, crawl, _log.warning).rows)

    def diff(
        self,
        old: int | None = None,
        new: int | None = None,
        *,
        content: bool = False,
        select: str | Sequence[str] = (),
        drop: str | Sequence[str] = (),
    ) -> Iterator[dict[str, str]]:
        """The rows of `pipecrawl diff`: url and change. By default, the latest crawl against all before it.

        With `content`, `select` or `drop`, a page is changed only if its text differs.
        """
        if content or select or drop:
            from pipecrawl.api import comparing  # Slow to import.

            select, drop = ([each] if isinstance(each, str) else each for each in (select, drop))
            changes = comparing.content_changes(self.path, old, new, comparing.Selection(select, drop)).rows
        else:
            changes = answers.changes(self.path, old, new)
        return (change._asdict() for change in changes)


def open(dir: str | os.PathLike[str] = ".") -> Folder:
    """Opens a working folder. Raises InputError if it holds no crawl."""
    return Folder(dir)
