"""Follows the scheduler's list of workers, and keeps a connection to each one that can be used."""

import asyncio
import time
from collections.abc import Callable
from typing import Any, NoReturn

from pipecrawl.errors import PipecrawlError
from pipecrawl.model.events import Note
from pipecrawl.model.text import counted
from pipecrawl.options.settings import Settings
from pipecrawl.pipeline.cluster.client import cause_of, version_fault, within
from pipecrawl.pipeline.cluster.remote import Lost, RemoteWorker
from pipecrawl.pipeline.cluster.wire import TICK, Event, hang_ticks, worker_setup

_SECONDS_BETWEEN_TRIES = 10
_SECONDS_BETWEEN_TASKS = 2
_QUIET_TICKS = int(10 / TICK)
"""For this long, workers that are listed and not ready are taken to be starting."""


class Membership:
    def __init__(
        self,
        client: Any,
        settings: Settings,
        tell: Callable[[Note], None],
        on_report: Callable[[RemoteWorker, list[Event]], None],
        on_loss: Callable[[RemoteWorker, Lost], None],
    ) -> None:
        self.remotes: list[RemoteWorker] = []
        self._client, self._address, self._setup = client, settings.cluster, worker_setup(settings)
        self._tell, self._on_report, self._on_loss = tell, on_report, on_loss
        self._timeout_ticks = hang_ticks(settings)
        self._workers: dict[str, tuple[asyncio.Task[None], asyncio.Event]] = {}
        """By address: the task that serves it, and an event that is set when it leaves."""
        self._idle_ticks, self._said_waiting = 0, False
        self._next_task = 0.0

    async def run(self) -> NoReturn:
        listed = await self._list()
        self._tell(Note(f"Cluster {self._address}: {counted(len(listed), 'worker')}."))
        self._update(listed, announce=False)
        while True:
            self._note_idleness(listed)
            await asyncio.sleep(TICK)
            listed = await self._list()
            self._update(listed, announce=True)

    async def _list(self) -> set[str]:
        try:
            if self._client.status != "running":
                raise ConnectionError("the connection broke")
            self._look_busy()
            return set(await within(self._timeout_ticks, self._client.nthreads()))
        except Exception as error:
            raise PipecrawlError(
                f"Lost the Dask scheduler at {self._address}: {cause_of(error)}."
                " The crawl can go on here, or with --cluster again."
            ) from None

    def _look_busy(self) -> None:
        """A scheduler with an idle time-out closes when it sees no tasks, and calls to actors are not tasks."""
        if (now := time.monotonic()) >= self._next_task:
            self._next_task = now + _SECONDS_BETWEEN_TASKS
            self._client.submit(int, pure=False)

    def _update(self, listed: set[str], announce: bool) -> None:
        for address, (task, left) in list(self._workers.items()):
            if task.done():
                del self._workers[address]
                task.result()  # Raises this machine's own troubles, such as a full disk.
            elif address not in listed:
                left.set()
        for address in listed - self._workers.keys():
            left = asyncio.Event()
            self._workers[address] = asyncio.create_task(self._serve(address, left, announce)), left

    def _note_idleness(self, listed: set[str]) -> None:
        now = time.monotonic()
        if any(remote.is_ready(now) for remote in self.remotes):
            self._idle_ticks, self._said_waiting = 0, False
            return
        self._idle_ticks += 1
        if not self._said_waiting and (not listed or self._idle_ticks > _QUIET_TICKS):
            self._said_waiting = True
            state = "No worker of the cluster can take work" if listed else "The cluster has no workers"
            self._tell(Note(f"{state}. Waiting for one; to add one: dask worker {self._address}", warning=True))

    async def _serve(self, address: str, left: asyncio.Event, announce: bool) -> None:
        """Uses a worker until it is lost. If it is still listed then, `_update` calls this again."""
        connecting, leaving = asyncio.create_task(self._connect(address)), asyncio.create_task(left.wait())
        await asyncio.wait([connecting, leaving], return_when=asyncio.FIRST_COMPLETED)
        leaving.cancel()
        if connecting.cancel():
            return
        remote = connecting.result()
        if announce:
            self._tell(Note(f"Worker {address} joined."))
        self.remotes.append(remote)
        try:
            await remote.serve(self._on_report, left)
        except Lost as lost:
            self.remotes.remove(remote)
            held = f" Taking back {counted(len(remote.workload.jobs), 'request')}." if remote.workload.jobs else ""
            self._tell(Note(f"Lost worker {address} ({lost}).{held}", warning=True))
            await remote.close()
            self._on_loss(remote, lost)

    async def _connect(self, address: str) -> RemoteWorker:
        said = None
        while True:
            try:
                fault = await version_fault(self._client, address)
                if not fault:
                    return await RemoteWorker.open(self._client, address, self._setup)
            except Exception as error:
                fault = f"could not be set to work: {cause_of(error)}"
                await asyncio.sleep(2 * TICK)  # If it has just died, this task is cancelled before it complains.
            if fault != said:
                said = fault
                self._tell(Note(f"Worker {address} {fault}. It gets no work.", warning=True))
            await asyncio.sleep(_SECONDS_BETWEEN_TRIES)
