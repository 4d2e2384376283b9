"""Finding a crawl's URLs by state, by host or by a piece of their text."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, UnaryExpression, exists, false, func, or_, select
from sqlalchemy.sql.operators import custom_op

from pipecrawl.model.states import Role, State
from pipecrawl.options.plan import stored_settings
from pipecrawl.store import crawls, hosts
from pipecrawl.store.database import Database
from pipecrawl.store.schema import origin, url, visit
from pipecrawl.store.sql import one_of
from pipecrawl.web import spellings


class Filter(NamedTuple):
    text: str = ""
    state: State | None = None
    host: str = ""
    """It may have a port."""


class UrlSearch:
    """Searches one range of ids at a time, so that the caller can stop when it has enough or its time is up."""

    def __init__(self, db: Database, crawl_id: int, wanted: Filter) -> None:
        self._db = db
        self.last_id: int = db.run(select(func.max(visit.c.url_id)).where(visit.c.crawl_id == crawl_id)).scalar() or 0
        conditions, same_url = list(_visit_conditions(db, crawl_id, wanted)), url.c.id == visit.c.url_id
        settings = stored_settings(crawls.find(db, crawl_id).settings)
        has_text = or_(*map(_has, spellings.of_piece(wanted.text, settings.strip_param, settings.renders)))
        if not wanted.text:
            self._query = select(visit.c.url_id).where(*conditions)
        elif wanted.state or wanted.host:
            self._query = select(visit.c.url_id).where(*conditions, exists().where(same_url, has_text))
        else:
            # With no other test to thin out the visits, reading the texts in order is faster than looking each one up.
            self._query = select(url.c.id).where(has_text, exists().where(same_url, *conditions))

    def ids(self, after: int, up_to: int, limit: int) -> list[int]:
        """The lowest matching ids in the range."""
        [url_id] = self._query.selected_columns
        query = self._query.where(url_id > after, url_id <= up_to).order_by(url_id).limit(limit)
        return list(self._db.run(query).scalars())


def _visit_conditions(db: Database, crawl_id: int, wanted: Filter) -> Iterator[ColumnElement[bool]]:
    state, origin_id = _unindexed(visit.c.state), _unindexed(visit.c.origin_id)
    yield visit.c.crawl_id == crawl_id
    yield visit.c.role < Role.SITEMAP
    if wanted.state in (State.QUEUED, State.HOST_LIMIT, State.TOTAL_LIMIT):
        # All three are stored as `queued`, and the origin decides which one is shown.
        state_of = hosts.state_reader(db, crawl_id)
        ids = [each for each in db.run(select(origin.c.id)).scalars() if state_of(State.QUEUED, each) == wanted.state]
        yield (state == State.QUEUED) & one_of(origin_id, ids) if ids else false()
    elif wanted.state:
        yield state == wanted.state
    if wanted.host:
        yield origin_id.in_(select(origin.c.id).where(_is_on(wanted.host)))


def _has(piece: spellings.Piece) -> ColumnElement[bool]:
    return (url.c.text.endswith if piece.is_end else url.c.text.contains)(piece.text, autoescape=True)


def _is_on(typed: str) -> ColumnElement[bool]:
    host, origins = spellings.of_host(typed)
    return origin.c.text.in_(origins) if origins else origin.c.host == host


def _unindexed(column: ColumnElement[Any]) -> ColumnElement[Any]:
    """SQLite uses no index for `+column`. It then reads by primary key, in the order of ids, and can stop early."""
    return UnaryExpression(column, operator=custom_op("+"), type_=column.type)
