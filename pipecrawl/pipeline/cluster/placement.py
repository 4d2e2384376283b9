"""Decides which worker gets a job, and which URL is to blame for lost workers. No I/O, and no clock.

Always true:
- A job is waiting or on one post, never both.
- A URL fails for a lost worker only if it was alone there, and had been on two lost workers before.
"""

from collections import Counter, OrderedDict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from pipecrawl.core.exchange import Fault, Reply
from pipecrawl.core.urls import host_of
from pipecrawl.pipeline.messages import Job

_SUSPECT = 2
"""Losses after which a URL runs alone. Workers come and go, so one loss says nothing."""
BEHIND = 8
"""Fetched pages that a worker has yet to deliver before others help with its hosts."""
HOME_SECONDS = 60
"""How long an idle host keeps its worker. Its connections hardly last longer."""


@dataclass(eq=False)
class Post:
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
        self._cleared: Post | None = None
        """The post that is being emptied for the suspects."""
        self._homes: OrderedDict[str, tuple[Post, float]] = OrderedDict()
        self._losses: Counter[int] = Counter()

    @property
    def has_waiting(self) -> bool:
        return bool(self._waiting or self._suspects)

    def add(self, job: Job) -> None:
        (self._suspects if self._losses[job.key] >= _SUSPECT else self._waiting).append(job)

    def assign(self, posts: Sequence[Post], now: float) -> list[tuple[Job, Post]]:
        """Places what it can on `posts`, which are those that may be given work now."""
        placed = []
        if self._suspects and posts:
            post = self._cleared = self._cleared if self._cleared and self._cleared in posts else min(posts, key=_load)
            if not post.jobs:
                job = self._suspects.popleft()
                post.jobs[job.id], post.trial = job, job.id
                placed.append((job, post))
        if not self._suspects:
            self._cleared = None
        free = [post for post in posts if post is not self._cleared and post.trial not in post.jobs]
        while self._waiting and free:
            job = self._waiting.popleft()
            post = self._home(host_of(job.request.url), free, now)
            if len(post.arrived) >= BEHIND:
                post = min(free, key=_load)
            post.jobs[job.id] = job
            placed.append((job, post))
        return placed

    def finish(self, post: Post, job_id: int) -> Job:
        """The job has ended, and its worker lives."""
        post.arrived.discard(job_id)
        job = post.jobs.pop(job_id)
        self._losses.pop(job.key, None)
        return job

    def lose(self, post: Post, suspicious: bool) -> list[tuple[Job, Reply]]:
        """Ends all that a lost worker held. `suspicious`: a URL could have been the cause."""
        results = []
        for job in post.jobs.values():
            self._losses[job.key] += suspicious
            if suspicious and job.id == post.trial:
                reply = Reply(fault=Fault.FINAL, detail=f"it crashed or hung {self._losses.pop(job.key)} workers")
            else:
                reply = Reply(fault=Fault.EXCUSED, detail="its worker was lost")
            results.append((job, reply))
        post.jobs.clear()
        return results

    def _home(self, host: str, free: list[Post], now: float) -> Post:
        """A host moves only to even out the number of hosts, which is how a worker that joins gets its share."""
        while self._homes and next(iter(self._homes.values()))[1] < now - HOME_SECONDS:
            self._homes.popitem(last=False)[1][0].hosts -= 1
        home = min(free, key=lambda post: (post.hosts, _load(post)))
        if host in self._homes:
            former = self._homes.pop(host)[0]
            former.hosts -= 1
            if former in free and former.hosts <= home.hosts:
                home = former
        home.hosts += 1
        self._homes[host] = home, now
        return home


def _load(post: Post) -> int:
    return len(post.jobs)
