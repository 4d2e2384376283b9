"""The `crawl` table: beginning, finding and closing crawls."""

import time
from dataclasses import dataclass

from sqlalchemy import insert, select, update

from pipecrawl.errors import InputError
from pipecrawl.model.states import Status
from pipecrawl.model.text import timestamp
from pipecrawl.store import cache
from pipecrawl.store.database import Database, no_crawl
from pipecrawl.store.schema import crawl


@dataclass(frozen=True)
class Crawl:
    id: int
    status: str
    """As stored: it still reads `running` after a kill."""
    started_at: str
    stopped_at: str | None
    settings: str
    max_pages: int | None
    pages: int
    seen: int
    unjudged: bool


def all_crawls(db: Database) -> list[Crawl]:
    return [Crawl(*row) for row in db.run(select(crawl).order_by(crawl.c.id))]


def find(db: Database, number: int | None = None) -> Crawl:
    """The crawl of that number, or the latest."""
    numbers = list(db.run(select(crawl.c.id).order_by(crawl.c.id)).scalars())
    if not numbers:
        raise no_crawl(db.folder)
    if number is not None and number not in numbers:
        known = ", ".join(map(str, numbers)) if len(numbers) < 10 else f"{numbers[0]} to {numbers[-1]}"
        raise InputError(f"There is no crawl {number} in this folder. It holds: {known}.", "crawl")
    return Crawl(*db.run(select(crawl).where(crawl.c.id == (number or numbers[-1]))).one())


def begin(db: Database, settings: str, max_pages: int | None) -> int:
    values = {"settings": settings, "max_pages": max_pages, "pages": 0, "seen": 0, "unjudged": True}
    result = db.run(insert(crawl).values(status=Status.RUNNING, started_at=timestamp(time.time()), **values))
    return result.lastrowid


def change(db: Database, number: int, **values: object) -> None:
    db.run(update(crawl).where(crawl.c.id == number).values(**values))


def mark_killed(db: Database) -> None:
    """For the holder of the folder's lock, which knows that nothing is running."""
    db.run(update(crawl).where(crawl.c.status == Status.RUNNING).values(status=Status.INTERRUPTED))


def write_url_list(db: Database) -> None:
    """Merges every page that was ever stored here into urls.dat."""
    urls = db.run("SELECT u.text FROM response r JOIN url u ON u.id = r.url_id ORDER BY r.id")
    cache.merge_url_list(db.folder, urls.scalars())
