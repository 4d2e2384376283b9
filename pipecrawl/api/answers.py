"""What the command line and the console read from a folder. Unlike `Folder`, this may change in any release.

Each call has a connection of its own, so any thread may call, also while a crawl runs.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pipecrawl.reports import status
from pipecrawl.reports.status import CrawlRow, HostRow, Overview
from pipecrawl.store import crawls, query
from pipecrawl.store.database import open_reader
from pipecrawl.store.query import Parameters, Rows

__all__ = ["CrawlRow", "HostRow", "Overview", "Rows"]


def history(folder: Path) -> list[CrawlRow]:
    with open_reader(folder) as db:
        return status.history(db)


def overview(folder: Path, crawl: int | None = None) -> Overview:
    with open_reader(folder) as db:
        return status.overview(db, crawls.find(db, crawl).id)


def write_url_list(folder: Path) -> None:
    with open_reader(folder) as db:
        crawls.write_url_list(db)


@contextmanager
def sql(folder: Path, text: str, parameters: Parameters = (), seconds: float | None = None) -> Iterator[Rows]:
    with open_reader(folder) as db, query.run(db, text, parameters, seconds) as rows:
        yield rows


def views(folder: Path) -> dict[str, list[str]]:
    with open_reader(folder) as db:
        return query.views(db)
