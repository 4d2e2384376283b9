"""Deleting crawls, and all that only they needed."""

import contextlib
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pipecrawl.store import crawls
from pipecrawl.store.database import Database, exists, no_crawl, open_writer, prepare
from pipecrawl.store.lock import writer_lock

_TABLES_BY_CRAWL = ("link", "visit", "page", "crawl_host", "robots_file")

_DELETE_UNUSED = (
    # A baseline matters only if the next thing in history is not another baseline.
    """DELETE FROM baseline WHERE EXISTS (
        SELECT 1 FROM baseline later WHERE later.crawl_id > baseline.crawl_id
        AND NOT EXISTS (SELECT 1 FROM crawl WHERE id BETWEEN baseline.crawl_id AND later.crawl_id))""",
    "DELETE FROM baseline_url WHERE crawl_id NOT IN (SELECT crawl_id FROM baseline)",
    # A URL's latest response describes its cache file, which stays.
    """DELETE FROM response WHERE id NOT IN (SELECT response_id FROM page)
        AND id < (SELECT max(id) FROM response later WHERE later.url_id = response.url_id)""",
    """DELETE FROM url WHERE NOT EXISTS (SELECT 1 FROM response WHERE url_id = url.id)
        AND NOT EXISTS (SELECT 1 FROM crawl c CROSS JOIN visit v ON v.crawl_id = c.id AND v.url_id = url.id)
        AND id NOT IN (
            SELECT url_id FROM baseline_url
            UNION SELECT redirect_id FROM baseline_url WHERE redirect_id IS NOT NULL
            UNION SELECT j.value FROM baseline_url, json_each(targets) j
            UNION SELECT CAST(j.key AS INTEGER) FROM baseline, json_each(listed) j
            UNION SELECT j.atom FROM baseline, json_tree(listed) j WHERE j.atom IS NOT NULL)""",
    """DELETE FROM origin WHERE id NOT IN (SELECT origin_id FROM robots_file)
        AND NOT EXISTS (SELECT 1 FROM crawl c CROSS JOIN visit v ON v.crawl_id = c.id AND v.origin_id = origin.id)""",
)


class Baseline(NamedTuple):
    """What `diff` knew after a crawl."""

    crawl_id: int
    listed: str
    urls: Iterable[tuple[object, ...]]
    """The columns of `baseline_url` after the first."""


@contextlib.contextmanager
def transaction(folder: Path) -> Iterator[Database]:
    """The database with the folder locked. All changes are made, or none."""
    if not exists(folder):
        raise no_crawl(folder)
    with writer_lock(folder):
        prepare(folder)
        with open_writer(folder) as db:
            crawls.mark_killed(db)
            yield db
            db.commit()
            _shrink(db)


def save(db: Database, baseline: Baseline) -> None:
    db.run("INSERT INTO baseline VALUES (?, ?)", (baseline.crawl_id, baseline.listed))
    rows = ((baseline.crawl_id, *row) for row in baseline.urls)
    while batch := list(islice(rows, 1000)):
        db.run("INSERT INTO baseline_url VALUES (?, ?, ?, ?, ?, ?, ?)", batch)


def delete(db: Database, numbers: Collection[int]) -> None:
    for number in numbers:
        for table in _TABLES_BY_CRAWL:
            db.run(f"DELETE FROM {table} WHERE crawl_id = ?", (number,))
        db.run("DELETE FROM crawl WHERE id = ?", (number,))
    for statement in _DELETE_UNUSED if numbers else ():
        db.run(statement)


def _shrink(db: Database) -> None:
    """The next crawl reuses freed space, so the file is rewritten only when much of it is empty."""
    with contextlib.suppress(sqlite3.OperationalError):  # No room for the copy: the space stays free inside.
        free, total = (db.driver.execute(f"PRAGMA {name}_count").fetchone()[0] for name in ("freelist", "page"))
        if free > total / 3:
            db.driver.execute("VACUUM")
