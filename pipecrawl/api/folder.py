"""Reading a working folder from Python."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from pipecrawl.analysis import pages
from pipecrawl.analysis.pages import Link, Page
from pipecrawl.api import answers
from pipecrawl.reports import broken, tree
from pipecrawl.store import crawls
from pipecrawl.store.database import Database, open_reader

__all__ = ["Folder", "Link", "Page", "open"]

T = TypeVar("T")


class Folder:
    """The crawls in one working folder. It only reads, works while a crawl runs, and needs no closing.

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
        return self._read(crawl, pages.pages)

    def links(self, crawl: int | None = None) -> Iterator[Link]:
        """Every link, page by page."""
        return self._read(crawl, pages.links)

    def sql(self, query: str, params: Sequence[Any] | Mapping[str, Any] = ()) -> Iterator[dict[str, Any]]:
        """The rows of one read-only statement, by column name. `params` fills its `?` or `:name` marks."""

        def rows() -> Iterator[Any]:
            with answers.sql(self.path, query, params) as (columns, values):
                yield None
                yield from (dict(zip(columns, row, strict=True)) for row in values)

        return _started(rows())

    def report(self, crawl: int | None = None, all_links: bool = False) -> Iterator[str]:
        """The lines of the tree."""
        return self._read(crawl, partial(tree.lines, all_links=all_links))

    def why(self, url: str, crawl: int | None = None) -> str:
        """What became of a URL, for people to read. Raises PipecrawlError if no crawl has seen it."""
        return "\n".join(answers.story(self.path, url, crawl).lines())

    def broken(self, crawl: int | None = None) -> Iterator[dict[str, Any]]:
        """The rows of `pipecrawl broken`: url, http_status, detail, verdict, source and text."""
        return (link._asdict() for link in self._read(crawl, broken.broken_links))

    def diff(self, old: int | None = None, new: int | None = None) -> Iterator[dict[str, str]]:
        """The rows of `pipecrawl diff`: url and change. By default, the latest crawl against all before it."""
        return (change._asdict() for change in answers.changes(self.path, old, new))

    def _read(self, crawl: int | None, answer: Callable[[Database, int], Iterator[T]]) -> Iterator[T]:
        def rows() -> Iterator[Any]:
            with open_reader(self.path) as db:
                number = crawls.find(db, crawl).id
                yield None
                yield from answer(db, number)

        return _started(rows())


def open(dir: str | os.PathLike[str] = ".") -> Folder:
    """Opens a working folder. Raises InputError if it holds no crawl."""
    return Folder(dir)


def _started(rows: Iterator[T]) -> Iterator[T]:
    """Runs a generator up to its first, empty `yield`: mistakes raise now, and dropping it closes its connection."""
    next(rows)
    return rows
