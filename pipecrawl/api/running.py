"""`start` and `resume` as Python programs call them."""

import os
from collections.abc import Callable
from pathlib import Path

from pipecrawl.api.progress import PlainLines, Watcher
from pipecrawl.api.resuming import run_resumed
from pipecrawl.api.starting import plan_new, run_new
from pipecrawl.errors import InputError
from pipecrawl.options.planning import Planner
from pipecrawl.reports.summary import Summary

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


def logging_to(log: Callable[[str], object] | None) -> Watcher:
    if log and not callable(log):
        raise InputError("log needs a function, such as print.", "log")
    return PlainLines(log) if log else lambda event: None
