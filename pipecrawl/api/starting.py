"""Beginning a new crawl.

SQLAlchemy takes most of the time before the first request. So what needs it is imported only after the workers have
started, and they import their own libraries meanwhile.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pipecrawl.api.checks import check_tools, naming_disk_errors
from pipecrawl.api.progress import Watcher
from pipecrawl.api.streams import fill_closed_descriptors
from pipecrawl.errors import InputError
from pipecrawl.model.events import Note
from pipecrawl.model.states import Status
from pipecrawl.model.text import counted
from pipecrawl.options.plan import Plan
from pipecrawl.options.planning import Planner
from pipecrawl.pipeline.caller import Caller
from pipecrawl.pipeline.workers import WorkerGroup
from pipecrawl.store import FILE_NAME
from pipecrawl.store.lock import writer_lock

if TYPE_CHECKING:
    from pipecrawl.reports.summary import Summary


@naming_disk_errors()
def plan_new(planner: Planner, urls: Sequence[str]) -> Plan:
    """Finds every mistake, and writes nothing."""
    fill_closed_descriptors()
    folder, latest = planner.folder, None
    if planner.repeats:
        from pipecrawl.store import crawls, database

        with database.open_reader(folder) as db:
            latest = Plan.from_json(crawls.find(db).settings)
    plan = planner.new(urls, latest)
    if (folder / FILE_NAME).exists():
        from pipecrawl.store import database

        if database.exists(folder):
            database.check(folder)
    check_tools(plan)
    return plan


@naming_disk_errors()
def run_new(
    planner: Planner, plan: Plan, watch: Watcher, caller: Caller | None = None, fork: bool = False
) -> "Summary":
    """`fork` lets the workers be forked, which is quicker. Only a process of pipecrawl's own may ask for that."""
    folder = planner.folder
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.", "dir") from None
    with writer_lock(folder), WorkerGroup(folder.absolute(), plan.settings, fork) as workers:
        from pipecrawl.api.supervising import supervise
        from pipecrawl.reports.commands import command_in
        from pipecrawl.reports.summary import describe_limits
        from pipecrawl.store import crawls, database, live

        database.prepare(folder, lambda line: watch(Note(line)))
        with database.open_writer(folder) as db:
            crawls.mark_killed(db)
            unfinished = [crawl.id for crawl in crawls.all_crawls(db) if crawl.status != Status.FINISHED]
            crawl_id = crawls.begin(db, plan.to_json(), plan.settings.max_pages)
            live.drop_bookmarks(folder, [crawl_id])  # One may be left from a crawl.db that was deleted.
            db.commit()
        for older in unfinished[-1:]:
            planner.notes.append(Note(f"Crawl {older} is unfinished. To go on: {command_in(folder, older, 'resume')}"))
        opening = f"Crawl {crawl_id}, from {counted(len(plan.seeds), 'seed')}. Limits: {describe_limits(plan)}."
        notes = [*planner.notes, Note(opening, opens=crawl_id)]
        return supervise(folder, crawl_id, plan, workers, notes, watch, caller)
