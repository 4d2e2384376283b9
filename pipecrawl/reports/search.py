"""Search results as rows, and as a list for people."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pipecrawl.analysis.search import Hit
from pipecrawl.model.text import printable, start_of

_WIDTH = 79
_INDENT = " " * 4


class SearchRow(NamedTuple):
    url: str
    title: str | None
    snippet: str
    """Each match stands between two pairs of asterisks."""
    score: float
    link: str


def row_of(hit: Hit) -> SearchRow:
    snippet = "".join(f"**{text}**" if is_match else text for text, is_match in hit.snippet)
    return SearchRow(hit.url, hit.title, snippet, float(f"{hit.score:.6g}"), hit.link)


def table(hits: Iterable[Hit]) -> Iterator[str]:
    """It fits 80 columns, but for a long link, which stays whole so that it can be clicked."""
    for number, row in enumerate(map(row_of, hits), 1):
        if number > 1:
            yield ""
        yield from _wrapped(row.title or "(no title)", f"{number:>2}. ")
        yield _INDENT + printable(row.link)
        yield from _wrapped(row.snippet, _INDENT)


def _wrapped(text: str, indent: str) -> Iterator[str]:
    """Unlike textwrap, this knows that a Chinese character takes two columns."""
    rest = printable(text)
    while rest:
        line = start_of(rest, _WIDTH - len(indent))
        if line != rest and (space := rest.rfind(" ", len(line) // 2, len(line) + 1)) > 0:
            line = line[:space]
        yield indent + line
        rest, indent = rest[len(line) :].lstrip(), _INDENT
