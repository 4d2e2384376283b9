"""Starting and resuming crawls."""

import os
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from pipecrawl.api.progress import PlainLines, Watcher
from pipecrawl.api.streams import fill_closed_descriptors
from pipecrawl.errors import InputError, PipecrawlError, disk_trouble
from pipecrawl.model.events import Advice, Note, Progress
from pipecrawl.model.states import Status
from pipecrawl.model.text import counted
from pipecrawl.options.plan import Plan
from pipecrawl.options.planning import Planner
from pipecrawl.pipeline.caller import Caller
from pipecrawl.pipeline.supervisor import Supervisor
from pipecrawl.pipeline.workers import WorkerGroup
from pipecrawl.reports.commands import advise, command_in
from pipecrawl.reports.summary import Summary, describe_limits, summarize
from pipecrawl.store import crawls, database, live, pages, reopen
from pipecrawl.store.lock import writer_lock

__all__ = ["Summary", "resume", "start"]


def start(
    *urls: str, dir: str | os.PathLike[str] = ".", log: Callable[[str], object] | None = None, **options: object
) -> Summary:
    """Runs a new crawl of the URLs, or of those in the folder's pipecrawl.toml or seeds.dat, and returns when it ends.

    The options are those of `pipecrawl start`, as in `max_pages=None, same_host=True, exclude=["*.pdf"]`.
    `log`, such as `print`, is given warnings, an occasional line of progress and the summary.
    Raises InputError for a mistake, and PipecrawlError if the crawl could not go on.
    """
    planner = Planner(Path(dir), options)
    return run_new(planner, plan_new(planner, urls), logging_to(log))


def resume(
    dir: str | os.PathLike[str] = ".",
    crawl: int | None = None,
    *,
    log: Callable[[str], object] | None = None,
    **options: object,
) -> Summary:
    """Continues the latest crawl, or that of the given number. An option given here replaces the stored one."""
    return run_resumed(Planner(Path(dir), options), crawl, logging_to(log))


@contextmanager
def _naming_disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PipecrawlError(disk_trouble(error, "the folder")) from error


@_naming_disk_errors()
def plan_new(planner: Planner, urls: Sequence[str]) -> Plan:
    """Finds every mistake, and writes nothing."""
    fill_closed_descriptors()
    folder, latest = planner.folder, None
    if planner.repeats:
        with database.open_reader(folder) as db:
            latest = Plan.from_json(crawls.find(db).settings)
    plan = planner.new(urls, latest)
    if database.exists(folder):
        database.check(folder)
    _check_tools(plan)
    return plan


@_naming_disk_errors()
def plan_resume(planner: Planner, number: int | None, urls: Sequence[str]) -> tuple[crawls.Crawl, Plan]:
    fill_closed_descriptors()
    with database.open_reader(planner.folder) as db:
        crawl = crawls.find(db, number)
    plan = planner.continued(Plan.from_json(crawl.settings), urls)
    _check_tools(plan)
    return crawl, plan


@_naming_disk_errors()
def run_new(planner: Planner, plan: Plan, watch: Watcher, caller: Caller | None = None, fork: bool = False) -> Summary:
    """`fork` lets the workers be forked, which is quicker. Only the command line may ask for that."""
    folder = planner.folder
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.", "dir") from None
    with writer_lock(folder), WorkerGroup(folder.absolute(), plan.settings, fork) as workers:
        database.prepare(folder, lambda line: watch(Note(line)))
        with database.open_writer(folder) as db:
            crawls.mark_killed(db)
            unfinished = [crawl.id for crawl in crawls.all_crawls(db) if crawl.status != Status.FINISHED]
            crawl_id = crawls.begin(db, plan.to_json(), plan.settings.max_pages)
            live.drop_bookmarks(folder, [crawl_id])  # One may be left from a crawl.db that was deleted.
            db.commit()
        for older in unfinished[-1:]:
            planner.notes.append(Note(f"Crawl {older} is unfinished. To go on: {command_in(folder, older, 'resume')}"))
        opening = Note(f"Crawl {crawl_id}, from {counted(len(plan.seeds), 'seed')}. Limits: {describe_limits(plan)}.")
        return _supervise(folder, crawl_id, plan, workers, [*planner.notes, opening], watch, caller)


