"""Small helpers for text that people read."""

import re
import unicodedata
from datetime import UTC, datetime

# Control characters, the marks that reorder a line, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line that is safe in a terminal and in SQLite: anything else is shown as an escape."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def width_of(text: str) -> int:
    """The columns that it takes in a terminal."""
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in text if not unicodedata.combining(each))


def start_of(text: str, width: int) -> str:
    """As much of the text's beginning as fits into so many columns."""
    start = text[:width]
    while width_of(start) > width:
        start = start[:-1]
    return start


def wrapped(text: str, width: int) -> list[str]:
    """At least one line. A word that is too long stays whole, unless it is in a script that has no spaces."""
    if width_of(text) <= width:
        return [text]
    lines = [""]
    for piece in re.findall(r" *(?:[^ \u2e80-\ud7ff\uff00-\uffef]+|[^ ])", text):
        if lines[-1] and width_of(lines[-1] + piece) > width:
            lines.append(piece.lstrip())
        else:
            lines[-1] += piece
    return lines


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def timestamp(seconds: float) -> str:
    """A Unix time as crawl.db keeps it: ISO 8601, UTC, in milliseconds."""
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def unix_time(stamp: str) -> float:
    return datetime.fromisoformat(stamp).timestamp()
