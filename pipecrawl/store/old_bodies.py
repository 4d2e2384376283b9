"""The history folder: the bodies that later crawls have replaced in the cache, gzipped and named by their SHA-256."""

import gzip
import hashlib
import zlib
from contextlib import suppress
from pathlib import Path

from pipecrawl.store import cache
from pipecrawl.store.by_digest import HISTORY
from pipecrawl.web import media

_DRAFT = ".partial"
_LEVEL = 3
"""The crawl waits for the compression. On Python's manual, level 6 takes twice the time and saves an eighth."""
_PIECE = 2**20


def keep(folder: Path, file: str, sha256: str, content_type: str | None) -> None:
    """Copies a cached file into the history, if it is HTML or text and still has that digest.

    Only the holder of the folder's lock may call this. The copy appears whole, or not at all.
    """
    try:
        source = (folder / file).open("rb")
    except OSError:  # A copy that is lost must not keep the crawl from replacing it.
        return
    with source:
        piece, digest = source.read(_PIECE), hashlib.sha256()
        if not (media.essence(content_type).startswith("text/") or media.is_html(content_type, piece)):
            return
        try:
            (folder / HISTORY.name).mkdir(exist_ok=True)
        except FileExistsError:  # The user has a file of that name. `diff --content` then warns of the missing body.
            return
        draft = folder / HISTORY.name / _DRAFT
        with draft.open("wb") as out, gzip.GzipFile("", "wb", _LEVEL, out) as packed:
            while piece:
                digest.update(piece)
                packed.write(piece)
                piece = source.read(_PIECE)
    if digest.hexdigest() == sha256:
        cache.replace(draft, folder / HISTORY.file(sha256))
    else:
        draft.unlink()


def read(folder: Path, sha256: str) -> bytes | None:
    """None if the body is not there, or is damaged."""
    with suppress(OSError, EOFError, zlib.error):
        body = gzip.decompress((folder / HISTORY.file(sha256)).read_bytes())
        if hashlib.sha256(body).hexdigest() == sha256:
            return body
    return None


def size(folder: Path) -> tuple[int, int]:
    """How many bodies there are, and how many bytes they take."""
    count = total = 0
    for file in HISTORY.files(folder):
        with suppress(FileNotFoundError):  # `forget` may be running.
            count, total = count + 1, total + file.stat().st_size
    return count, total


def drop_draft(folder: Path) -> None:
    with suppress(OSError):
        (folder / HISTORY.name / _DRAFT).unlink()
