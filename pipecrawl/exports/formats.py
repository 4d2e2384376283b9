"""Making text from the web safe to hand to a terminal or a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from pipecrawl.model.text import printable

EXCEL_MARK = "\ufeff".encode()
"""The byte order mark, without which Excel does not read a CSV file as UTF-8."""

_BEYOND_ASCII = re.compile("[\x7f-\uffff]+")


def to_json(value: object) -> str:
    """One line of JSON that keeps letters readable, and escapes what `printable` would."""
    return _BEYOND_ASCII.sub(_escaped, json.dumps(value, ensure_ascii=False))


def csv_lines(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """The header and each row, without a line end."""
    return map(csv_line, chain([columns], rows))


def csv_line(row: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_spreadsheet_safe, row))
    return line.getvalue().removesuffix("\r\n")


def _spreadsheet_safe(value: object) -> object:
    """A CSV cell that no spreadsheet takes for a formula. Line breaks stay, since CSV can quote them."""
    if isinstance(value, bytes):
        return value.hex()
    if not isinstance(value, str):
        return value
    text = "\n".join(map(printable, value.replace("\r\n", "\n").split("\n")))
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _escaped(match: re.Match[str]) -> str:
    if printable(match[0]) == match[0]:
        return match[0]
    return "".join(each if printable(each) == each else f"\\u{ord(each):04x}" for each in match[0])
