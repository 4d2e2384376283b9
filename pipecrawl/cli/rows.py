"""Printing rows as a table, CSV or JSON. Rows are printed as they arrive, with control characters escaped."""

import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import click

from pipecrawl.exports.formats import csv_lines, to_json
from pipecrawl.model.text import printable, width_of

Row = Sequence[Any]

_MEASURED_ROWS = 500
_WIDEST_COLUMN = 72
"""A longer value does not widen its column. It is printed whole, so the rest of its line is not aligned."""


def print_rows(columns: Sequence[str], rows: Iterable[Row], form: str = "table") -> int:
    """Prints the rows, and returns how many there were. A table without rows prints nothing."""
    count = 0

    def counting() -> Iterator[Row]:
        nonlocal count
        for row in rows:
            count += 1
            yield [_plain(value) for value in row]

    print_lines({"table": _table, "csv": csv_lines, "json": _json}[form](columns, counting()))
    return count


def print_lines(lines: Iterable[str]) -> None:
    sys.stdout.writelines(line + "\n" for line in lines)


def note(message: str) -> None:
    """Prints a summary or a warning on stderr. It flushes stdout first, so that the two appear in order."""
    sys.stdout.flush()
    click.echo(printable(message), err=True)


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return value.hex()
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _table(columns: Sequence[str], rows: Iterator[Row]) -> Iterator[str]:
    first = list(islice(rows, _MEASURED_ROWS))
    if not first:
        return
    layout = []
    for name, *values in zip(columns, *first, strict=True):
        widths = [width_of(_cell(value)) for value in (name, *values)]
        width = max((each for each in widths if each <= _WIDEST_COLUMN), default=0)
        layout.append((width, not any(isinstance(value, str) for value in values)))
    for row in chain([columns, ["-" * width for width, _ in layout]], first, rows):
        yield "  ".join(_padded(_cell(value), *place) for value, place in zip(row, layout, strict=True)).rstrip()


def _cell(value: Any) -> str:
    return "" if value is None else printable(str(value))


def _padded(text: str, width: int, to_the_right: bool) -> str:
    gap = " " * (width - width_of(text))
    return gap + text if to_the_right else text + gap


def _json(columns: Sequence[str], rows: Iterator[Row]) -> Iterator[str]:
    previous = None
    for row in rows:
        yield "[" if previous is None else f"{previous},"
        previous = "  " + to_json(dict(zip(columns, row, strict=True)))
    yield from ["[]"] if previous is None else [previous, "]"]
