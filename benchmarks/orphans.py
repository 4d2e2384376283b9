"""Counts the CPU time of processes that outlive their parent.

Chromium leaves its command's process group and does not wait for all its helpers, so the kernel's total for the
command lacks the processes that did the rendering.
"""

import ctypes
import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from benchmarks.usage import children

_PR_SET_CHILD_SUBREAPER = 36
_GRACE = 5


@dataclass
class Orphans:
    cpu: float = 0
    killed: int = 0
    """Those that were still running some seconds after the end."""


@contextmanager
def adopting() -> Iterator[Orphans]:
    """Inherits what the commands of the block leave behind, and ends it. The figures are ready after the block."""
    orphans, earlier, prctl = Orphans(), children(os.getpid()), ctypes.CDLL(None).prctl
    prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        yield orphans
    finally:
        kill_at = time.monotonic() + _GRACE
        while adopted := children(os.getpid()) - earlier:
            for pid in adopted:
                ended, _, resources = os.wait4(pid, os.WNOHANG)
                if not ended and time.monotonic() > kill_at:
                    os.kill(pid, signal.SIGKILL)
                    orphans.killed += 1
                    ended, _, resources = os.wait4(pid, 0)
                if ended:
                    orphans.cpu += resources.ru_utime + resources.ru_stime
            time.sleep(0.02)
        prctl(_PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)
