"""The progress of a crawl, or of a command that reads many pages, as lines of text."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from pipecrawl.model.events import Note, Progress
from pipecrawl.model.text import counted, printable
from pipecrawl.reports.summary import Summary

Event = Note | Progress | Summary
Watcher = Callable[[Event], None]
ShowLine = Callable[[str], None]
T = TypeVar("T")

WARNINGS_TO_STDOUT = "_PIPECRAWL_WARNINGS_TO_STDOUT"
"""If this environment variable is set, a crawl command also prints its warnings on stdout. The console sets it."""

_RATE_WINDOW = 10
_PLAIN_EVERY = 10
_COUNT_EVERY = 0.1


def counting(pages: Iterable[T], doing: str, total: int, show: ShowLine | None) -> Iterator[T]:
    """Passes the items on, and now and then shows how many have gone by."""
    due = 0.0
    for number, item in enumerate(pages, 1):
        if show and time.monotonic() >= due:
            due = time.monotonic() + _COUNT_EVERY
            show(f"{doing} {min(number, total):,} of {counted(total, 'page')} ({100 * number // max(total, number)}%)")
        yield item


class PlainLines:
    """Writes notes and the summary as they come, and progress now and then."""

    def __init__(self, write: Callable[[str], object], quiet: bool = False) -> None:
        self._write, self._quiet = write, quiet
        self._samples: deque[tuple[float, int]] = deque()
        self._next_line = time.monotonic() + _PLAIN_EVERY

    def __call__(self, event: Event) -> None:
        if isinstance(event, Progress):
            if not self._quiet:
                self.progress(self._describe(event))
        elif isinstance(event, Summary):
            self.write(str(event))
        elif event.warning:
            self.warn(printable(f"Warning: {event.text}"))
        elif not self._quiet:
            self.write(printable(event.text))

    def warn(self, line: str) -> None:
        self.write(line)

    def write(self, text: str) -> None:
        self._write(text)

    def progress(self, line: str) -> None:
        if time.monotonic() >= self._next_line:
            self._next_line = time.monotonic() + _PLAIN_EVERY
            self.write(line)

    def _describe(self, progress: Progress) -> str:
        now, samples = time.monotonic(), self._samples
        samples.append((now, progress.pages))
        while now - samples[0][0] > _RATE_WINDOW:
            samples.popleft()
        rate = (progress.pages - samples[0][1]) / max(now - samples[0][0], 0.001)
        pages = (
            f"{progress.pages:,}/{progress.max_pages:,} pages"
            if progress.max_pages
            else counted(progress.pages, "page")
        )
        line = f"{pages}, {rate:,.{int(rate < 10)}f}/s, {progress.queued:,} queued, {counted(progress.errors, 'error')}"
        return printable(f"{line}; waiting for {progress.waiting_for}" if progress.waiting_for else line)
