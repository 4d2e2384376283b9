"""The storage process's view of one crawl: visits by URL or id, and writes gathered into bulk statements.

Each visit in memory is the only copy of its row, so look-ups by URL or id need no flush. Every other
query flushes first. `tests/store/test_ledger.py` holds each statement to an index.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any

from sqlalchemy import Table

from pipecrawl.model.exchange import Copy, Reply, header
from pipecrawl.model.states import Role, State, Task
from pipecrawl.model.text import printable
from pipecrawl.model.visit import Visit
from pipecrawl.store import schema
from pipecrawl.store.crawls import Crawl
from pipecrawl.store.database import Database

MOST_REMEMBERED = 50_000
_CHUNK = 500
_VISIT_COLUMNS = schema.visit.c.keys()[1:]
_VISIT = "u.text, " + ", ".join(f"v.{name}" for name in _VISIT_COLUMNS)
_visit_row = attrgetter(*_VISIT_COLUMNS)
_STATES = {state.value: state for state in State}
_ROLES, _TASKS = tuple(Role), {None: None} | {task.value: task for task in Task}
_WAITING_STATE = {Task.PAGE: State.QUEUED, Task.SITEMAP: State.EXCLUDED, Task.CHECK: State.NOT_ALLOWED}


def put(table: Table, on_conflict: str = "REPLACE") -> str:
    """An INSERT of a whole row. As text, since compiling a statement costs more than running it."""
    return f"INSERT OR {on_conflict} INTO {table.name} ({', '.join(table.c.keys())}) VALUES ({_marks(len(table.c))})"


def _marks(count: int) -> str:
    return ",".join("?" * count)


PUT_URL, PUT_VISIT, PUT_LINK = put(schema.url, "ABORT"), put(schema.visit), put(schema.link, "IGNORE")
PUT_RESPONSE, PUT_PAGE = put(schema.response, "ABORT"), put(schema.page, "ABORT")
SUPERSEDE = "UPDATE response SET cache_file = NULL WHERE url_id = ? AND sha256 != ?"
COUNT = "UPDATE crawl SET pages = ?, seen = ? WHERE id = ?"
BY_URL = f"SELECT u.id, {_VISIT} FROM url u LEFT JOIN visit v ON v.crawl_id = ? AND v.url_id = u.id WHERE u.text IN "
_FROM_VISITS = f"SELECT {_VISIT} FROM visit v CROSS JOIN url u ON u.id = v.url_id WHERE v.crawl_id = ? AND "
BY_ID = _FROM_VISITS + "v.url_id = ?"
BEST = _FROM_VISITS + "origin_id = ? AND state = ? AND task = ? ORDER BY weight DESC, hops, found LIMIT ?"
UNSETTLED = "SELECT url_id FROM visit INDEXED BY visit_queue WHERE crawl_id = ? AND origin_id = ? AND state IN "
LINKS_FROM = "SELECT target_id, role FROM link WHERE crawl_id = ? AND source_id = ?"
REDIRECTS_TO = "SELECT url_id FROM visit INDEXED BY visit_by_redirect WHERE crawl_id = ? AND redirect_id = ?"
COPY = (
    "SELECT id, http_status, CASE WHEN bytes <= ? THEN cache_file END, sha256, headers"
    " FROM response WHERE url_id = ? ORDER BY id DESC LIMIT 1"
)


class CrawlWriter:
    def __init__(self, db: Database, crawl: Crawl) -> None:
        self.db, self.crawl_id = db, crawl.id
        self._pages, self._seen = crawl.pages, crawl.seen
        self._counted = (crawl.pages, crawl.seen)
        self._last_url, self._last_response = (
            db.run(f"SELECT coalesce(max(id), 0) FROM {table}").scalar_one() for table in ("url", "response")
        )
        self._last_old_url = self._last_url
        self._by_url: dict[str, Visit] = {}
        self._by_id: dict[int, Visit] = {}
        self._url_ids: dict[str, int] = {}
        """Of URLs that only other crawls have seen."""
        self._dirty: set[Visit] = set()
        self._rows: defaultdict[str, list[tuple[Any, ...]]] = defaultdict(list)

    # Reading

    def look_up(self, urls: Sequence[str]) -> dict[str, Visit]:
        """A mapping that holds, among others, each of these URLs that the crawl has seen."""
        missing = [url for url in urls if url not in self._by_url]
        for start in range(0, len(missing), _CHUNK):
            chunk = missing[start : start + _CHUNK]
            for url_id, *row in self.db.rows(f"{BY_URL}({_marks(len(chunk))})", (self.crawl_id, *chunk)):
                if row[1] is None:
                    self._url_ids[row[0]] = url_id
                else:
                    self._remember(row)
        return self._by_url

    def visit(self, url_id: int) -> Visit:
        return self._by_id.get(url_id) or self._remember(self.db.rows(BY_ID, (self.crawl_id, url_id))[0])

    def best(self, origin_id: int, task: Task, count: int) -> list[Visit]:
        """The start of an origin's queue."""
        self.flush()
        rows = self.db.rows(BEST, (self.crawl_id, origin_id, _WAITING_STATE[task], task, count))
        return [self._by_id.get(row[1]) or self._remember(row) for row in rows]

    def sweep(self, origin_id: int, states: Sequence[State]) -> Iterator[Visit]:
        """An origin's visits in those states. The caller may hold no other visit meanwhile: see `trim`."""
        self.flush()
        query = f"{UNSETTLED}({_marks(len(states))})"
        for (url_id,) in self.db.rows(query, (self.crawl_id, origin_id, *states)):
            yield self.visit(url_id)
            self.trim()

    def links_from(self, url_id: int) -> list[tuple[int, Role]]:
        self.flush()
        return [(target, _ROLES[role]) for target, role in self.db.rows(LINKS_FROM, (self.crawl_id, url_id))]

    def redirects_to(self, url_id: int) -> list[Visit]:
        self.flush()
        return [self.visit(each) for (each,) in self.db.rows(REDIRECTS_TO, (self.crawl_id, url_id))]

    def chain(self, visit: Visit) -> list[Visit]:
        """A URL and all that it redirects to, each once."""
        members = [visit]
        while visit.redirect_id is not None and (visit := self.visit(visit.redirect_id)) not in members:
            members.append(visit)
        return members

    def copy(self, url_id: int, max_size: int) -> Copy | None:
        latest = self.db.rows(COPY, (max_size, url_id)) if url_id <= self._last_old_url else ()
        return next((copy for copy in map(Copy._make, latest) if copy.file), None)

    # Writing

    def new_visit(self, url: str, origin_id: int) -> Visit:
        """For a URL that `look_up` has just failed to find."""
        url_id = self._url_ids.pop(url, None)
        if url_id is None:
            url_id = self._last_url = self._last_url + 1
            self._rows[PUT_URL].append((url_id, url))
        visit = self._by_url[url] = self._by_id[url_id] = Visit(url, url_id, origin_id, self._seen)
        self._seen += 1
        return visit

    def save(self, visit: Visit) -> None:
        self._dirty.add(visit)

    def write(self, statement: str, rows: Iterable[tuple[Any, ...]]) -> None:
        self._rows[statement].extend(rows)

    def add_response(self, visit: Visit, reply: Reply, title: str | None, file: str, now: str) -> int:
        self._last_response += 1
        if visit.url_id <= self._last_old_url:
            self._rows[SUPERSEDE].append((visit.url_id, reply.sha256))
        kept = [pair for pair in reply.headers if not pair[0].lower().startswith("set-cookie")]
        content_type = header(reply.headers, "content-type")
        described = (reply.status, content_type and printable(content_type), reply.size, reply.sha256, title)
        self._rows[PUT_RESPONSE].append((self._last_response, visit.url_id, *described, json.dumps(kept), now, file))
        return int(self._last_response)

    def add_page(self, visit: Visit, response_id: int, revalidated: bool, now: str) -> None:
        self._pages += 1
        self._rows[PUT_PAGE].append((None, self.crawl_id, visit.url_id, response_id, now, revalidated))

    def flush(self) -> None:
        if self._dirty:
            # In key order, which spares SQLite a search for most rows.
            self.write(PUT_VISIT, [(self.crawl_id, *row) for row in sorted(map(_visit_row, self._dirty))])
            self._dirty.clear()
        for statement, rows in self._rows.items():
            if rows:
                self.db.run(statement, rows)
        self._rows.clear()

    def commit(self) -> None:
        self.flush()
        if self._counted != (self._pages, self._seen):
            self._counted = (self._pages, self._seen)
            self.db.run(COUNT, (*self._counted, self.crawl_id))
        self.db.commit()
        self.trim()

    def trim(self) -> None:
        """Bounds memory by forgetting all visits. One that a caller still held would no longer be the only copy."""
        if len(self._by_id) > MOST_REMEMBERED:
            self.flush()
            self._by_id.clear()
            self._by_url.clear()
            self._url_ids.clear()

    def _remember(self, row: Sequence[Any]) -> Visit:
        url, url_id, origin_id, found, state, task, role, *rest = row
        visit = Visit(url, url_id, origin_id, found, _STATES[state], _TASKS[task], _ROLES[role], *rest)
        self._by_url[url] = self._by_id[url_id] = visit
        return visit
