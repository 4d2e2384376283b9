"""Forking a crawl's first workers, so that they need not import again what the supervisor has imported.

A forked child is a copy of its parent, so this is only for a process that is all ours: the command line's.
"""

import os
import sys
from collections.abc import Collection
from pathlib import Path

_THREADS, _DESCRIPTORS = Path("/proc/self/task"), Path("/proc/self/fd")


def is_safe(database: Path) -> bool:
    """Whether this process may fork now. On macOS none may, because of the system's libraries.

    A lock that another thread holds would stay locked in the child. And if the database were open, the child's SQLite
    would believe that it held the parent's locks on the file.
    """
    if sys.platform != "linux" or not _THREADS.is_dir():
        return False
    open_files = set(map(os.path.realpath, _DESCRIPTORS.iterdir()))
    return len(list(_THREADS.iterdir())) == 1 and os.path.realpath(database) not in open_files


def drop_descriptors(keep: Collection[int]) -> None:
    """Leaves a forked child with only these and the standard streams, as if it had been spawned.

    It would otherwise hold the folder's lock, and the pipes by whose closing its siblings notice the parent's death.
    The numbers stay taken, by the null device, because objects that were copied from the parent still refer to them.
    """
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in {int(entry.name) for entry in _DESCRIPTORS.iterdir()} - {0, 1, 2, null, *keep}:
        os.dup2(null, descriptor, inheritable=False)
    os.close(null)
