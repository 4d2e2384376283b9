"""Decides which worker gets a job, and which URL is to blame for lost workers. No I/O, and no clock.

Always true:
- A job is waiting or in one workload, never both.
- A URL fails for a lost worker only if it was alone there, and had been on two lost workers before.
"""

from collections import Counter, OrderedDict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from pipecrawl.model.exchange import Fault, Reply
from pipecrawl.model.jobs import Job
from pipecrawl.model.reasons import Reason
from pipecrawl.model.wording import because
from pipecrawl.web.urls import host_of

_SUSPECT = 2
"""Losses after which a URL runs alone. Workers come and go, so one loss says nothing."""
BEHIND = 8
"""Fetched pages that a worker has yet to deliver before others help with its hosts."""
HOME_SECONDS = 60
"""How long an idle host keeps its worker. Its connections hardly last longer."""


@dataclass(eq=False)
class Workload:
    """One worker's share of the crawl."""

    jobs: dict[int, Job] = field(default_factory=dict)
    arrived: set[int] = field(default_factory=set)
    hosts: int = 0
    trial: int | None = None
    """The last job that it was given to run alone."""


class Placement:
    def __init__(self) -> None:
        self._waiting: deque[Job] = deque()
        self._suspects: deque[Job] = deque()
        self._cleared: Workload | None = None
        """The workload that is being emptied for the suspects."""
        self._homes: OrderedDict[str, tuple[Workload, float]] = OrderedDict()
        self._losses: Counter[int] = Counter()

    @property
    def has_waiting(self) -> bool:
        return bool(self._waiting or self._suspects)

    def add(self, job: Job) -> None:
        (self._suspects if self._losses[job.key] >= _SUSPECT else self._waiting).append(job)

    def assign(self, workloads: Sequence[Workload], now: float) -> list[tuple[Job, Workload]]:
        """Places what it can on `workloads`, which are those that may be given work now."""
        placed = []
        if self._suspects and workloads:
            workload = self._cleared = (
                self._cleared if self._cleared and self._cleared in workloads else min(workloads, key=_load)
            )
            if not workload.jobs:
                job = self._suspects.popleft()
                workload.jobs[job.id], workload.trial = job, job.id
                placed.append((job, workload))
        if not self._suspects:
            self._cleared = None
        free = [
            workload for workload in workloads if workload is not self._cleared and workload.trial not in workload.jobs
        ]
        while self._waiting and free:
            job = self._waiting.popleft()
            workload = self._home(host_of(job.request.url), free, now)
            if len(workload.arrived) >= BEHIND:
                workload = min(free, key=_load)
            workload.jobs[job.id] = job
            placed.append((job, workload))
        return placed

    def finish(self, workload: Workload, job_id: int) -> Job:
        """The job has ended, and its worker lives."""
        workload.arrived.discard(job_id)
        job = workload.jobs.pop(job_id)
        self._losses.pop(job.key, None)
        return job

    def lose(self, workload: Workload, suspicious: bool) -> list[tuple[Job, Reply]]:
        """Ends all that a lost worker held. `suspicious`: a URL could have been the cause."""
        results = []
        for job in workload.jobs.values():
            self._losses[job.key] += suspicious
            if suspicious and job.id == workload.trial:
                victims = f"{self._losses.pop(job.key)} workers"
                reply = Reply(
                    fault=Fault.FINAL, error=because(Reason.WORKER_CRASHED, fate="crashed or hung", victim=victims)
                )
            else:
                reply = Reply(fault=Fault.EXCUSED, error=because(Reason.WORKER_LOST))
            results.append((job, reply))
        workload.jobs.clear()
        return results

    def _home(self, host: str, free: list[Workload], now: float) -> Workload:
        """A host moves only to even out the number of hosts, which is how a worker that joins gets its share."""
        while self._homes and next(iter(self._homes.values()))[1] < now - HOME_SECONDS:
            self._homes.popitem(last=False)[1][0].hosts -= 1
        home = min(free, key=lambda workload: (workload.hosts, _load(workload)))
        if host in self._homes:
            former = self._homes.pop(host)[0]
            former.hosts -= 1
            if former in free and former.hosts <= home.hosts:
                home = former
        home.hosts += 1
        self._homes[host] = home, now
        return home


def _load(workload: Workload) -> int:
    return len(workload.jobs)
