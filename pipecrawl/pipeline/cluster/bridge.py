"""The process that stands in for the fetchers: to storage, a whole cluster looks like one of them.

Always true:
- Each job gets exactly one Result, after its notices and with its body in place; nothing follows that.
- A lost worker's jobs are given back only when its lease has run out, so it cannot send them later.
"""

import asyncio
import time
from pathlib import Path
from queue import SimpleQueue
from typing import NoReturn

from pipecrawl.model.events import Note
from pipecrawl.model.exchange import Fault, Reply
from pipecrawl.model.jobs import Arrived, Job, Result, Started
from pipecrawl.options.settings import Settings
from pipecrawl.pipeline.child import Child
from pipecrawl.pipeline.cluster.client import connect, run_quietly
from pipecrawl.pipeline.cluster.membership import Membership
from pipecrawl.pipeline.cluster.placement import Placement
from pipecrawl.pipeline.cluster.remote import Lost, RemoteWorker
from pipecrawl.pipeline.cluster.wire import Event, Piece, Trouble, Unchanged
from pipecrawl.pipeline.fetcher import made_conditional

_REST = 60
"""Seconds without work for a worker that had trouble of its own."""


def run(child: Child, settings: Settings) -> None:
    run_quietly(_Bridge(child).run(settings))


class _Bridge:
    """All of it runs on the event loop, but for two threads that wait on the other processes' queues."""

    def __init__(self, child: Child) -> None:
        self._child, self._inbox = child, child.queues.inbox
        self._placement = Placement()
        self._remotes: list[RemoteWorker] = []
        self._unchanged: SimpleQueue[tuple[Job, Reply]] = SimpleQueue()

    async def run(self, settings: Settings) -> NoReturn:
        self._child.spawn(self._drain_jobs, asyncio.get_running_loop())
        self._child.spawn(self._feed_parser)
        client = await connect(str(settings.cluster), settings.timeout)
        membership = Membership(client, settings, self._child.tell, self._relay, self._take_back)
        self._remotes = membership.remotes
        await membership.run()

    def _drain_jobs(self, loop: asyncio.AbstractEventLoop) -> None:
        while True:
            loop.call_soon_threadsafe(self._add, made_conditional(self._child.queues.jobs[0].get(), self._child.folder))

    def _feed_parser(self) -> None:
        while True:
            self._child.queues.fetched.put(self._unchanged.get())

    def _add(self, job: Job) -> None:
        self._placement.add(job)
        self._dispatch()

    def _dispatch(self) -> None:
        if self._placement.has_waiting:
            now = time.monotonic()
            ready = {remote.workload: remote for remote in self._remotes if remote.is_ready(now)}
            for job, workload in self._placement.assign(list(ready), now):
                ready[workload].give(job)

    def _relay(self, remote: RemoteWorker, events: list[Event]) -> None:
        """Even an idle worker reports every tick, so jobs that wait are looked at again here."""
        workload, finish = remote.workload, self._placement.finish
        for event in events:
            match event:
                case Started():
                    self._inbox.put(event)
                case Arrived():
                    workload.arrived.add(event.job_id)
                    self._inbox.put(event)
                case Piece(job_id, data):
                    with Path(workload.jobs[job_id].file).open("ab") as file:
                        file.write(data)
                case Result():
                    finish(workload, event.job_id)
                    self._inbox.put(event)
                case Unchanged(job_id, reply):
                    self._unchanged.put((finish(workload, job_id), reply))
                case Trouble(job_id, cause):
                    self._rest(remote, cause)
                    excuse = Reply(fault=Fault.EXCUSED, detail="its worker had trouble")
                    self._abandon(finish(workload, job_id), excuse)
        self._dispatch()

    def _rest(self, remote: RemoteWorker, cause: str) -> None:
        now = time.monotonic()
        if now >= remote.resting_until:
            remote.resting_until = now + _REST
            self._child.tell(Note(f"Worker {remote.address}: {cause} It gets no work for {_REST} s.", warning=True))

    def _take_back(self, remote: RemoteWorker, lost: Lost) -> None:
        for job, reply in self._placement.lose(remote.workload, lost.suspicious):
            self._abandon(job, reply)

    def _abandon(self, job: Job, reply: Reply) -> None:
        Path(job.file).unlink(missing_ok=True)
        self._inbox.put(Result(job.id, reply))
