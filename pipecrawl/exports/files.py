"""Replacing a file in one step."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from pipecrawl.store import cache


@contextmanager
def replacing(path: Path, sync: bool = True) -> Iterator[BinaryIO]:
    """The file appears whole, or whatever was there stays. With `sync`, that also holds after a power cut."""
    draft = path.with_name(f".pipecrawl-{os.urandom(4).hex()}.part")
    try:
        with draft.open("wb") as out:
            with suppress(OSError):  # There is no older file, or the file system has no permissions.
                shutil.copymode(path, draft)
            yield out
            out.flush()
            if sync:
                os.fsync(out.fileno())
        cache.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def is_draft(file: Path) -> bool:
    return file.name.startswith(".pipecrawl-") and file.suffix == ".part"
