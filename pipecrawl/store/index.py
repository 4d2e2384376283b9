"""index.db: what has been derived from bodies, kept by their digest so that no body is read twice.

It holds nothing of its own, so one that is damaged or from another version is simply begun again. Each write is a short
transaction, so that several commands can use it at once, and an interrupted one keeps what it has done.
"""

import json
import sqlite3
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Column, Index, LargeBinary, MetaData, Table, Text, delete, insert

from pipecrawl.errors import PipecrawlError
from pipecrawl.store.database import Database, Tell
from pipecrawl.store.sql import one_of
from pipecrawl.version import VERSION

FILE_NAME = "index.db"
FORMAT = 1
"""Raise it when a change to the code changes what is derived from a body."""

_APPLICATION_ID = int.from_bytes(b"pcix")
_USER_VERSION = zlib.crc32(f"{VERSION} {FORMAT}".encode()) >> 1

T = TypeVar("T")

_derived = Table(
    "derived",
    MetaData(),
    Column("sha256", Text, nullable=False),
    Column("context", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("value", LargeBinary, nullable=False),  # Compressed JSON.
    Index("derived_by_key", "sha256", "context", "kind", unique=True),
)
# Text, because they run for each page.
_WHERE = " FROM derived WHERE sha256 = ? AND context = ? AND kind = ?"


class Key(NamedTuple):
    sha256: str
    context: str
    """A digest of all else that the value depends on, such as the page's URL."""


class _UnusableError(Exception):
    def __init__(self, cause: str, is_damaged: bool = False) -> None:
        super().__init__(cause)
        self.is_damaged = is_damaged


def packed(value: object) -> bytes:
    """A value as `BodyIndex.write` takes it. Workers do this."""
    return zlib.compress(json.dumps(value, separators=(",", ":")).encode(), 1)


class BodyIndex:
    def __init__(self, reader: Database, writer: Database) -> None:
        self._reader, self._writer = reader, writer

    def has(self, key: Key, kind: str) -> bool:
        with _watched():
            return bool(self._reader.rows(f"SELECT 1{_WHERE}", (*key, kind)))

    def read(self, key: Key, kind: str) -> Any:
        """None if there is no such value."""
        with _watched():
            rows = self._reader.rows(f"SELECT value{_WHERE}", (*key, kind))
            return json.loads(zlib.decompress(rows[0][0])) if rows else None

    def write(self, bodies: Iterable[tuple[Key, dict[str, bytes]]]) -> None:
        """Each body comes with its values by their kind."""
        rows = [{**key._asdict(), "kind": kind, "value": each[kind]} for key, each in bodies for kind in each]
        with _watched():
            if rows:
                self._writer.run(insert(_derived).prefix_with("OR REPLACE"), rows)
                self._writer.commit()
            self._reader.commit()  # Its next snapshot has the new rows.


def use(folder: Path, work: Callable[[BodyIndex], T], tell: Tell) -> T:
    """Runs `work` with the folder's index. If that turns out to be of no use, `work` is run again with a new one."""
    path = folder / FILE_NAME
    for may_rebuild in (True, False):
        try:
            with _opened(path) as index:
                return work(index)
        except _UnusableError as error:
            if not (error.is_damaged and may_rebuild):
                tell(f"{FILE_NAME} cannot be used ({error}), so a temporary index is built instead.")
                break
            tell(f"{FILE_NAME} is damaged, so it is built again.")
            _remove(path)
    try:
        with tempfile.TemporaryDirectory() as elsewhere, _opened(Path(elsewhere, FILE_NAME)) as index:
            return work(index)
    except (_UnusableError, OSError) as error:
        raise PipecrawlError(f"Cannot build a temporary index ({error}). Check the free space.") from None


def keep_only(folder: Path, digests: Iterable[str]) -> None:
    """Deletes what was derived from any other body. An index that cannot be used is left to the next audit."""
    if (path := folder / FILE_NAME).exists():
        with suppress(_UnusableError), _opened(path) as index, _watched():
            index._writer.run(delete(_derived).where(~one_of(_derived.c.sha256, digests)))
            index._writer.commit()


@contextmanager
def _opened(path: Path) -> Iterator[BodyIndex]:
    with ExitStack() as stack:
        with _watched():
            path.open("ab").close()
            with Database(path, write=False) as db:
                is_empty = db.run("SELECT 1 FROM sqlite_master").first() is None
                if not is_empty and db.run("PRAGMA application_id").scalar() != _APPLICATION_ID:
                    raise _UnusableError("it belongs to another program")
            writer = stack.enter_context(Database(path, write=True))
            if writer.run("PRAGMA user_version").scalar() != _USER_VERSION:
                _derived.drop(writer.connection, checkfirst=True)
                _derived.create(writer.connection)
                writer.run(f"PRAGMA application_id = {_APPLICATION_ID}")
                writer.run(f"PRAGMA user_version = {_USER_VERSION}")
            writer.commit()
            reader = stack.enter_context(Database(path, write=False))
        yield BodyIndex(reader, writer)


@contextmanager
def _watched() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _UnusableError(error.strerror or str(error)) from None
    except (zlib.error, sqlite3.OperationalError) as error:
        raise _UnusableError(str(error), is_damaged=True) from None
    except PipecrawlError as error:
        cause = error.__cause__ or error.__context__ or error
        code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
        raise _UnusableError(str(cause), code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)) from None


def _remove(path: Path) -> None:
    for file in (path, Path(f"{path}-wal"), Path(f"{path}-shm")):
        with suppress(OSError):
            file.unlink()
