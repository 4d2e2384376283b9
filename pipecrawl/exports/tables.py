"""Rows as the lines of a table, CSV or JSON. Rows pass through as they arrive, with control characters escaped."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

from pipecrawl.exports.formats import csv_lines, to_json
from pipecrawl.model.text import printable, width_of, wrapped

Row = Sequence[Any]

_MEASURED_ROWS = 500
_WIDEST_COLUMN = 72
"""A longer value does not widen its column. It is printed whole, so the rest of its line is not aligned."""
_NARROWEST_COLUMN = 20
_GAP = "  "


class _Column(NamedTuple):
    width: int
    is_numeric: bool


def lines(columns: Sequence[str], rows: Iterable[Row], form: str, screen: int | None = None) -> Iterator[str]:
    """A table is fitted to a `screen` of so many columns, if one is given. Without rows it has no lines."""
    plain = ([_plain(value) for value in row] for row in rows)
    return (
        _table(columns, plain, screen) if form == "table" else {"csv": csv_lines, "json": _json}[form](columns, plain)
    )


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return value.hex()
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _table(names: Sequence[str], rows: Iterator[Row], screen: int | None) -> Iterator[str]:
    first = list(islice(rows, _MEASURED_ROWS))
    if not first:
        return
    layout = []
    for name, *values in zip(names, *first, strict=True):
        widths = [width_of(_cell(value)) for value in (name, *values)]
        width = max(widths) if screen else max((each for each in widths if each <= _WIDEST_COLUMN), default=0)
        layout.append(_Column(width, not any(isinstance(value, str) for value in values)))
    if screen and not _narrow(layout, screen):
        yield from _records(names, chain(first, rows), screen)
        return
    for row in chain([names, ["-" * column.width for column in layout]], first, rows):
        if screen:
            yield from _fitted(row, layout)
        else:
            yield _GAP.join(_padded(_cell(value), column) for value, column in zip(row, layout, strict=True)).rstrip()


def _narrow(layout: list[_Column], screen: int) -> bool:
    """Takes from the widest columns until the table fits, and says whether that was possible."""
    layout[:] = [column._replace(width=min(column.width, screen)) for column in layout]
    while sum(column.width + len(_GAP) for column in layout) - len(_GAP) > screen:
        widest = max(layout)
        if widest.width <= _NARROWEST_COLUMN:
            return False
        layout[layout.index(widest)] = widest._replace(width=widest.width - 1)
    return True


def _fitted(row: Row, layout: list[_Column]) -> Iterator[str]:
    """Words wrap within their cell. A long URL stays whole, so that it can be clicked, and its row goes on beneath."""
    cells = [wrapped(_cell(value), column.width) for value, column in zip(row, layout, strict=True)]
    for pieces in zip_longest(*cells, fillvalue=""):
        line, start = "", 0
        for piece, column in zip(pieces, layout, strict=True):
            if piece and line and width_of(line) + len(_GAP) > start:
                yield line
                line = ""
            line = (line + " " * (start - width_of(line)) + _padded(piece, column)).rstrip()
            start += column.width + len(_GAP)
        yield line


def _records(names: Sequence[str], rows: Iterable[Row], screen: int) -> Iterator[str]:
    """For more columns than fit side by side: a line for each."""
    label = _Column(max(width_of(_cell(name)) for name in names) + len(_GAP), False)
    for number, row in enumerate(rows):
        if number:
            yield ""
        for name, value in zip(names, row, strict=True):
            pieces = wrapped(_cell(value), max(screen - label.width, _NARROWEST_COLUMN))
            for start, piece in zip_longest([_cell(name)], pieces, fillvalue=""):
                yield (_padded(start, label) + piece).rstrip()


def _cell(value: Any) -> str:
    return "" if value is None else printable(str(value))


def _padded(text: str, column: _Column) -> str:
    gap = " " * (column.width - width_of(text))
    return gap + text if column.is_numeric else text + gap


def _json(columns: Sequence[str], rows: Iterator[Row]) -> Iterator[str]:
    previous = None
    for row in rows:
        yield "[" if previous is None else f"{previous},"
        previous = "  " + to_json(dict(zip(columns, row, strict=True)))
    yield from ["[]"] if previous is None else [previous, "]"]
