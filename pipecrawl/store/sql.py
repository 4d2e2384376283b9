"""Helpers that the query modules share.

The queries name no index. SQLite chooses well because the first migration tells it the shape of a
large folder, and tests/store/test_plans.py checks its choices.
"""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from sqlalchemy import BindParameter, ColumnElement, Executable, column, func, select, table

from pipecrawl.store.database import Database

urls_view = table("urls", *map(column, ("crawl_id", "url", "host", "state", "hops", "http_status", "detail")))
"""The columns that queries read from the public view."""


def stream(db: Database, query: Executable, **values: object) -> Iterator[Any]:
    """Yields the rows of a query, with `values` as its named parameters. Batches are much faster than single rows."""
    result = db.run(query, values)
    while rows := result.fetchmany(1000):
        yield from rows


def one_of(value: ColumnElement[Any], values: Iterable[object] | BindParameter[str]) -> ColumnElement[bool]:
    """Like `value.in_(values)`, but for any number of values: they are sent as one parameter, a JSON array."""
    array = values if isinstance(values, BindParameter) else json.dumps(list(values))
    return value.in_(select(func.json_each(array).table_valued("value").c.value))
