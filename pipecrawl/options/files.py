"""Reading an input file, which may be a pipe or a device, up to a size that no real one reaches."""

import os
from pathlib import Path

from pipecrawl.errors import InputError

_MEGABYTE = 2**20
MOST_MEGABYTES = {"seeds": 256, "limits": 64, "cookies": 16, "baseline": 64, "options": 1}


def read_input(path: Path, option: str) -> bytes:
    most = MOST_MEGABYTES[option] * _MEGABYTE
    pieces, size = [], 0
    try:
        with path.open("rb") as file:
            stated = os.fstat(file.fileno()).st_size  # A pipe or a device states none, so it is measured by reading.
            while max(stated, size) <= most and (piece := file.read(_MEGABYTE)):
                pieces.append(piece)
                size += len(piece)
    except OSError as error:
        raise InputError(f"Cannot read the {option} file {path}: {error.strerror}.", option) from None
    if max(stated, size) > most:
        cause = f"is over {MOST_MEGABYTES[option]} MB, the most that this kind of file may be"
        raise InputError(f"{path} {cause}. Check that it is the right file.", option)
    return b"".join(pieces)
