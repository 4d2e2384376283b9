"""The SQL views `contents` and `ranks`, and the tables of index.db beneath them."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import delete, insert, select

from pipecrawl.store.database import Database, read_only_uri
from pipecrawl.store.index import built
from pipecrawl.store.index.built import CONTENTS, RANKS, Built
from pipecrawl.store.index.file import Index, UnusableError
from pipecrawl.store.index.schema import content, page_content, page_rank
from pipecrawl.store.index.values import Key

COLUMNS = {
    CONTENTS: ("crawl_id", "url", "text", "language", "description", "canonical", "published", "noindex"),
    RANKS: ("crawl_id", "url", "pagerank"),
}
_SOURCES = {CONTENTS: "derived.page_content JOIN derived.content ON id = content_id", RANKS: "derived.page_rank"}
_TABLES = {CONTENTS: (page_content, content), RANKS: (page_rank,)}

# Text, because they run for each page.
_CONTENT_ID = "SELECT id FROM content WHERE sha256 = ? AND context = ?"
_ADD_PAGE = "INSERT INTO page_content SELECT ?, ?, id FROM content WHERE sha256 = ? AND context = ?"


def define(db: Database, index_file: Path | None) -> None:
    """Gives a reader of crawl.db both views. Without an index they are empty, and serve only to check a query."""
    db.run("PRAGMA query_only = OFF")
    if index_file:
        db.run("ATTACH ? AS derived", (read_only_uri(index_file),))
    for name, columns in COLUMNS.items():
        rows = f"SELECT {', '.join(columns)} FROM {_SOURCES[name]} WHERE +crawl_id IN (SELECT id FROM main.crawl)"
        if not index_file:
            db.run(f"CREATE TEMP TABLE {stand_in(name)} ({', '.join(columns)})")
            rows = f"SELECT * FROM {stand_in(name)}"
        db.run(f"CREATE TEMP VIEW {name} AS {rows}")
    db.run("PRAGMA query_only = ON")


def stand_in(view: str) -> str:
    """The empty table beneath a view that has no index."""
    return f"_no_{view}"


def check(index: Index, view: str) -> None:
    """Looks for damage now, since it would be too late to build the index again in the middle of a query's rows."""
    for table in _TABLES[view]:
        if index.rows(f"PRAGMA quick_check({table.name})") != [("ok",)]:
            raise UnusableError("it fails SQLite's own check", is_damaged=True)


def has_content(index: Index, key: Key) -> bool:
    return bool(index.rows(_CONTENT_ID, key))


def write_contents(index: Index, bodies: Iterable[tuple[Key, dict[str, Any]]]) -> None:
    if rows := [key._asdict() | columns for key, columns in bodies]:
        with index.writing() as db:
            db.run(insert(content).prefix_with("OR IGNORE"), rows)


def write_pages(index: Index, done: Built, pages: Iterable[tuple[str, Key]]) -> None:
    """Says which content each URL of a crawl has."""
    with index.writing() as db:
        db.run(delete(page_content).filter_by(crawl_id=done.crawl_id))
        db.write_many(_ADD_PAGE, ((url, done.crawl_id, *key) for url, key in pages))
        built.record(db, done)


def write_ranks(index: Index, done: Built, ranks: Iterable[tuple[str, float, int]]) -> None:
    with index.writing() as db:
        db.run(delete(page_rank).filter_by(crawl_id=done.crawl_id))
        rows = ((url, done.crawl_id, rank, inlinks) for url, rank, inlinks in sorted(ranks))
        db.write_many("INSERT INTO page_rank VALUES (?, ?, ?, ?)", rows)
        built.record(db, done)


def ranks(index: Index, crawl_id: int, limit: int | None) -> Sequence[tuple[str, float, int]]:
    """The highest first."""
    query = select(*page_rank.c["url", "pagerank", "inlinks"]).filter_by(crawl_id=crawl_id)
    return index.rows(query.order_by(page_rank.c.pagerank.desc(), page_rank.c.url).limit(limit))
