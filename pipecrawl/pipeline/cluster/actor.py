"""The Dask actor: one on each worker for the length of a crawl.

Its methods are coroutines, which Dask runs on the worker's event loop, so jobs come in while a report is awaited.
They take and give one pickle, because Dask would otherwise walk through every record to choose a serializer.
"""

import asyncio
import pickle
import weakref
from collections.abc import Callable
from contextlib import suppress

from distributed import get_worker

from pipecrawl.model.jobs import Job, Result
from pipecrawl.pipeline.cluster.lease import stamp
from pipecrawl.pipeline.cluster.threads import WorkerThreads
from pipecrawl.pipeline.cluster.wire import TICK, Event, Finished, Report, linger


class Actor:
    async def open(self, worker_setup: bytes) -> bytes:
        """Gives the first report."""
        loop, news = asyncio.get_running_loop(), asyncio.Event()

        def wake() -> None:
            if not news.is_set():
                with suppress(RuntimeError):  # The worker has closed.
                    loop.call_soon_threadsafe(news.set)

        self._news, self._threads = news, WorkerThreads(pickle.loads(worker_setup), get_worker().local_directory, wake)
        # Dask drops an actor when its client goes, even by kill -9. The threads hold no reference to it.
        weakref.finalize(self, self._threads.lease.end)
        return pickle.dumps(Report(stamp(), []))

    async def add(self, jobs: bytes) -> None:
        self._add(pickle.loads(jobs))

    async def report(self, call: bytes) -> bytes | None:
        """Takes the stamp of the last report, which acknowledges it, and more jobs.

        Gives the next report, or None if the work here has ended.
        """
        threads, outbox = self._threads, self._threads.outbox
        acknowledged, jobs = pickle.loads(call)
        threads.uncalled_for = 0
        threads.lease.renew(acknowledged)
        self._add(jobs)
        await self._wait_until(lambda: bool(outbox), TICK)
        if not outbox.is_behind:
            await self._wait_until(lambda: not outbox.fetching, linger(len(outbox.fetching)))
        events: list[Event] = [
            Finished(each.job_id, pickle.dumps(each)) if isinstance(each, Result) else each for each in outbox.take()
        ]
        return None if threads.lease.ended else pickle.dumps(Report(stamp(), events))

    def _add(self, jobs: list[Job]) -> None:
        for job in jobs:
            self._threads.outbox.fetching.add(job.id)
            self._threads.add(job)

    async def _wait_until(self, condition: Callable[[], bool], most_seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(most_seconds):
                self._news.clear()
                while not condition():
                    await self._news.wait()
                    self._news.clear()
