"""The progress of a crawl, or of a command that reads many pages, as lines of text."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from pipecrawl.model.events import Note, Progress
from pipecrawl.model.text import counted, printable

if TYPE_CHECKING:
    from pipecrawl.reports.summary import Summary

Event: TypeAlias = "Note | Progress | Summary"
Watcher = Callable[[Event], None]
ShowLine = Callable[[str], None]
T = TypeVar("T")

_RATE_WINDOW = 20
_SHORTEST_WINDOW = 2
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


def describe(progress: Progress, rate: float | None) -> str:
    """The most important comes first, since a narrow terminal cuts off the end. `rate` is in pages a second."""
    pages, limit = progress.pages, progress.max_pages
    parts = [f"{pages:,} of {counted(limit, 'page')}" if limit else counted(pages, "page")]
    if progress.waiting_for:
        parts.append(f"waiting for {progress.waiting_for}")
    elif rate and progress.pages_ahead:
        # Until the queue holds enough to reach the limit, the pages that are yet to be found are unknown.
        is_known = limit is not None and pages + progress.pages_ahead >= limit
        parts += [f"{_duration(progress.pages_ahead / rate)}{'' if is_known else ' or more'} left"]
        parts += [f"{rate:,.{int(rate < 10)}f}/s"]
    parts += [f"{progress.errors:,} failed"] * bool(progress.errors)
    return printable(", ".join([*parts, f"{progress.queued:,} queued"]))


def _duration(seconds: float) -> str:
    for unit, length, most in (("s", 1, 90), ("min", 60, 90), ("h", 3600, 48)):
        if seconds < length * most:
            return f"{max(1, round(seconds / length))} {unit}"
    return f"{round(seconds / 86400):,} days"


class PlainLines:
    """Writes notes and the summary as they come, and progress now and then."""

    def __init__(self, write: Callable[[str], object], quiet: bool = False) -> None:
        self._write, self._quiet = write, quiet
        self._samples: deque[tuple[float, int]] = deque()
        self._next_line = time.monotonic() + _PLAIN_EVERY

    def __call__(self, event: Event) -> None:
        if isinstance(event, Progress):
            if not self._quiet:
                share = min(event.pages / event.max_pages, 1) if event.max_pages else None
                self.progress(describe(event, self._rate(event.pages)), share)
        elif not isinstance(event, Note):
            self.write(str(event))
        elif event.warning:
            self.write(printable(f"Warning: {event.text}"))
        elif event.despite_quiet or not self._quiet:
            self.write(printable(event.text))

    def write(self, text: str) -> None:
        self._write(text)

    def progress(self, line: str, share: float | None = None) -> None:
        """`share` is how much of the page limit has been reached."""
        if time.monotonic() >= self._next_line:
            self._next_line = time.monotonic() + _PLAIN_EVERY
            self.write(line)

    def _rate(self, pages: int) -> float | None:
        now, samples = time.monotonic(), self._samples
        samples.append((now, pages))
        while now - samples[0][0] > _RATE_WINDOW:
            samples.popleft()
        since, before = samples[0]
        return (pages - before) / (now - since) if now - since >= _SHORTEST_WINDOW else None
