"""The rows of one crawl's hosts, origins and robots.txt files."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Row, select

from pipecrawl.model.states import State
from pipecrawl.schedule.hosts import Host
from pipecrawl.store.schema import crawl_host, origin, robots_file
from pipecrawl.store.writer import CrawlWriter, put

PUT_HOST, PUT_ORIGIN, PUT_ROBOTS = put(crawl_host), put(origin, "ABORT"), put(robots_file)
ORIGIN_ID = "SELECT id FROM origin WHERE text = ?"
ROBOTS_BODY = "SELECT body FROM robots_file WHERE crawl_id = ? AND origin_id = ?"
QUEUES = "SELECT origin_id, state, task, count(*) AS urls FROM visit WHERE crawl_id = ? GROUP BY origin_id, state, task"


class RobotsFile(NamedTuple):
    http_status: int | None
    fetched_at: str
    body: str | None = None
    crawl_delay: float | None = None
    zone: str | None = None
    state: State | None = None
    detail: str | None = None
    dead: bool = False
    reason: str | None = None
    records: str | None = None


class SiteRows:
    def __init__(self, ledger: CrawlWriter) -> None:
        self._ledger, self._db, self._crawl_id = ledger, ledger.db, ledger.crawl_id

    def hosts(self) -> Sequence[Row[Any]]:
        return self._db.run(select(crawl_host).where(crawl_host.c.crawl_id == self._crawl_id)).all()

    def origins(self) -> Sequence[Row[Any]]:
        """Every origin of the crawl's hosts, with its robots.txt row but for the body."""
        about = (column for column in robots_file.c if column.name != "body")
        joined = origin.join(crawl_host, crawl_host.c.host == origin.c.host).outerjoin(
            robots_file, (robots_file.c.crawl_id == self._crawl_id) & (robots_file.c.origin_id == origin.c.id)
        )
        query = select(origin, *about).select_from(joined).where(crawl_host.c.crawl_id == self._crawl_id)
        return self._db.run(query).all()

    def queues(self) -> Sequence[Row[Any]]:
        return self._db.run(QUEUES, (self._crawl_id,)).all()

    def origin_id(self, text: str, host: str) -> int:
        known = self._db.rows(ORIGIN_ID, (text,))
        return int(known[0][0]) if known else self._db.run(PUT_ORIGIN, (None, text, host)).lastrowid

    def robots_body(self, origin_id: int) -> str:
        return next((body for (body,) in self._db.rows(ROBOTS_BODY, (self._crawl_id, origin_id)) if body), "")

    def save_robots(self, origin_id: int, file: RobotsFile) -> None:
        self._db.run(PUT_ROBOTS, (self._crawl_id, origin_id, *file))

    def save_crawl_delay(self, origin_id: int, delay: float | None) -> None:
        statement = "UPDATE robots_file SET crawl_delay = ? WHERE crawl_id = ? AND origin_id = ?"
        self._db.run(statement, (delay, self._crawl_id, origin_id))

    def drop_robots(self, origin_id: int) -> None:
        self._db.run("DELETE FROM robots_file WHERE crawl_id = ? AND origin_id = ?", (self._crawl_id, origin_id))

    def save_host(self, host: Host) -> None:
        row = (host.name, host.pages, host.limit, host.joined, host.given_up, host.waiting, host.waiting_until)
        self._ledger.write(PUT_HOST, [(self._crawl_id, *row, False)])
