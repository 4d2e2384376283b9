"""What a supervisor in a background thread shares with the thread that takes the crawl's pages."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing.util import Finalize

from pipecrawl.pipeline.workers import Worker

_TICK = 0.25
"""A wait without a time-out cannot be interrupted on Windows."""


@dataclass
class Caller:
    crawl_id: int | None = None
    """Set once the crawl runs."""
    storage: Worker | None = None
    """It takes the answers of `follow`. A restart replaces it, and may lose the answers that it had."""
    news: threading.Event = field(default_factory=threading.Event)
    """Set after each commit, and at the end."""
    ended: threading.Event = field(default_factory=threading.Event)
    stops: int = 0
    """The caller raises this. As with Ctrl-C, the first asks for a stop, and a second forces it."""

    def wait_for_news(self) -> None:
        while not self.news.wait(_TICK):
            pass

    @contextmanager
    def running(self, supervise: Callable[[], None]) -> Iterator[None]:
        """Leaving the block stops the crawl, and waits for that. So does the end of the program."""

        def run() -> None:
            try:
                supervise()
            finally:
                self.ended.set()
                self.news.set()

        def stop() -> None:
            try:
                # The garbage collector may close an abandoned loop in any thread, also in the supervisor's.
                while thread.is_alive() and threading.current_thread() is not thread and not self.ended.is_set():
                    self.stops = self.stops or 1
                    self.ended.wait(_TICK)
            except KeyboardInterrupt:
                self.stops = 2
                stop()
                raise

        thread = threading.Thread(target=run, name="pipecrawl supervisor", daemon=True)
        # Unlike atexit, this also runs in a child of multiprocessing, and always before that waits for our workers.
        stopping = Finalize(None, stop, exitpriority=100)
        try:
            thread.start()
            yield
        finally:
            stopping()
