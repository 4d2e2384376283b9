"""The errors that users are meant to see. Each message gives the cause and the next step."""


class PipecrawlError(Exception):
    """The job could not be done: a busy folder, a full disk, a damaged database, bad SQL."""

    exit_status = 1


class InputError(PipecrawlError):
    """A wrong option or input file, or no such crawl. Nothing was fetched or written."""

    exit_status = 2

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option
        """The Python name of the option at fault, where there is one."""


def disk_trouble(error: OSError, place: object) -> str:
    """`place` stands in where the error names no file."""
    return f"Cannot use {error.filename or place}: {error.strerror or error}. Check the free space and the permissions."
