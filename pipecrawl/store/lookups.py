"""What several answers need to know about a crawl: its seeds, its limits, and the text of its URLs."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pipecrawl.model.states import State, Status
from pipecrawl.store import crawls
from pipecrawl.store.database import Database
from pipecrawl.store.lock import is_busy
from pipecrawl.web import urls


def select(db: Database, sql: str, *values: object) -> Iterator[Any]:
    """The rows of a query, fetched in batches, which is much faster than one by one."""
    result = db.run(sql, values)
    while rows := result.fetchmany(1000):
        yield from rows


def settings_of(crawl: crawls.Crawl) -> dict[str, Any]:
    return dict(json.loads(crawl.settings))


def seeds_of(crawl: crawls.Crawl) -> list[str]:
    """The normalized seeds, in order and without repeats."""
    settings = settings_of(crawl)
    targets = (urls.normalize(seed, strip=settings.get("strip_param", ())) for seed in settings["seeds"])
    return list(dict.fromkeys(target.url for target in targets if target))


def true_status(db: Database, crawl: crawls.Crawl) -> Status:
    """The stored status, corrected for a crawl that was killed. A writer corrects all others as it begins."""
    killed = crawl.status == Status.RUNNING and not is_busy(db.folder)
    return Status.INTERRUPTED if killed else Status(crawl.status)


def state_reader(db: Database, crawl_id: int) -> Callable[[str, int], State]:
    """A function from a stored state and an origin's id to the state that users see, as in the `urls` view."""
    crawl = crawls.find(db, crawl_id)
    full = set(
        db.run(
            "SELECT o.id FROM crawl_host h JOIN origin o ON o.host = h.host"
            " WHERE h.crawl_id = ? AND h.pages >= h.page_limit",
            (crawl_id,),
        ).scalars()
    )
    states = {state.value: state for state in State}
    if crawl.max_pages is not None and crawl.pages >= crawl.max_pages:
        states[State.QUEUED] = State.TOTAL_LIMIT
    return lambda stored, origin_id: State.HOST_LIMIT if stored == "queued" and origin_id in full else states[stored]


def id_of(db: Database, url: str) -> int | None:
    return db.run("SELECT id FROM url WHERE text = ?", (url,)).scalar()


def texts_of(db: Database, ids: Iterable[int]) -> dict[int, str]:
    query = "SELECT u.id, u.text FROM json_each(?) j JOIN url u ON u.id = j.value"
    return dict(select(db, query, json.dumps(list(ids))))


def redirects_of(db: Database, crawl_id: int) -> dict[int, int]:
    query = (
        "SELECT url_id, redirect_id FROM visit INDEXED BY visit_by_redirect"
        " WHERE crawl_id = ? AND redirect_id IS NOT NULL"
    )
    return dict(select(db, query, crawl_id))


def chain_from(url_id: int, redirect: Callable[[int], int | None]) -> list[int]:
    """A URL and all that it redirects to. A loop ends with the URL that comes round again."""
    chain = {url_id: None}
    while (target := redirect(url_id)) is not None:
        if target in chain:
            return [*chain, target]
        url_id, chain[target] = target, None
    return list(chain)
