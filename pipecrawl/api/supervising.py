"""Running a stored crawl, and telling the user how it ended."""

import signal
import time
from pathlib import Path

from pipecrawl.api.progress import Watcher
from pipecrawl.errors import PipecrawlError
from pipecrawl.model.events import Advice, Note, Progress
from pipecrawl.options.plan import Plan
from pipecrawl.pipeline.caller import Caller
from pipecrawl.pipeline.supervisor import Supervisor
from pipecrawl.pipeline.workers import WorkerGroup
from pipecrawl.reports.commands import suggest_in
from pipecrawl.reports.summary import Summary, summarize
from pipecrawl.store import database


def supervise(
    folder: Path,
    crawl_id: int,
    plan: Plan,
    workers: WorkerGroup | None,
    notes: list[Note],
    watch: Watcher,
    caller: Caller | None,
    number: int | None = None,
) -> Summary:
    """Runs the crawl until it stops. `workers` is None if it has nothing to do.

    `number` is the crawl number that the user gave, if any.
    """

    def pass_on(event: Note | Advice | Progress) -> None:
        if isinstance(event, Advice):
            event = Note(suggest_in(folder, number, event.text, *event.command), warning=True)
        watch(event)

    began, supervisor = time.monotonic(), Supervisor(folder.absolute(), crawl_id, plan, pass_on, caller or Caller())
    with supervisor.catching_signals():
        for note in notes:
            watch(note)
        if workers:
            supervisor.run(workers)
        else:
            supervisor.close_idle()
        if supervisor.halt:
            raise PipecrawlError(suggest_in(folder, number, f"{supervisor.halt}\nNothing is lost. To go on", "resume"))
        with database.open_reader(folder) as db:
            seconds = None if supervisor.idle else time.monotonic() - began
            summary = summarize(db, crawl_id, plan, supervisor.finished, seconds)
        watch(summary)
        if supervisor.lost:
            raise PipecrawlError(suggest_in(folder, number, f"{supervisor.lost}\nTo go on", "resume"))
    if supervisor.signals:
        # The crawl is saved, so the signal is passed to the caller's handler. By default that raises KeyboardInterrupt.
        signal.raise_signal(supervisor.signals[0])
    return summary
