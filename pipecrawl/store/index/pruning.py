"""Deleting from index.db what only forgotten crawls needed."""

from collections.abc import Collection
from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import delete

from pipecrawl.store.database import shrink
from pipecrawl.store.index import fulltext
from pipecrawl.store.index.file import FILE_NAME, WRONG_ROWS, Index, UnusableError, alone
from pipecrawl.store.index.schema import built, content, derived, page_content, page_rank
from pipecrawl.store.sql import one_of


def keep_only(folder: Path, crawl_ids: Collection[int], digests: Collection[str]) -> None:
    """An index that cannot be used, or that another command is building, is left to the next `forget`."""
    if not (path := folder / FILE_NAME).exists():
        return
    with suppress(UnusableError, *WRONG_ROWS), alone(path, _give_up), closing(Index(path)) as index:
        if gone := [each for each in fulltext.entries(index) if each.sha256 not in digests]:
            fulltext.remove(index, gone)
            fulltext.drop_stray_anchors(index)
        with index.writing() as db:
            if gone:  # FTS5 only notes a deletion, and keeps the words until it merges its segments.
                db.run("INSERT INTO words (words) VALUES ('optimize')")
            for table in (built, page_content, page_rank):
                db.run(delete(table).where(~one_of(table.c.crawl_id, crawl_ids)))
            for table in (derived, content):
                db.run(delete(table).where(~one_of(table.c.sha256, digests)))
            db.commit()
            shrink(db)


def _give_up() -> None:
    raise UnusableError("it is in use")
