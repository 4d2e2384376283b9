"""Queries with known answers: the terms of the index that each manual's authors wrote, and the pages that it names."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple
from urllib.parse import urldefrag

import turbohtml
from turbohtml import Element

from benchmarks.servers.nginx import MANUALS

INDEX_PAGES = ("*genindex*", "*py-modindex*", "*bookindex*", "*keyword_index*", "*crossref*")
"""These would give the answers away, so they are not crawled."""


def _own_text(item: Element) -> str:
    """An entry's term, without the remark in brackets that Python's index adds."""
    return re.sub(r"(^| )\(.*", "", next(iter(item.stripped_strings), ""))


def _sphinx(link: Element) -> list[Element | None]:
    item = link.closest("li")
    return [item.parent.closest("li") if item and item.parent else None, item]


def _docbook(link: Element) -> list[Element | None]:
    path = [link.closest("dt")]
    while path[0] and (nested := path[0].closest("dd")):
        path.insert(0, next((each for each in nested.previous_siblings if isinstance(each, Element)), None))
    return path


class Index(NamedTuple):
    file: str
    links: str
    """A selector."""
    entries: Callable[[Element], list[Element | None]]
    """The entry that a link stands in, after the entries above it."""


INDEXES = {
    "python3.11-doc": Index("genindex-all.html", ".genindextable a[href]", _sphinx),
    "postgresql-doc-15": Index("bookindex.html", "a.indexterm[href]", _docbook),
    "sqlite3-doc": Index("keyword_index.html", "li > a[href]:not([class*=menu] *)", lambda link: [link]),
}


def sample(package: str, count: int) -> list[tuple[str, set[str]]]:
    """Queries, each with the paths of its right pages."""
    answers = defaultdict(set)
    for query, path in _entries(package):
        if query and (MANUALS[package] / path).is_file():
            answers[query].add(path.removesuffix("index.html") if f"/{path}".endswith("/index.html") else path)
    return Random(1).sample(sorted(answers.items()), count)


def _entries(package: str) -> Iterator[tuple[str, str]]:
    index = INDEXES[package]
    for link in turbohtml.parse((MANUALS[package] / index.file).read_bytes()).select(index.links):
        term = " ".join(_own_text(entry) for entry in index.entries(link) if entry)
        # A dash or a quotation mark would be taken for the query's own syntax.
        yield " ".join(re.sub(r'["(),]|(?<!\w)-+', " ", term).split()), urldefrag(link.attr("href") or "").url