@_naming_disk_errors()
def run_resumed(
    planner: Planner,
    number: int | None,
    watch: Watcher,
    urls: Sequence[str] = (),
    caller: Caller | None = None,
    fork: bool = False,
) -> Summary:
    fill_closed_descriptors()
    folder = planner.folder
    # Look before locking, so that a folder without this crawl gets no lock file. The file is upgraded only
    # once the lock is held and the options have been accepted.
    with database.open_reader(folder) as db:
        crawls.find(db, number)
    with writer_lock(folder), ExitStack() as running:
        crawl, plan = plan_resume(planner, number, urls)

        def start_workers() -> WorkerGroup:
            return running.enter_context(WorkerGroup(folder.absolute(), plan.settings, fork))

        # Workers start as early as they can, but not for a crawl that has already done all that this plan asks.
        was_done = crawl.status == Status.FINISHED and crawl.settings == plan.to_json() and not caller
        workers = None if was_done else start_workers()
        database.prepare(folder, lambda line: watch(Note(line)))
        if lost := _reopen(folder, crawl, plan, Plan.from_json(crawl.settings)):
            planner.notes.append(Note(f"Fetching {counted(lost, 'page')} again: damaged in the cache.", warning=True))
        if was_done and (lost or _may_have_new_work(folder, crawl.id)):
            workers = start_workers()
        opening = Note(f"Resuming crawl {crawl.id} at {counted(crawl.pages, 'page')}. Limits: {describe_limits(plan)}.")
        return _supervise(folder, crawl.id, plan, workers, [*planner.notes, opening], watch, caller, number)


def _may_have_new_work(folder: Path, crawl_id: int) -> bool:
    """For a finished crawl, once it is reopened. Whether it has orphans to check depends on the earlier crawls."""
    with database.open_reader(folder) as db:
        return crawls.find(db, crawl_id).unjudged or (crawl_id > 1 and pages.any_unseen(db, crawl_id))


def _reopen(folder: Path, crawl: crawls.Crawl, plan: Plan, stored: Plan) -> int:
    """Stores the new plan, and gives the number of pages that must be fetched again."""
    with database.open_writer(folder) as db:
        crawls.mark_killed(db)
        if plan.settings.retry_failed:
            reopen.requeue_failures(db, crawl.id)
        if plan.settings.renders and stored.settings.render not in (plan.settings.render, "always"):
            reopen.requeue_unrendered(db, crawl.id)
        has_lost_assets = reopen.drop_lost_resources(db, crawl.id)
        lost = reopen.requeue_lost_pages(db, crawl.id)
        live.rewind_bookmark(db, crawl.id)
        unjudged = bool(crawl.unjudged or has_lost_assets or plan.settings.retry_failed or not plan.same_scope(stored))
        changes = {"settings": plan.to_json(), "max_pages": plan.settings.max_pages, "unjudged": unjudged}
        crawls.change(db, crawl.id, status=Status.RUNNING, **changes)
        db.commit()
    return lost


def _check_tools(plan: Plan) -> None:
    """Raises before any request if the crawl needs a browser or a cluster that it cannot have."""
    if plan.settings.renders:
        from pipecrawl.browser.finding import find_browser
        from pipecrawl.extract.html import check_selector

        if plan.settings.wait_for:
            check_selector(plan.settings.wait_for, "wait_for")
        find_browser()
    if plan.settings.cluster:
        from pipecrawl.pipeline.cluster import preflight

        preflight.check(plan.settings.cluster, plan.settings.timeout)


def _supervise(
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
        watch(Note(advise(event, folder, number), warning=True) if isinstance(event, Advice) else event)

    began, supervisor = time.monotonic(), Supervisor(folder.absolute(), crawl_id, plan, pass_on, caller or Caller())
    with supervisor.catching_signals():
        for note in notes:
            watch(note)
        if workers:
            supervisor.run(workers)
        else:
            supervisor.close_idle()
        if supervisor.halt:
            again = command_in(folder, number, "resume")
            raise PipecrawlError(f"{supervisor.halt}\nNothing is lost. To go on: {again}")
        with database.open_reader(folder) as db:
            seconds = None if supervisor.idle else time.monotonic() - began
            summary = summarize(db, crawl_id, plan, supervisor.finished, seconds)
        watch(summary)
        if supervisor.lost:
            raise PipecrawlError(f"{supervisor.lost}\nTo go on: {command_in(folder, number, 'resume')}")
    if supervisor.signals:
        # The crawl is saved, so the signal is passed to the caller's handler. By default that raises KeyboardInterrupt.
        signal.raise_signal(supervisor.signals[0])
    return summary


def logging_to(log: Callable[[str], object] | None) -> Watcher:
    if log and not callable(log):
        raise InputError("log needs a function, such as print.", "log")
    return PlainLines(log) if log else lambda event: None
