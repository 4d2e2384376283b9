"""Opening crawl.db: checked before it is touched, created and upgraded by the migrations."""

import os
import sqlite3
from collections.abc import Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from sqlalchemy import CursorResult, Executable, NullPool, create_engine, event
from sqlalchemy.engine import ExceptionContext

from pipecrawl.errors import InputError, PipecrawlError
from pipecrawl.store.lock import writer_lock
from pipecrawl.store.schema import APPLICATION_ID, REVISION

FILE_NAME = "crawl.db"
# Checking every page of a larger file would delay `resume` by seconds.
LARGEST_CHECKED = 64 * 2**20

_WRITER_PRAGMAS = ("synchronous = NORMAL", "cache_size = -65536", "wal_autocheckpoint = 8000")
_START_AFRESH = "It was left untouched. Move it away, or choose another folder with --dir."


class Database:
    """One connection, for one thread. It sees one snapshot from its first statement until `commit`."""

    def __init__(self, path: Path, write: bool) -> None:
        self.path, self.folder = path, path.parent
        engine = create_engine("sqlite://", creator=lambda: _connect(path, write), poolclass=NullPool)
        # A read that turns into a write fails at once, whatever the busy timeout, so writers lock up front.
        event.listen(engine, "begin", lambda _: self.driver.execute("BEGIN IMMEDIATE" if write else "BEGIN"))
        event.listen(engine, "handle_error", self._explain)
        self.connection = engine.connect()
        self.driver: sqlite3.Connection = self.connection.connection.driver_connection  # type: ignore[assignment]

    def run(
        self, statement: str | Executable, values: Sequence[Any] | Mapping[str, Any] = ()
    ) -> "CursorResult[*tuple[Any, ...]]":
        """Runs SQL text or a Core statement. A list of tuples runs it once for each. Rows are read lazily."""
        if isinstance(statement, str):
            return self.connection.exec_driver_sql(statement, values)
        return self.connection.execute(statement)

    def rows(self, query: str, values: Sequence[Any]) -> list[tuple[Any, ...]]:
        """For queries that run for each page. `run` would take longer to describe the columns than to read them."""
        if not self.connection.in_transaction():
            self.connection.begin()
        try:
            return self.driver.execute(query, values).fetchall()
        except sqlite3.Error as error:
            if cause := explain(error, self.path):
                raise PipecrawlError(cause) from error
            raise

    def commit(self) -> None:
        self.connection.commit()

    def close(self) -> None:
        """Drops whatever was not committed."""
        self.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _explain(self, context: ExceptionContext) -> PipecrawlError | None:
        error = context.original_exception
        cause = explain(error, self.path) if isinstance(error, sqlite3.Error) else None
        return PipecrawlError(cause) if cause else None


def explain(error: sqlite3.Error, path: Path) -> str | None:
    """Words for a fault of the file or the disk; None for a fault of the statement."""
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_NOTADB:
            return f"{path} is not a pipecrawl database. {_START_AFRESH}"
        case sqlite3.SQLITE_CORRUPT:
            return f"{path} is damaged ({error}). {_START_AFRESH}"
        case sqlite3.SQLITE_BUSY:
            return f"{path} is locked by another program. Close that program and try again."
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY:
            return f"Cannot use {path}: {error}. Check the free space and the permissions."
    return None


def exists(folder: Path) -> bool:
    path = folder / FILE_NAME
    return path.exists() and (path.is_dir() or path.stat().st_size > 0)


def no_crawl(folder: Path) -> InputError:
    return InputError(f"There is no crawl in {folder.absolute()}. Begin one with: pipecrawl start URL")


def open_reader(folder: Path) -> Database:
    if not exists(folder):
        raise no_crawl(folder)
    if check(folder) < REVISION:
        with writer_lock(folder):
            prepare(folder)
    return Database(folder / FILE_NAME, write=False)


def open_writer(folder: Path) -> Database:
    """For the holder of the folder's lock, once it has called `prepare`."""
    return Database(folder / FILE_NAME, write=True)


def prepare(folder: Path) -> None:
    """Creates, or checks and upgrades, the database. For the holder of the folder's lock."""
    path = folder / FILE_NAME
    if not exists(folder):
        _create(path)
    elif check(folder, every_page=path.stat().st_size <= LARGEST_CHECKED) < REVISION:
        _migrate(path)


def check(folder: Path, every_page: bool = False) -> str:
    """Gives the file's revision, or refuses a foreign, damaged or newer file without writing to it."""
    path = folder / FILE_NAME
    with Database(path, write=False) as db:
        ours = db.run("PRAGMA application_id").scalar() == APPLICATION_ID
        if not ours or not db.run("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").first():
            raise PipecrawlError(f"{path} is not a pipecrawl database. {_START_AFRESH}")
        revision = str(db.run("SELECT max(version_num) FROM alembic_version").scalar())
        if not (revision.isdigit() and len(revision) == len(REVISION) and "0001" <= revision <= REVISION):
            raise PipecrawlError(f"{path} was written by a newer pipecrawl, and was left untouched. Upgrade pipecrawl.")
        if every_page and db.run("PRAGMA quick_check(1)").scalar() != "ok":
            raise PipecrawlError(f"{path} is damaged (it fails SQLite's own check). {_START_AFRESH}")
    return revision


def _create(path: Path) -> None:
    """Builds the file under another name, so that a kill leaves either no database or a whole one."""
    draft = path.with_name(".pipecrawl-new.db")
    for stale in (draft, *(Path(f"{file}-{end}") for file in (draft, path) for end in ("journal", "wal", "shm"))):
        stale.unlink(missing_ok=True)
    draft.touch()
    _migrate(draft)
    draft.replace(path)


def _migrate(path: Path) -> None:
    from alembic import command, config  # Slow to import, and seldom needed.

    with Database(path, write=True) as db:
        db.run(f"PRAGMA application_id = {APPLICATION_ID}")
        setup = config.Config(attributes={"connection": db.connection})
        setup.set_main_option("script_location", str(resources.files("pipecrawl.migrations")).replace("%", "%%"))
        command.upgrade(setup, "head")
        db.commit()


def _connect(path: Path, write: bool) -> sqlite3.Connection:
    mode = "mode=rw" if write else _reading_mode(path)
    where = path.absolute().as_posix()
    # Not `as_uri`: SQLite refuses the host name that it gives a Windows share.
    uri = "file://" + quote(os.fsencode(where if where.startswith("/") else f"/{where}"), safe="/:")
    try:
        connection = sqlite3.connect(f"{uri}?{mode}", uri=True, isolation_level=None, timeout=10)
        for pragma in ("journal_mode = WAL", *_WRITER_PRAGMAS) if write else ("query_only = ON",):
            connection.execute(f"PRAGMA {pragma}")
    except sqlite3.Error as error:
        raise PipecrawlError(explain(error, path) or f"Cannot open {path}: {error}.") from None
    return connection


def _reading_mode(path: Path) -> str:
    if Path(f"{path}-wal").exists():
        return "mode=ro"  # Never folds a log into a file that may be foreign or damaged.
    # A read-only connection would leave its -wal and -shm files behind, or fail where it cannot make them.
    return "mode=rw" if os.access(path.parent, os.W_OK) else "immutable=1"
