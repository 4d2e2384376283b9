"""Putting bodies into the cache, and clearing up after a stop between that and the commit that names them."""

import shutil
from pathlib import Path

from pipecrawl.store import cache
from pipecrawl.store.database import Database

_JOURNAL = f"{cache.PARTIAL}/journal"
_LATEST = (
    "SELECT r.url_id, r.sha256 FROM url u JOIN response r ON r.url_id = u.id"
    " WHERE u.text = ? ORDER BY r.id DESC LIMIT 1"
)


class CacheJournal:
    """Keeps a journal of the URLs whose files are in place and not yet committed."""

    def __init__(self, folder: Path) -> None:
        self._folder = str(folder)
        self._journal = (folder / _JOURNAL).open("ab", buffering=0)

    def place(self, partial: str, url: str) -> str:
        name = cache.cache_file(url)
        self._journal.write(f"{url}\n".encode())
        cache.replace(partial, f"{self._folder}/{name}")
        return name

    def committed(self) -> None:
        if self._journal.tell():
            self._journal.truncate(0)
            self._journal.seek(0)


def clear_up(db: Database) -> None:
    """Removes partial bodies, and squares the cache with the database. No worker may be running."""
    journal = db.folder / _JOURNAL
    listed = None
    for url in journal.read_text("utf-8", "replace").split("\n")[:-1] if journal.exists() else ():
        file = db.folder / cache.cache_file(url)
        latest = db.run(_LATEST, (url,)).first()
        if latest is None:
            listed = cache.listed_urls(db.folder) if listed is None else listed
            if url.encode() not in listed:
                file.unlink(missing_ok=True)
        elif not cache.is_intact(file, latest.sha256):
            db.run("UPDATE response SET cache_file = NULL WHERE url_id = ?", (latest.url_id,))
    db.commit()
    shutil.rmtree(db.folder / cache.PARTIAL, ignore_errors=True)
