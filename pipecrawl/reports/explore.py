"""Looking through a crawl a screenful at a time. Each query uses an index or stops early."""

import json
import time
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from pipecrawl.analysis.pages import Page
from pipecrawl.model.states import Role, State
from pipecrawl.model.text import unix_time
from pipecrawl.reports.status import HELD
from pipecrawl.store.database import Database
from pipecrawl.store.lookups import id_of, select, state_reader

PAGE_SIZE = 100
_IDS_A_QUERY = 50_000
_SAMPLES = 120

_ROWS = """
SELECT v.url_id, u.text, v.state, v.origin_id, v.hops, v.http_status, coalesce(r.title, v.detail)
FROM json_each(?) j CROSS JOIN visit v ON v.crawl_id = ? AND v.url_id = j.value
CROSS JOIN url u ON u.id = v.url_id
LEFT JOIN page p ON p.crawl_id = v.crawl_id AND p.url_id = v.url_id
LEFT JOIN response r ON r.id = p.response_id
"""
# For each direction: the table with its index, the URL's own column, the other end's, and the order.
_DIRECTIONS = {
    "out": ("link", "source_id", "target_id", "position"),
    "in": ("link INDEXED BY link_by_target", "target_id", "source_id", "source_id"),
}


class UrlRow(NamedTuple):
    url: str
    state: State
    hops: int
    http_status: int | None
    note: str | None
    """A page's title, or why the URL is no page."""


class Filter(NamedTuple):
    text: str = ""
    state: State | None = None
    host: str = ""


class Matches(NamedTuple):
    rows: list[UrlRow]
    after: int | None
    """Where the search can go on; None at the end."""


class Neighbour(NamedTuple):
    row: UrlRow
    text: str
    kind: str


class Neighbours(NamedTuple):
    links: list[Neighbour]
    total: int


def rows_of(db: Database, crawl_id: int, ids: Iterable[int]) -> dict[int, UrlRow]:
    state_of = state_reader(db, crawl_id)
    rows = select(db, _ROWS, json.dumps(list(ids)), crawl_id)
    return {url_id: UrlRow(url, state_of(stored, origin), *rest) for url_id, url, stored, origin, *rest in rows}


def search(db: Database, crawl_id: int, wanted: Filter, after: int, deadline: float) -> Matches:
    """In the order in which the folder first saw the URLs. No index finds a piece of text, so it has a deadline."""
    tests, values = _tests(db, crawl_id, wanted)
    # Reading the texts in a row is faster than looking each up, unless another test leaves few to look up.
    by_text = wanted.text and not (wanted.state or wanted.host)
    tables, key = ("url u CROSS JOIN visit v", "u.id") if by_text else ("visit v CROSS JOIN url u", "v.url_id")
    query = (
        f"SELECT {key} FROM {tables} ON u.id = v.url_id"
        f" WHERE v.crawl_id = ? AND {key} > ? AND {key} <= ? AND v.role != ?{tests} ORDER BY {key} LIMIT ?"
    )
    last = db.run("SELECT max(url_id) FROM visit WHERE crawl_id = ?", (crawl_id,)).scalar() or 0
    ids: list[int] = []
    while after < last and len(ids) <= PAGE_SIZE:
        window = (crawl_id, after, after + _IDS_A_QUERY, Role.SITEMAP)
        ids += db.run(query, (*window, *values, PAGE_SIZE + 1 - len(ids))).scalars()
        after += _IDS_A_QUERY
        if time.monotonic() > deadline:
            break
    rows = rows_of(db, crawl_id, ids[:PAGE_SIZE])
    more = ids[PAGE_SIZE - 1] if len(ids) > PAGE_SIZE else after if after < last else None
    return Matches([rows[url_id] for url_id in ids[:PAGE_SIZE]], more)


def _tests(db: Database, crawl_id: int, wanted: Filter) -> tuple[str, list[object]]:
    """A plus keeps SQLite on the primary key, whose order lets it stop early."""
    tests: dict[str, object] = {}
    if wanted.state:
        tests["+v.state = ?"] = State.QUEUED if wanted.state in HELD else wanted.state
    if wanted.state in HELD:
        state_of, origins = state_reader(db, crawl_id), select(db, "SELECT id FROM origin")
        ids = [origin for (origin,) in origins if state_of(State.QUEUED, origin) == wanted.state]
        if not ids:
            return " AND 0", []
        tests["+v.origin_id IN (SELECT value FROM json_each(?))"] = json.dumps(ids)
    if wanted.host:
        tests["+v.origin_id IN (SELECT id FROM origin WHERE host = ?)"] = wanted.host.lower()
    if wanted.text:
        literal = wanted.text.replace("!", "!!").replace("%", "!%").replace("_", "!_")
        tests["u.text LIKE ? ESCAPE '!'"] = f"%{literal}%"
    return "".join(f" AND {test}" for test in tests), list(tests.values())


def links(db: Database, crawl_id: int, url: str, direction: str, offset: int) -> Neighbours:
    table, own, other, order = _DIRECTIONS[direction]
    where, key = f"FROM {table} WHERE crawl_id = ? AND {own} = ?", (crawl_id, id_of(db, url))
    found = list(select(db, f"SELECT {other}, text, kind {where} ORDER BY {order} LIMIT ?, ?", *key, offset, PAGE_SIZE))
    rows = rows_of(db, crawl_id, {url_id for url_id, _, _ in found})
    total = db.run(f"SELECT count(*) {where}", key).scalar_one()
    return Neighbours([Neighbour(rows[url_id], text, kind) for url_id, text, kind in found], total)


def redirects_to(db: Database, crawl_id: int, url: str) -> list[UrlRow]:
    """The first of the URLs that redirect straight to this one."""
    query = "SELECT url_id FROM visit INDEXED BY visit_by_redirect WHERE crawl_id = ? AND redirect_id = ? LIMIT ?"
    return list(rows_of(db, crawl_id, db.run(query, (crawl_id, id_of(db, url), PAGE_SIZE)).scalars()).values())


def page(db: Database, crawl_id: int, url: str) -> Page | None:
    query = (
        "SELECT title, content_type, sha256, fetched_at, cache_file IS NULL FROM pages WHERE crawl_id = ? AND url = ?"
    )
    for title, content_type, sha256, fetched_at, replaced in list(select(db, query, crawl_id, url)):
        return Page(url, title, content_type, sha256, fetched_at, db.folder, bool(replaced))
    return None


def growth(db: Database, crawl_id: int) -> list[tuple[float, int]]:
    """Some Unix times, each with the pages that were stored by then."""
    listed = db.run("SELECT json_group_array(id) FROM page WHERE crawl_id = ?", (crawl_id,)).scalar_one()
    ids = sorted(json.loads(listed))
    counts = range(len(ids), 0, -(len(ids) // _SAMPLES + 1))[::-1]
    query = "SELECT p.fetched_at FROM json_each(?) j CROSS JOIN page p ON p.id = j.value ORDER BY j.key"
    stamps = db.run(query, (json.dumps([ids[count - 1] for count in counts]),)).scalars()
    # Pages are not stored in quite the order in which they arrive.
    return list(zip(accumulate(map(unix_time, stamps), max), counts, strict=True))
