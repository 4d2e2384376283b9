"""The trap rules, one in each file. A rule stops a URL only on evidence: losing a real page is the worse mistake.

Some rules need only the URL, and `by_address` applies those. The others depend on what the crawl has seen, so `Traps`
applies them when a link is found, and keeps their finding in `Visit.trap`.
"""

from collections.abc import Sequence
from functools import cached_property

from pipecrawl.crawler.records import Records
from pipecrawl.crawler.traps import calendar, catch_all, imports, log_out, nesting, size, twins
from pipecrawl.model.reasons import Cause, Reason
from pipecrawl.model.visit import STYLE_SHEET, Visit
from pipecrawl.model.wording import because
from pipecrawl.options.plan import Plan
from pipecrawl.web.calendars import day_of


def by_address(url: str, has_session: bool) -> Cause | None:
    if cause := size.excess(url):  # It comes first, so that no other rule has to read a very long URL.
        return cause
    if has_session and log_out.is_address(url):
        return because(Reason.TRAP_LOG_OUT)
    return because(Reason.TRAP_NESTED_ADDRESS) if nesting.is_nested(url) else None


class Traps:
    def __init__(self, plan: Plan, records: Records) -> None:
        self._records, self._has_session = records, plan.has_session
        self.twins, self._imports = twins.Twins(records), imports.Imports(records)

    def note_page(self, page: Visit, fingerprint: int) -> None:
        """To be called before the page's links are admitted."""
        if page.empty_days and not calendar.is_empty(page, fingerprint, self._records):
            page.empty_days = 0  # It has something on it, so the run ends here.
        self._records.set_fingerprint(page, fingerprint)

    def of_asset(self, marks: int, source: Visit) -> str:
        """The trap of a new asset, which has these marks and is embedded in `source`."""
        return Reason.TRAP_ENDLESS_IMPORTS if marks & STYLE_SHEET and self._imports.is_one_too_many(source) else ""

    def for_links(self, page: Visit, urls: Sequence[str]) -> "LinkRules":
        return LinkRules(page, urls, self._records, self.twins, self._has_session)


class LinkRules:
    """The rules as they apply to the links of one page."""

    def __init__(
        self, page: Visit, urls: Sequence[str], records: Records, all_twins: twins.Twins, has_session: bool
    ) -> None:
        self._page, self._twins, self._has_session = page, all_twins, has_session
        self._is_catch_all = catch_all.repeats_those_above(page, records)
        self._urls = urls
        self._is_suspect = self._is_catch_all or bool(page.fingerprint and day_of(page.url) is not None)

    @cached_property
    def _item_keys(self) -> set[int]:
        return twins.item_keys(self._urls)

    def may_hold_back(self, url: str, text: str, twin_key: int) -> bool:
        """If not, `judge_new` would change nothing for this new URL."""
        if self._is_suspect or (self._has_session and log_out.is_label(text)):
            return True
        return twin_key != 0 and (twin_key in self._item_keys or self._twins.may_exist(url, twin_key))

    def judge_new(self, visit: Visit, text: str) -> None:
        if self._has_session and log_out.is_label(text):
            visit.trap = Reason.TRAP_LOG_OUT
        else:
            visit.empty_days = calendar.run_behind(self._page, visit.url)
            visit.trap = self._holds_back(visit)

    def judge_again(self, visit: Visit) -> bool:
        """Another link to a URL that has not been fetched may clear it. Says whether the visit has changed."""
        before = visit.trap, visit.empty_days
        if visit.empty_days:
            visit.empty_days = min(visit.empty_days, calendar.run_behind(self._page, visit.url))
        is_twin = visit.trap in twins.REASONS
        if visit.trap and visit.trap != Reason.TRAP_LOG_OUT and (not is_twin or visit.twin_key in self._item_keys):
            visit.trap = self._holds_back(visit)
        return (visit.trap, visit.empty_days) != before

    def _holds_back(self, visit: Visit) -> str:
        if self._is_catch_all and catch_all.is_deeper(visit, self._page):
            return Reason.TRAP_CATCH_ALL
        if visit.empty_days > calendar.LONGEST_RUN:
            return Reason.TRAP_EMPTY_CALENDAR
        return self._twins.judge(visit, visit.twin_key in self._item_keys) if visit.twin_key else ""
