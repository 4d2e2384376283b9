"""The baseline file of an audit: the findings that are known, one a line, as the check, the URL and the page."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from string import punctuation
from urllib.parse import quote

from pipecrawl.model.checks import Check, Finding, Group
from pipecrawl.options.files import read_input
from pipecrawl.options.lines import Lines, shown

_HEADING = "# Known findings of pipecrawl audit: the check, the URL and the page. A * stands for any page."
_ANY_PAGE = "*"
_MANY_PAGES = 10


class Baseline:
    def __init__(self, path: Path) -> None:
        lines = Lines(read_input(path, "baseline"), str(path))
        self._known: set[tuple[str, ...]] = set()
        for number, text in lines.rows():
            check, *places = text.split()
            if check not in list(Check):
                lines.refuse(
                    number, f"{shown(check)} is not the name of a check; a baseline comes from --save-baseline"
                )
            elif len(places) not in (1, 2):
                lines.refuse(number, "a line has a check, a URL and at most one page")
            self._known.add((check, *map(_field, places)))
        lines.conclude()

    def __contains__(self, finding: Finding) -> bool:
        return _entry(finding) in self._known or (finding.check, _field(finding.url), _ANY_PAGE) in self._known


def lines_of(groups: Iterable[Group], pages: int) -> Iterator[str]:
    """The file for these findings, on a site of so many pages."""
    entries: set[tuple[str, ...]] = set()
    for check, url, findings in groups:
        # Such a link is in a menu or a footer, so each new page will have it too.
        if len(findings) >= min(_MANY_PAGES, max(2, pages // 2 + 1)):
            entries.add((check, _field(url), _ANY_PAGE))
        else:
            entries.update(map(_entry, findings))
    yield _HEADING
    yield from sorted(map(" ".join, entries))


def _entry(finding: Finding) -> tuple[str, ...]:
    return (finding.check, _field(finding.url), *([_field(finding.source)] if finding.source else []))


def _field(url: str) -> str:
    """One word of ASCII, which no editor changes."""
    return quote(url, punctuation, errors="replace") or "-"
