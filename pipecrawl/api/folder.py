"""Reading a working folder from Python."""

import os
from collections.abc import Iterator
from pathlib import Path

from pipecrawl.reports import tree
from pipecrawl.store import crawls
from pipecrawl.store.database import open_reader


class Folder:
    """The crawls in one working folder."""

    def __init__(self, dir: str | os.PathLike[str] = ".") -> None:
        self.path = Path(dir).absolute()
        self._number(None)

    def report(self, crawl: int | None = None, all_links: bool = False) -> Iterator[str]:
        """The lines of the tree."""
        with open_reader(self.path) as db:
            yield from tree.lines(db, crawls.find(db, crawl).id, all_links)

    def _number(self, crawl: int | None) -> int:
        with open_reader(self.path) as db:
            return crawls.find(db, crawl).id


def open(dir: str | os.PathLike[str] = ".") -> Folder:
    """Opens a working folder. Raises InputError if it holds no crawl."""
    return Folder(dir)
