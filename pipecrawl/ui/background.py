"""Computes slow answers in background threads, and keeps each result until the database changes."""

import math
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")

_MOST_KEPT = 8
_ABANDONED_AFTER = 5


@dataclass
class _Job:
    revision: Hashable
    future: Future[Any] = field(default_factory=Future)
    awaited_until: float = math.inf
    """Until this time, a browser is assumed to be waiting for the result."""

    def is_usable(self, revision: Hashable) -> bool:
        # During a crawl, every result is out of date by the time it is ready. A waiting browser still gets it.
        if not self.future.done() or time.monotonic() < self.awaited_until:
            return True
        return self.revision == revision and self.future.exception() is None

    def run(self, work: Callable[[], object]) -> None:
        try:
            self.future.set_result(work())
        except Exception as error:
            self.future.set_exception(error)


class BackgroundJobs:
    def __init__(self) -> None:
        self._jobs: dict[Hashable, _Job] = {}
        self._lock = threading.Lock()

    def ask(self, question: Hashable, revision: Hashable, work: Callable[[], T], seconds: float) -> T | None:
        """Returns the result of `work`, or raises its error. Returns None if it needs more than `seconds`."""
        with self._lock:
            job = self._jobs.pop(question, None)
            if job is None or not job.is_usable(revision):
                job = _Job(revision)
                # This is a daemon thread because Python waits for an executor's threads after Ctrl-C.
                threading.Thread(target=job.run, args=(work,), daemon=True).start()
            self._jobs[question] = job
            if len(self._jobs) > _MOST_KEPT:
                del self._jobs[next(iter(self._jobs))]
        if not wait([job.future], seconds).done:
            job.awaited_until = time.monotonic() + _ABANDONED_AFTER
            return None
        job.awaited_until = -math.inf
        answer: T = job.future.result()
        return answer
