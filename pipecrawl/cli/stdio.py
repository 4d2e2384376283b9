"""Prepares stdout and stderr for the commands, and handles a reader of stdout that ends early."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from pipecrawl.api.streams import PipeWriter, fill_closed_descriptors, is_pipe


def prepare() -> None:
    """Afterwards both streams exist and can print any text. A closed pipe raises BrokenPipeError on stdout only."""
    fill_closed_descriptors()
    sys.stdout = _prepared(sys.stdout, optional=False)
    sys.stderr = _prepared(sys.stderr, optional=True)


@contextmanager
def ignoring_closed_pipe() -> Iterator[None]:
    """Ends the block early if the reader of stdout has gone. The command then goes on to choose its exit status."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        discard_output()


def discard_output() -> None:
    """Points stdout at the null device, so that flushing it cannot fail again after a failed write."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _prepared(stream: TextIO | None, optional: bool) -> TextIO:
    if stream is None:
        stream = open(os.devnull, "w")  # noqa: PTH123, SIM115 (it stays open until the process ends)
    if isinstance(stream, io.TextIOWrapper) and is_pipe(stream):
        unbuffered: Any = getattr(stream.buffer, "raw", stream.buffer)
        by_line = stream.line_buffering or stream.write_through
        stream = io.TextIOWrapper(io.BufferedWriter(PipeWriter(unbuffered, optional)), "utf-8", line_buffering=by_line)
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    return stream
