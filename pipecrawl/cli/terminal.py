"""Shows progress on stderr. A terminal gets one line that updates, and a file gets a line now and then."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pipecrawl.api.progress import PlainLines, ShowLine
from pipecrawl.cli.rows import fitted, screen_of
from pipecrawl.model.text import printable

_BAR = 12


class _LiveLine(PlainLines):
    """Redraws the line with a carriage return, which works in every terminal and needs no cleanup after a kill."""

    _shown = 0

    def write(self, text: str) -> None:
        self.progress("")
        super().write(text)

    def progress(self, line: str, share: float | None = None) -> None:
        room = (screen_of(sys.stderr) or 80) - 1
        if share is not None:
            line = f"[{'#' * int(share * _BAR):-<{_BAR}}] {line}"
        while len(line) > room and ", " in line:
            line = line.rpartition(", ")[0]
        with suppress(OSError):
            print(f"\r{line:<{self._shown}}"[: room + 1], end="\r", file=sys.stderr, flush=True)
            self._shown = len(line)


@contextmanager
def watcher(quiet: bool) -> Iterator[PlainLines]:
    if quiet or not sys.stderr.isatty():
        yield PlainLines(_write, quiet)
        return
    live = _LiveLine(_write)
    try:
        yield live
    finally:
        live.progress("")


def _write(text: str) -> None:
    with suppress(OSError):  # A closed terminal or pipe is no reason to stop a crawl.
        print(fitted(text, sys.stderr), file=sys.stderr, flush=True)


@contextmanager
def page_counter() -> Iterator[tuple[ShowLine, ShowLine]]:
    """Gives a function for warnings and one for progress."""
    with watcher(quiet=False) as lines:
        yield lambda text: lines.write(printable(text)), lines.progress
