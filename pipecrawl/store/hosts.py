"""Reading a crawl's hosts, and what their page limits mean for the URLs that wait."""

from collections.abc import Callable
from typing import NamedTuple

from sqlalchemy import ColumnElement, case, exists, select

from pipecrawl.model.states import State
from pipecrawl.store import crawls
from pipecrawl.store.database import Database
from pipecrawl.store.schema import crawl_host, origin, robots_file, visit
from pipecrawl.store.sql import stream

_WITH_ORIGINS = crawl_host.join(origin, origin.c.host == crawl_host.c.host)
_IS_FULL = crawl_host.c.pages >= crawl_host.c.page_limit


class StoredHost(NamedTuple):
    host: str
    pages: int
    page_limit: int | None
    given_up: str | None
    waiting: str | None
    waiting_until: str | None


class StoredOrigin(NamedTuple):
    id: int
    host: str
    refusal: str | None
    """Why nothing may be fetched from it, in words. None if it may be crawled."""
    crawl_delay: float | None


def of_crawl(db: Database, crawl_id: int) -> list[StoredHost]:
    query = select(*crawl_host.c[StoredHost._fields]).where(crawl_host.c.crawl_id == crawl_id)
    return list(map(StoredHost._make, stream(db, query)))


def joined(db: Database, crawl_id: int) -> list[str]:
    """The hosts to which a seed has moved."""
    return list(db.run(select(crawl_host.c.host).filter_by(crawl_id=crawl_id, joined=True)).scalars())


def origins(db: Database, crawl_id: int) -> list[StoredOrigin]:
    """Every origin that the folder knows on the crawl's hosts."""
    its_file = (robots_file.c.crawl_id == crawl_id) & (robots_file.c.origin_id == origin.c.id)
    refusal = case((robots_file.c.state.is_not(None), robots_file.c.detail))
    query = (
        select(origin.c.id, origin.c.host, refusal, robots_file.c.crawl_delay)
        .select_from(_WITH_ORIGINS.outerjoin(robots_file, its_file))
        .where(crawl_host.c.crawl_id == crawl_id)
    )
    return list(map(StoredOrigin._make, stream(db, query)))


def with_queued_urls(db: Database, crawl_id: int) -> set[str]:
    """The hosts that have URLs left, whether or not a page limit holds them back."""
    return set(db.run(select(origin.c.host).where(_has_queued_urls(crawl_id))).scalars())


def limits_reached(db: Database, crawl_id: int) -> set[int]:
    """The page limits of the hosts that are full and still have URLs left."""
    query = (
        select(crawl_host.c.page_limit)
        .select_from(_WITH_ORIGINS)
        .where(crawl_host.c.crawl_id == crawl_id, _IS_FULL, _has_queued_urls(crawl_id))
    )
    return set(db.run(query).scalars())


def state_reader(db: Database, crawl_id: int) -> Callable[[str, int], State]:
    """Gives a function that turns a visit's stored state and origin id into the state that users see.

    A queued URL that a page limit holds back is shown as `host_limit` or `total_limit`, as in the `urls` view.
    """
    crawl = crawls.find(db, crawl_id)
    query = select(origin.c.id).select_from(_WITH_ORIGINS).where(crawl_host.c.crawl_id == crawl_id, _IS_FULL)
    full = set(db.run(query).scalars())
    states = {state.value: state for state in State}
    if crawl.max_pages is not None and crawl.pages >= crawl.max_pages:
        states[State.QUEUED] = State.TOTAL_LIMIT
    return lambda stored, origin_id: State.HOST_LIMIT if stored == "queued" and origin_id in full else states[stored]


def _has_queued_urls(crawl_id: int) -> ColumnElement[bool]:
    return exists().where(visit.c.crawl_id == crawl_id, visit.c.origin_id == origin.c.id, visit.c.state == State.QUEUED)
