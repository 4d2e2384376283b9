"""Answers that can take longer than a view may: worked out in the background, and kept while they are true."""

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
    owed_until: float = math.inf
    """Until then somebody is waiting for it."""

    def serves(self, revision: Hashable) -> bool:
        # A running crawl outdates every answer before it is ready, so whoever waited gets it all the same.
        if not self.future.done() or time.monotonic() < self.owed_until:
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
        """What `work` gives or raises. None if it takes longer than `seconds`: ask again."""
        with self._lock:
            job = self._jobs.pop(question, None)
            if job is None or not job.serves(revision):
                job = _Job(revision)
                # Not an executor's thread, which would hold up Ctrl-C.
                threading.Thread(target=job.run, args=(work,), daemon=True).start()
            self._jobs[question] = job
            if len(self._jobs) > _MOST_KEPT:
                del self._jobs[next(iter(self._jobs))]
        if not wait([job.future], seconds).done:
            job.owed_until = time.monotonic() + _ABANDONED_AFTER
            return None
        job.owed_until = -math.inf
        answer: T = job.future.result()
        return answer
