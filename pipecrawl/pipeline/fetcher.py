"""A fetcher process: threads that each turn a job into a file and a reply."""

import json
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue

from pipecrawl.model.exchange import Fault, Reply, header
from pipecrawl.model.jobs import Arrived, Job, Result, Started
from pipecrawl.model.reasons import Reason
from pipecrawl.model.tasks import TRAITS, Format
from pipecrawl.model.wording import because
from pipecrawl.net.client import Client
from pipecrawl.options.settings import Settings
from pipecrawl.pipeline.channel import Sender
from pipecrawl.pipeline.child import Child
from pipecrawl.store import cache
from pipecrawl.web import media, revalidation, walls


def run(child: Child, settings: Settings) -> None:
    client, jobs = Client(settings), SimpleQueue[Job]()
    to_storage, to_parsers = Sender(child.queues.inbox, child.spawn), Sender(child.queues.fetched, child.spawn)

    def serve(slot: int) -> None:
        while True:
            job = jobs.get()
            child.slots[slot] = job.key
            job = made_conditional(job, child.folder)
            reply = fetch(client, job, child.folder, to_storage.send)
            child.slots[slot] = 0
            if reply is not None:
                to_parsers.send((job, reply))

    for slot in range(client.threads):
        child.spawn(serve, slot)
    while True:  # This thread does nothing else, so storage never has to wait to send.
        for job in child.queues.jobs[child.number].get():
            jobs.put(job)


def made_conditional(job: Job, folder: Path) -> Job:
    """Adds the cached copy's validators if its file is intact; otherwise the job forgets the copy."""
    if job.copy is None:
        return job
    conditions = revalidation.conditions(json.loads(job.copy.headers))
    if not conditions or not cache.is_intact(folder / job.copy.file, job.copy.sha256):
        return job._replace(copy=None)
    return job._replace(request=job.request._replace(headers=job.request.headers + conditions))


def fetch(client: Client, job: Job, folder: Path, tell: Callable[[Started | Arrived | Result], None]) -> Reply | None:
    """Makes the request and tells storage. Gives the reply if it has yet to be parsed."""
    reply = client.fetch(job.request, folder / job.file, lambda: tell(Started(job.id)) if job.timed else None)
    format = TRAITS[job.request.task].format
    if reply.status == 304 and job.copy:
        reply = reply._replace(unchanged=True)
    elif (
        reply.status
        and format is not Format.ROBOTS
        and (vendor := walls.challenge_in_headers(reply.status, reply.headers))
    ):
        reply = reply._replace(fault=Fault.WALL, error=because(Reason.BOT_CHALLENGE, vendor=vendor))
    if format is Format.RAW or not (reply.unchanged or (reply.ok and _can_be_read_as(format, reply, job.request.url))):
        tell(Result(job.id, reply))
        return None
    cookies = tuple(pair for pair in reply.headers if pair[0].lower() == "set-cookie")
    tell(Arrived(job.id, Reply(reply.status, cookies, size=reply.size)))
    return reply


def _can_be_read_as(format: Format | None, reply: Reply, url: str) -> bool:
    if format is Format.STYLE:
        return media.is_css(header(reply.headers, "content-type"), url)
    return reply.html if format is Format.PAGE else format is not None
