"""The `url` table, which gives each URL one id for all the crawls of a folder."""

import json
from collections.abc import Iterable

from sqlalchemy import ColumnElement, ScalarSelect, bindparam, func, select

from pipecrawl.store.database import Database
from pipecrawl.store.schema import url
from pipecrawl.store.sql import one_of, stream

# Built once, and as a join instead of `one_of`, because a report runs it for every URL of the crawl.
_IDS = func.json_each(bindparam("ids")).table_valued("value")
_TEXTS = select(url.c.id, url.c.text).join_from(_IDS, url, url.c.id == _IDS.c.value)


def id_of(db: Database, text: str) -> int | None:
    return db.run(select(url.c.id).where(url.c.text == text)).scalar()


def ids_of(db: Database, texts: Iterable[str]) -> dict[str, int]:
    """Leaves out the URLs that the folder has never seen."""
    return dict(stream(db, select(url.c.text, url.c.id).where(one_of(url.c.text, texts))))


def texts_of(db: Database, ids: Iterable[int]) -> dict[int, str]:
    return dict(stream(db, _TEXTS, ids=json.dumps(list(ids))))


def highest_id(db: Database) -> int:
    return db.run(select(func.max(url.c.id))).scalar() or 0


def text_column(url_id: ColumnElement[int]) -> ScalarSelect[str]:
    """The URL for a column of ids. Unlike a join, this never tempts SQLite to start from the whole `url` table."""
    return select(url.c.text).where(url.c.id == url_id).scalar_subquery()
