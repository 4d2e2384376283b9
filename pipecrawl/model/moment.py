"""The time as a value, for code that reads no clock."""

from typing import NamedTuple


class Moment(NamedTuple):
    monotonic: float
    """For waits. It cannot be set back, but means nothing to another run or machine."""
    unix: float
    """For what is stored, and for dates in headers."""
