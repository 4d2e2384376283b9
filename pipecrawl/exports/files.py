"""Replacing a file in one step, and keeping the files of an exported folder inside it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from pipecrawl.store import cache


class NoPlaceError(Exception):
    def __init__(self, url: str, path: str) -> None:
        super().__init__(f"{url} has no place in the folder: something else is in the way of {path}.")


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


def is_inside(folder: Path, cache: Path) -> bool:
    """False if a symbolic link leads elsewhere, or the folder lies in the cache."""
    real = Path(os.path.realpath(folder))
    return real == folder and not real.is_relative_to(cache)


def make_room(file: Path, cache: Path) -> bool:
    """Makes the file's folder. False if a file is in its way, or it is not inside."""
    if not is_inside(file.parent, cache):
        return False
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        return False
    return True


def remove(file: Path, root: Path) -> None:
    """Also removes the folders under `root` that this leaves empty."""
    file.unlink()
    with suppress(OSError):  # The first folder that is not empty ends the loop.
        for folder in file.relative_to(root).parents[:-1]:
            (root / folder).rmdir()
