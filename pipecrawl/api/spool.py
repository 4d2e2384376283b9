"""Reads a long answer so that a slow consumer does not hold a snapshot of the database during a crawl.

SQLite cannot reuse its write-ahead log while a reader holds a snapshot, so the log would grow with every page.
A thread therefore owns the connection, and hands the items over in batches. Normally it stays two batches ahead
of the consumer. If a crawl is running, it writes the other batches to a temporary file and closes the connection.
If that file is full or cannot be written, the thread waits for the consumer and keeps the snapshot.
"""

import atexit
import pickle
import tempfile
import threading
import time
import zlib
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any

from pipecrawl.api.streams import fill_closed_descriptors
from pipecrawl.errors import PipecrawlError
from pipecrawl.store import lock
from pipecrawl.store.database import Database, open_reader

Answer = Callable[[Database], Generator[Any, None, None]]

LARGEST_FILE = 256 * 2**20
"""In bytes, after compression. It keeps an endless query from filling the disk."""
CHECK_SECONDS = 1.0
"""How often a waiting thread checks whether a crawl is running."""
_BATCHES_IN_MEMORY = 2
_LONGEST_STOP = 2


def read(folder: Path, answer: Answer, batch_size: int = 100) -> Generator[Any, None, None]:
    """Yields what `answer` yields from one snapshot, and raises what it raises. The items must be picklable.

    The first item is handed over alone, so it can be a header that the caller takes at once to check the
    arguments. Closing or dropping the generator closes the connection.
    """
    fill_closed_descriptors()
    reader = _Reader(folder, answer, batch_size)
    atexit.register(reader.stop)  # Later in Python's exit, the thread could no longer close its connection.
    try:
        reader.start()
        while batch := reader.take():
            yield from batch
    finally:
        reader.stop()
        atexit.unregister(reader.stop)


class _Reader(threading.Thread):
    """The batches in memory are always older than those in the file."""

    def __init__(self, folder: Path, answer: Answer, batch_size: int) -> None:
        super().__init__(name="pipecrawl reader", daemon=True)
        self._folder, self._answer, self._batch_size = folder, answer, batch_size
        self._changed = threading.Condition()
        self._memory: deque[list[Any]] = deque()
        self._file: IO[bytes] | None = None
        self._read_at = self._write_at = 0
        self._db: Database | None = None
        self._error: BaseException | None = None
        self._finished = self._cancelled = self._crawl_is_running = False
        self._next_check = time.monotonic() + CHECK_SECONDS

    def run(self) -> None:
        try:
            with open_reader(self._folder) as db, closing(self._answer(db)) as items:
                self._put_all(db, items)
        except BaseException as error:
            self._error = error
        with self._changed:
            self._finished = True
            self._changed.notify_all()

    def take(self) -> list[Any]:
        """Returns the next batch, or an empty one at the end."""
        with self._changed:
            while not (self._memory or self._write_at or self._finished):
                self._changed.wait(0.2)  # Without a timeout, Windows would not deliver Ctrl-C.
            self._changed.notify_all()
            if self._memory:
                return self._memory.popleft()
            if self._file and self._write_at:
                return self._read_from(self._file)
        if self._error:
            raise self._error
        return []

    def stop(self) -> None:
        """Interrupts the query, and waits for the connection to close."""
        self._cancelled, give_up = True, time.monotonic() + _LONGEST_STOP
        # The garbage collector may close the generator in any thread, including this one.
        while self.is_alive() and threading.current_thread() is not self and time.monotonic() < give_up:
            with self._changed:
                self._changed.notify_all()
                if self._db:
                    self._db.driver.interrupt()
            self.join(0.01)
        if self._file:
            self._file.close()

    def _put_all(self, db: Database, items: Iterator[Any]) -> None:
        self._db, size = db, 1
        try:
            while batch := list(islice(items, size)):
                self._put(batch)
                size = self._batch_size
        except Exception:
            # SQLite refuses even to roll back while an interrupted query is open, and the traceback would keep it open.
            if not self._cancelled:
                raise
        finally:
            with self._changed:  # `stop` must not interrupt a connection that is being closed.
                self._db = None

    def _put(self, batch: list[Any]) -> None:
        with self._changed:
            while True:
                if self._cancelled:
                    raise PipecrawlError("The answer was closed before its end.")
                if not self._write_at and len(self._memory) < _BATCHES_IN_MEMORY:
                    self._memory.append(batch)
                    break
                if self._should_spool() and self._write(batch):
                    break
                self._changed.wait(CHECK_SECONDS)
            self._changed.notify_all()

    def _should_spool(self) -> bool:
        if not self._crawl_is_running and time.monotonic() >= self._next_check:
            self._crawl_is_running = lock.is_busy(self._folder)
            self._next_check = time.monotonic() + CHECK_SECONDS
        return self._crawl_is_running and self._write_at < LARGEST_FILE

    def _write(self, batch: list[Any]) -> bool:
        """Appends the batch to the file, and tells whether that worked."""
        record = pickle.dumps(zlib.compress(pickle.dumps(batch), 1))  # The outer pickle stores the length.
        with suppress(OSError):
            self._file = self._file or tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 (`stop` closes it)
            self._file.seek(self._write_at)
            if self._file.write(record) == len(record):
                self._write_at += len(record)
                return True
        return False

    def _read_from(self, file: IO[bytes]) -> list[Any]:
        file.seek(self._read_at)
        batch: list[Any] = pickle.loads(zlib.decompress(pickle.load(file)))
        self._read_at = file.tell()
        if self._read_at == self._write_at:  # The consumer has caught up, so the file's space is used again.
            self._read_at = self._write_at = 0
        return batch
