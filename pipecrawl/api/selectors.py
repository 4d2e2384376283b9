"""Refuses a selector that matches nothing in a whole crawl. It would empty an export, or hide every change."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from pipecrawl.analysis import pages
from pipecrawl.analysis.page import Page, document_of
from pipecrawl.api import long_answers
from pipecrawl.errors import PipecrawlError
from pipecrawl.extract import text
from pipecrawl.extract.text import Selection
from pipecrawl.pipeline import pool


def check_select(folder: Path, crawl: int | None, selection: Selection) -> None:
    if selection.select:
        check(folder, crawl, "--select", partial(_selects, selection))


def check(folder: Path, crawl: int | None, flag: str, matches: Callable[[Page], bool]) -> None:
    """Reads pages until one matches, which is most often the first."""
    missed = False
    with closing(pool.in_order(partial(_tried, matches), long_answers.of_crawl(folder, crawl, pages.pages))) as results:
        for result in results:
            if result:
                return
            missed = missed or result is not None
    if missed:
        raise PipecrawlError(f"{flag} matches nothing on any page. Check the selector.")


def _selects(selection: Selection, page: Page) -> bool:
    found = text.read(*document_of(page), page.url, selection)
    return found is not None and found.matched


def _tried(matches: Callable[[Page], bool], page: Page) -> bool | None:
    """None for a page that cannot be read. The command itself reports those."""
    try:
        return matches(page)
    except Exception:
        return None
