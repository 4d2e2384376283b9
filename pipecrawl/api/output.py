"""The file or folder that the user names with -o."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pipecrawl.api.streams import PipeWriter, is_pipe
from pipecrawl.errors import InputError, PipecrawlError
from pipecrawl.exports.files import replacing
from pipecrawl.exports.formats import EXCEL_MARK
from pipecrawl.options.saved import FILE_NAME as OPTIONS_FILE
from pipecrawl.store import FILE_NAME

_DATABASE_FILES = (FILE_NAME, f"{FILE_NAME}-wal", f"{FILE_NAME}-shm")


@contextmanager
def file(target: Path | BinaryIO, folder: Path, form: str) -> Iterator[BinaryIO]:
    """A file appears only when it is whole. `folder` is the working folder, whose own files are refused."""
    if not isinstance(target, Path):
        yield target
        return
    path = _checked(target, folder)
    # A device or a pipe cannot be replaced, and keeps no half file.
    with _reporting(target), _directly(target) if target.exists() and not target.is_file() else replacing(path) as out:
        if form == "csv" and target.suffix.lower() == ".csv":
            out.write(EXCEL_MARK)
        yield out


@contextmanager
def directory(target: Path, folder: Path) -> Iterator[Path]:
    """Makes the folder if it is missing, and gives its real path."""
    path = _checked(target, folder)
    if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a folder that may not be entered)
        raise InputError(f"{target} is a file, and this format is a folder. Choose another name.", "output")
    with _reporting(target):
        path.mkdir(parents=True, exist_ok=True)
        yield path


def cache_of(folder: Path) -> Path:
    return (folder / "cache").resolve()


def _checked(target: Path, folder: Path) -> Path:
    path = Path(os.path.realpath(target))
    if path.name.lower() in _DATABASE_FILES or path == (folder / FILE_NAME).resolve():
        raise InputError(f"{target} holds the crawls, and is never overwritten. Choose another name.", "output")
    if path.name == OPTIONS_FILE:
        raise InputError(f"{target} holds the saved options, and is never overwritten. Choose another name.", "output")
    if path.is_relative_to(cache_of(folder)):
        raise InputError(f"{target} is inside the cache. Choose another place.", "output")
    return path


@contextmanager
def _reporting(target: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise PipecrawlError(f"Cannot write {target}: {error.strerror}. Choose another place.") from None


@contextmanager
def _directly(path: Path) -> Iterator[BinaryIO]:
    with path.open("wb", buffering=0) as raw, io.BufferedWriter(PipeWriter(raw) if is_pipe(raw) else raw) as out:
        yield out
