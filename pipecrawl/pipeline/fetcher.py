"""A fetcher process: it has a transport turn each job into a file and a reply, and passes them on."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from queue import SimpleQueue

from pipecrawl.model.exchange import Fault, Reply, header
from pipecrawl.model.jobs import Arrived, Job, Result, Started
from pipecrawl.model.reasons import Reason
from pipecrawl.model.tasks import TRAITS, Format
from pipecrawl.model.wording import because
from pipecrawl.net.transport import Download, open_transport
from pipecrawl.options.settings import Settings
from pipecrawl.pipeline.channel import Sender
from pipecrawl.pipeline.child import Child
from pipecrawl.store import cache
from pipecrawl.web import media, revalidation, walls

_CHECKERS = 4
"""The threads that hash cached copies. That may wait for the disk, so it is kept away from the transport."""


def run(child: Child, settings: Settings) -> None:
    transport, to_check = open_transport(settings, child.spawn), SimpleQueue[Job]()
    to_storage, to_parsers = Sender(child.queues.inbox, child.spawn), Sender(child.queues.fetched, child.spawn)
    free_slots = list(range(len(child.slots)))  # There is one for each request that the scheduler lets be in flight.

    def begin(job: Job) -> None:
        slot = free_slots.pop()
        child.slots[slot] = job.key
        job = made_conditional(job, child.folder)
        transport.submit(download_for(job, child.folder, to_storage.send, partial(end, job, slot)))

    def end(job: Job, slot: int, outcome: Reply | Exception) -> None:
        if isinstance(outcome, Exception):
            raise outcome
        news: list[Arrived | Result] = []
        reply = report(job, outcome, news.append)
        child.slots[slot] = 0
        free_slots.append(slot)  # Before storage hears, since it may then send the next job at once.
        for message in news:
            to_storage.send(message)
        if reply is not None:
            to_parsers.send((job, reply))

    def check() -> None:
        while True:
            begin(to_check.get())

    for _ in range(_CHECKERS):
        child.spawn(check)
    while True:  # This thread waits for nothing else, so storage never has to wait to send.
        for job in child.queues.jobs[child.number].get():
            if job.copy:
                to_check.put(job)
            else:
                begin(job)


def made_conditional(job: Job, folder: Path) -> Job:
    """Adds the cached copy's validators if its file is intact; otherwise the job forgets the copy."""
    if job.copy is None:
        return job
    conditions = revalidation.conditions(json.loads(job.copy.headers))
    if not conditions or not cache.is_intact(folder / job.copy.file, job.copy.sha256):
        return job._replace(copy=None)
    return job._replace(request=job.request._replace(headers=job.request.headers + conditions))


def download_for(
    job: Job, folder: Path, tell: Callable[[Started], None], on_done: Callable[[Reply | Exception], None]
) -> Download:
    return Download(job.request, folder / job.file, partial(tell, Started(job.id)) if job.timed else None, on_done)


def report(job: Job, reply: Reply, tell: Callable[[Arrived | Result], None]) -> Reply | None:
    """Tells storage what came of a request, here or on a cluster. Gives the reply if it has yet to be parsed."""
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
