"""A fetcher process: threads that each turn a job into a file and a reply."""

import json
import threading
from collections.abc import Callable
from pathlib import Path

from pipecrawl.model.exchange import Reply, header_values
from pipecrawl.model.jobs import Arrived, Job, Result, Started
from pipecrawl.model.states import Task
from pipecrawl.net.client import Client
from pipecrawl.options.settings import Settings
from pipecrawl.pipeline.child import Child
from pipecrawl.store import cache

_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


def run(child: Child, settings: Settings) -> None:
    client = Client(settings)
    for slot in range(client.threads):
        child.spawn(_serve, child, client, slot)
    threading.Event().wait()


def _serve(child: Child, client: Client, slot: int) -> None:
    jobs, fetched, inbox = child.queues.jobs[child.number], child.queues.fetched, child.queues.inbox
    while True:
        job = jobs.get()
        child.slots[slot] = job.key
        job = made_conditional(job, child.folder)
        reply = fetch(client, job, inbox.put)
        child.slots[slot] = 0
        if reply is not None:
            fetched.put((job, reply))


def made_conditional(job: Job, folder: Path) -> Job:
    """Adds the cached copy's validators if its file is intact; otherwise the job forgets the copy."""
    if job.copy is None:
        return job
    stored = json.loads(job.copy.headers)
    conditions = tuple((ask, value) for name, ask in _VALIDATORS.items() for value in header_values(stored, name)[:1])
    if not conditions or not cache.is_intact(folder / job.copy.file, job.copy.sha256):
        return job._replace(copy=None)
    return job._replace(request=job.request._replace(headers=job.request.headers + conditions))


def fetch(client: Client, job: Job, tell: Callable[[Started | Arrived | Result], None]) -> Reply | None:
    """Makes the request and tells storage. Gives the reply if it has yet to be parsed."""
    reply = client.fetch(job.request, Path(job.file), lambda: tell(Started(job.id)) if job.timed else None)
    if reply.status == 304 and job.copy:
        reply = reply._replace(unchanged=True)
    task = job.request.task
    if not (reply.unchanged or (reply.ok and (task is Task.SITEMAP or (task is Task.PAGE and reply.html)))):
        tell(Result(job.id, reply))
        return None
    cookies = tuple(pair for pair in reply.headers if pair[0].lower() == "set-cookie")
    tell(Arrived(job.id, Reply(reply.status, cookies)))
    return reply
