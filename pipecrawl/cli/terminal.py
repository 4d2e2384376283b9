"""Shows progress on stderr. A terminal gets one line that updates, and a file gets a line now and then."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pipecrawl.api.progress import WARNINGS_TO_STDOUT, PlainLines, ShowLine
from pipecrawl.model.text import printable


class _Lines(PlainLines):
    def warn(self, line: str) -> None:
        if os.environ.get(WARNINGS_TO_STDOUT):
            with suppress(OSError):
                print(line, flush=True)
        super().warn(line)


class _LiveLine(_Lines):
    """Redraws the line with a carriage return, which works in every terminal and needs no cleanup after a kill."""

    _shown = 0

    def write(self, text: str) -> None:
        self.progress("")
        super().write(text)

    def progress(self, line: str) -> None:
        with suppress(OSError):
            width = (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1
            print(f"\r{line:<{self._shown}}"[: width + 1], end="\r", file=sys.stderr, flush=True)
            self._shown = len(line)


@contextmanager
def watcher(quiet: bool) -> Iterator[PlainLines]:
    if quiet or not sys.stderr.isatty():
        yield _Lines(_write, quiet)
        return
    live = _LiveLine(_write)
    try:
        yield live
    finally:
        live.progress("")


def _write(text: str) -> None:
    with suppress(OSError):  # A closed terminal or pipe is no reason to stop a crawl.
        print(text, file=sys.stderr, flush=True)


@contextmanager
def page_counter() -> Iterator[tuple[ShowLine, ShowLine]]:
    """Gives a function for warnings and one for progress."""
    with watcher(quiet=False) as lines:
        yield lambda text: lines.write(printable(text)), lines.progress
