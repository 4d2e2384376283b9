"""What `resume` puts back in the queue, or has to look at again."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pipecrawl.model.states import Kind, Role, State, Task
from pipecrawl.model.text import timestamp, unix_time
from pipecrawl.model.visit import FIRST
from pipecrawl.store import cache
from pipecrawl.store.database import Database

RECENT_SECONDS = 120
"""Systems write files out within about 30 s, so a power cut can only take those of a crawl's last moments."""
HASHED = 500
"""So many of the last files are read; the other recent ones are judged by their size."""

_AS_NEW = f"state = '{State.QUEUED}', tries = 0, dead = 0, http_status = NULL, detail = NULL, redirect_id = NULL"
_NEWEST_FIRST = """
SELECT p.url_id, p.fetched_at, r.cache_file, r.bytes, r.sha256
FROM page p NOT INDEXED CROSS JOIN response r ON r.id = p.response_id WHERE p.crawl_id = ? ORDER BY p.id DESC"""
_HOST = "SELECT o.host FROM visit s JOIN origin o ON o.id = s.origin_id WHERE s.crawl_id = :crawl AND s.url_id = :url"
_UNSTORE = (
    "DELETE FROM page WHERE crawl_id = :crawl AND url_id = :url",
    "UPDATE crawl SET pages = pages - 1 WHERE id = :crawl",
    f"UPDATE crawl_host SET pages = pages - 1 WHERE crawl_id = :crawl AND host = ({_HOST})",
    # It goes first, so that it gets its own slot back. Its links stay, and will be counted again.
    f"UPDATE visit SET {_AS_NEW}, task = {Task.PAGE}, weight = {FIRST} WHERE crawl_id = :crawl AND url_id = :url",
    f"""UPDATE visit SET own_inlinks = max(0, own_inlinks - 1)
    WHERE crawl_id = :crawl AND origin_id NOT IN (SELECT id FROM origin WHERE host = ({_HOST})) AND url_id IN (
        SELECT target_id FROM link
        WHERE crawl_id = :crawl AND source_id = :url AND kind NOT IN ('{Kind.ASSET}', '{Kind.SITEMAP}'))""",
)


def requeue_lost_pages(db: Database, crawl_id: int) -> int:
    """Queues again the recent pages whose files did not survive, and says how many."""
    lost, since = [], None
    with db.run(_NEWEST_FIRST, (crawl_id,)) as rows:
        for number, (url_id, fetched_at, file, size, sha256) in enumerate(rows.yield_per(1000)):
            since = since or timestamp(unix_time(fetched_at) - RECENT_SECONDS)
            if fetched_at < since and number >= HASHED:
                break
            if file and not _survived(f"{db.folder}/{file}", size, sha256 if number < HASHED else None):
                lost.append({"crawl": crawl_id, "url": url_id})
    for values in lost:
        for statement in _UNSTORE:
            db.run(statement, values)
    return len(lost)


def requeue_failures(db: Database, crawl_id: int) -> None:
    """The visits get their tasks when the storage process judges them, so mark the crawl `unjudged`."""
    given_up = (
        "SELECT o.id FROM crawl_host h JOIN origin o USING (host) WHERE h.crawl_id = :crawl AND given_up NOT NULL"
    )
    for statement in (
        f"UPDATE visit SET {_AS_NEW}, turn = 0 WHERE crawl_id = :crawl AND state = '{State.FAILED}'",
        f"DELETE FROM robots_file WHERE crawl_id = :crawl AND (state = '{State.FAILED}' OR origin_id IN ({given_up}))",
        "UPDATE crawl_host SET given_up = NULL, waiting = NULL, waiting_until = NULL"
        " WHERE crawl_id = :crawl AND given_up NOT NULL",
    ):
        db.run(statement, {"crawl": crawl_id})


def follow_all_links(db: Database, crawl_id: int) -> Sequence[Sequence[int]]:
    """For when --obey-nofollow is dropped: the source and target of each link that it had held back."""
    where, values = "WHERE crawl_id = ? AND role = ?", (crawl_id, Role.NOFOLLOW)
    held = db.run(f"SELECT source_id, target_id FROM link {where}", values).all()
    if held:
        db.run(f"UPDATE link SET role = {Role.PAGE} {where}", values)
    return held


def redirects(db: Database, crawl_id: int) -> Sequence[Sequence[int]]:
    query = "SELECT url_id, redirect_id FROM visit WHERE crawl_id = ? AND redirect_id IS NOT NULL"
    return db.run(query, (crawl_id,)).all()


def pages_without_assets(db: Database, crawl_id: int) -> Sequence[Sequence[Any]]:
    """The id, cache file and type of each page that has no stored link to an asset."""
    query = """
    SELECT p.url_id, r.cache_file, r.content_type FROM page p JOIN response r ON r.id = p.response_id
    WHERE p.crawl_id = ? AND r.cache_file IS NOT NULL AND NOT EXISTS (
        SELECT 1 FROM link l WHERE l.crawl_id = p.crawl_id AND l.source_id = p.url_id AND l.kind = ?)"""
    return db.run(query, (crawl_id, Kind.ASSET)).all()


def _survived(file: str, size: int, sha256: str | None) -> bool:
    try:
        found = os.stat(file).st_size  # noqa: PTH116 (pathlib would double the cost)
        return found == size and (sha256 is None or cache.is_intact(Path(file), sha256))
    except OSError:
        return False
