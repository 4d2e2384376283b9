"""Makes closed standard streams and closed pipes behave the same on every system."""

import errno
import io
import os
import stat
from typing import IO, Any


def fill_closed_descriptors() -> None:
    """Opens the null device in place of any closed standard descriptor, as after `2>&-`.

    Otherwise the next file or pipe that is opened gets that number, and whatever this process or a child
    prints is written into it.
    """
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


def is_pipe(file: IO[Any]) -> bool:
    try:
        return stat.S_ISFIFO(os.fstat(file.fileno()).st_mode)
    except OSError:  # A stream in memory has no descriptor.
        return False


class PipeWriter(io.RawIOBase):
    """Writes to an unbuffered pipe, and raises BrokenPipeError if the reader has gone. Windows raises EINVAL there.

    With `optional`, it drops the data instead of raising. Closing it leaves the pipe open.
    """

    def __init__(self, pipe: IO[bytes], optional: bool = False) -> None:
        self._pipe, self._optional = pipe, optional

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._pipe.fileno()

    def write(self, data: Any) -> int:
        try:
            return self._pipe.write(data)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):
                raise
            if self._optional:
                return len(data)
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None
