"""Dates in HTTP headers."""

from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime


def http_date(text: str) -> float | None:
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(text)
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    return None
