"""The Dask actor: one on each worker for the length of a crawl.

Its methods are coroutines, which Dask runs on the worker's event loop, so jobs come in while a report is awaited.
They take and give one pickle, because Dask would otherwise walk through every record to choose a serializer.
"""

import asyncio
import pickle
import weakref
from contextlib import suppress

from distributed import get_worker

from pipecrawl.model.jobs import Result
from pipecrawl.pipeline.cluster.lease import stamp
from pipecrawl.pipeline.cluster.threads import WorkerThreads
from pipecrawl.pipeline.cluster.wire import TICK, Finished, Report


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
        for job in pickle.loads(jobs):
            self._threads.add(job)

    async def report(self, call: bytes) -> bytes | None:
        """Takes the stamp of the last report, which acknowledges it, and more jobs.

        Gives the next report as soon as there is news, or None if the work here has ended.
        """
        threads, (acknowledged, jobs) = self._threads, pickle.loads(call)
        threads.uncalled_for = 0
        threads.lease.renew(acknowledged)
        for job in jobs:
            threads.add(job)
        self._news.clear()
        if not threads.outbox:
            with suppress(TimeoutError):
                async with asyncio.timeout(TICK):
                    await self._news.wait()
        events = [
            Finished(event.job_id, pickle.dumps(event)) if isinstance(event, Result) else event
            for event in threads.outbox.take()
        ]
        return None if threads.lease.ended else pickle.dumps(Report(stamp(), events))
