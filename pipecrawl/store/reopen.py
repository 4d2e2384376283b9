"""What `resume` puts back in the queue before the pipeline starts."""

from pathlib import Path

from pipecrawl.core.states import Kind, State, Task
from pipecrawl.core.text import timestamp, unix_time
from pipecrawl.core.visit import FIRST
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
        for number, (url_id, fetched_at, file, size, sha256) in enumerate(rows):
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


def _survived(file: str, size: int, sha256: str | None) -> bool:
    try:
        return Path(file).stat().st_size == size and (sha256 is None or cache.is_intact(Path(file), sha256))
    except OSError:
        return False
