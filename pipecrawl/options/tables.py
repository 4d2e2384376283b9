"""The URLs in a spreadsheet that was saved as CSV: its header row names their column."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from pipecrawl.options.lines import QUOTES, Lines, Row, says_something, shown, without_comment

LIKE_ADDRESS = re.compile(r"[.:\u3002\uff0e]|localhost", re.IGNORECASE)
_ADDRESS = re.compile(r"https?:|localhost|[\w.-]+\.[\w-]+(?:[:/]|$)", re.IGNORECASE)
_NUMBER_COLUMN = re.compile(r'"?#"?(?:[,;]|\t.*\t)')
_DELIMITERS = "\t;,"
_LONGEST_HEADER = 100_000
_NOUN = r"(?:ur[li]|address|adresse|link|page|(?:web|home) ?(?:site|page)|site|domain|host(?: ?name)?|seed|href|loc)s?"
# Of several columns, the one whose name fits the earliest pattern holds the seeds.
_NAMES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (r"ur[li]s?", _NOUN, rf"[^\W\d]+ {_NOUN}|[^\W\d]+url|url [^\W\d]+")
]


class Header(NamedTuple):
    row: Row
    delimiter: str
    names: list[str]
    """Without the empty ones at the end."""

    @property
    def ranks(self) -> dict[int, int]:
        """The columns that are named like one of URLs. The lower the rank, the surer that is."""
        plain = (" ".join(re.findall(r"[^\W_]+", name)) for name in self.names)
        return {
            column: rank
            for column, name in enumerate(plain)
            for rank in reversed(range(len(_NAMES)))
            if _NAMES[rank].fullmatch(name) and not re.search(r"\.\w|:/", self.names[column])
        }

    @property
    def width(self) -> int:
        return sum(map(bool, self.names))

    @property
    def is_clear(self) -> bool:
        """False for one column with a name of two words, which may as well be a slip such as "bad url"."""
        return self.width > 1 or min(self.ranks.values()) < len(_NAMES) - 1


def header_among(lines: Lines, rows: list[Row]) -> Header | None:
    """The row that names a column of URLs. A title may do so too, so the widest, surest and last row wins."""
    # A column may be named "#" or "Item #", which elsewhere begins a comment.
    whole = [Row(row.line, lines.all[row.line - 1]) for row in rows]
    entry = next(lines.rows(rows[-1].line if rows else 0), None)
    above = enumerate(lines.all[: entry.line] if entry else (), 1)
    whole += [Row(number, text) for number, text in above if _NUMBER_COLUMN.match(text)]
    readings = (Header(row, delimiter, _names(row.text, delimiter)) for row in whole for delimiter in _DELIMITERS)
    return max(
        (header for header in readings if header.ranks),
        key=lambda header: (header.width, -min(header.ranks.values()), header.row.line, len(header.names)),
        default=None,
    )


def url_cells(lines: Lines, header: Header) -> Iterator[Row]:
    records = list(_records(lines, header))
    columns = _url_columns(header, records)
    if len(columns) > 1:
        names = " and ".join(shown(header.names[column]) for column in columns[:5])
        lines.refuse(header.row.line, f"{names} could each hold the seeds; name one column URL, and no other")
        return
    (column,) = columns
    for line, cells in records:
        text = without_comment(cells[column]) if column < len(cells) else ""
        if len(cells) == 1 and _ADDRESS.match(cells[0]):  # A URL may be added on a line by itself.
            text = without_comment(cells[0])
        if any(map(without_comment, cells[len(header.names) :])):
            lines.refuse(line, f"it has more columns than the header; quote a cell that holds a {header.delimiter!r}")
        elif not text:
            lines.warn(line, f"the row was skipped, since it has nothing under {shown(header.names[column])}")
        elif LIKE_ADDRESS.search(text):
            yield Row(line, text)
        elif text != header.names[column]:  # Joined files repeat their header.
            lines.refuse(line, f"{shown(text)}, under {shown(header.names[column])}, is not a web address")


def _url_columns(header: Header, records: list[tuple[int, list[str]]]) -> list[int]:
    """The best of the named columns. One such as "Page" may hold titles, so those with addresses in them go first."""
    scores = {}
    for column, rank in header.ranks.items():
        sample = [cells[column] for _, cells in records[:100] if column < len(cells) and cells[column]]
        addresses = sum(" " not in cell and bool(_ADDRESS.match(cell)) for cell in sample)
        scores[column] = (rank > 0 and addresses * 2 <= len(sample), rank)
    return [column for column, score in scores.items() if score == min(scores.values())]


def _records(lines: Lines, header: Header) -> Iterator[tuple[int, list[str]]]:
    """Each row beneath the header, with the number of its first line."""
    taken: list[Row] = []

    def feed() -> Iterator[str]:
        for number, text in enumerate(lines.all[header.row.line :], header.row.line + 1):
            if taken or without_comment(text):
                taken.append(Row(number, text + "\n"))
                yield taken[-1].text
            elif header.delimiter in text and 0 not in header.ranks:
                lines.warn(number, "it was read as a comment, since it begins with #")

    try:
        for cells in csv.reader(feed(), delimiter=header.delimiter, skipinitialspace=True):
            if len(taken) > 1:
                # A stray quote would swallow the rows after it, and only the strict reader notices.
                texts = (row.text for row in taken)
                next(csv.reader(texts, delimiter=header.delimiter, skipinitialspace=True, strict=True))
            if says_something("".join(cells)):
                yield taken[0].line, [cell.strip() for cell in cells]
            taken.clear()
    except csv.Error:
        lines.refuse(taken[0].line, "a quote is not closed, or a cell is far too long")


def _names(text: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([text[:_LONGEST_HEADER]], delimiter=delimiter, skipinitialspace=True))
    names = [without_comment(cell).strip(QUOTES) or ("#" if "#" in cell else "") for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names
