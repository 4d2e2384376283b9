"""Where the crawls stand: counts by state and by host, and why each host stopped or waits."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pipecrawl.model.states import WORDS, Role, State, Status
from pipecrawl.model.text import counted, timestamp
from pipecrawl.store import crawls
from pipecrawl.store.database import Database
from pipecrawl.store.lookups import select, state_reader, true_status

HELD = (State.HOST_LIMIT, State.TOTAL_LIMIT, State.QUEUED)
"""The states of the frontier."""


class CrawlRow(NamedTuple):
    id: int
    status: Status
    started_at: str
    stopped_at: str | None
    pages: int


class HostRow(NamedTuple):
    host: str
    pages: int
    page_limit: int | None
    errors: int
    left: int
    """URLs that are queued, or held back by a page limit."""
    reason: str
    """Why it stopped or waits, in words."""


class Overview(NamedTuple):
    crawl: CrawlRow
    states: dict[State, int]
    hosts: list[HostRow]
    """Most pages first."""


class _Tally(NamedTuple):
    origin_id: int
    state: State
    urls: int
    owed: int
    """How many of them still wait for a request."""


def history(db: Database) -> list[CrawlRow]:
    return [_row(db, crawl) for crawl in crawls.all_crawls(db)]


def count_states(db: Database, crawl_id: int) -> dict[State, int]:
    """How many URLs of the `urls` view are in each state. States that no URL has are left out."""
    return _totals(list(_tallies(db, crawl_id)))


def overview(db: Database, crawl_id: int) -> Overview:
    crawl, tallies = _row(db, crawls.find(db, crawl_id)), list(_tallies(db, crawl_id))
    hosts = sorted(_hosts(db, crawl, tallies), key=lambda row: (-row.pages, -row.left, -row.errors, row.host))
    return Overview(crawl, _totals(tallies), hosts)


def _row(db: Database, crawl: crawls.Crawl) -> CrawlRow:
    return CrawlRow(crawl.id, true_status(db, crawl), crawl.started_at, crawl.stopped_at, crawl.pages)


def _tallies(db: Database, crawl_id: int) -> Iterator[_Tally]:
    state_of = state_reader(db, crawl_id)
    rows = select(
        db,
        "SELECT origin_id, state, count(*), count(task) FROM visit INDEXED BY visit_queue"
        " WHERE crawl_id = ? AND role != ? GROUP BY origin_id, state",
        crawl_id,
        Role.SITEMAP,
    )
    for origin_id, stored, urls, owed in rows:
        yield _Tally(origin_id, state_of(stored, origin_id), urls, owed)


def _totals(tallies: list[_Tally]) -> dict[State, int]:
    totals: Counter[State] = Counter()
    for tally in tallies:
        totals[tally.state] += tally.urls
    return {state: totals[state] for state in State if totals[state]}


def _hosts(db: Database, crawl: CrawlRow, tallies: list[_Tally]) -> Iterator[HostRow]:
    by_origin = defaultdict(list)
    for tally in tallies:
        by_origin[tally.origin_id].append(tally)
    by_host: defaultdict[str, list[_Tally]] = defaultdict(list)
    refusals = {}
    for host, origin_id, refusal in select(
        db,
        "SELECT h.host, o.id, CASE WHEN r.state IS NOT NULL THEN r.detail END"
        " FROM crawl_host h JOIN origin o ON o.host = h.host"
        " LEFT JOIN robots_file r ON r.crawl_id = h.crawl_id AND r.origin_id = o.id WHERE h.crawl_id = ?",
        crawl.id,
    ):
        by_host[host] += by_origin.get(origin_id, ())
        if refusal:
            refusals[host] = refusal
    now = timestamp(time.time())
    for host, pages, page_limit, given_up, waiting, until in select(
        db,
        "SELECT host, pages, page_limit, given_up, waiting, waiting_until FROM crawl_host WHERE crawl_id = ?",
        crawl.id,
    ):
        states = _totals(by_host[host])
        owed = sum(tally.owed for tally in by_host[host] if tally.state not in (State.HOST_LIMIT, State.TOTAL_LIMIT))
        if given_up:
            reason = f"given up: {given_up}"
        elif owed or State.QUEUED in states:
            reason = _why_waiting(crawl.status, waiting, until if until and until > now else None)
        else:
            reason = _why_stopped(states, page_limit, refusals.get(host))
        left = sum(states.get(state, 0) for state in HELD)
        yield HostRow(host, pages, page_limit, states.get(State.FAILED, 0), left, reason)


def _why_waiting(status: Status, pause: str | None, until: str | None) -> str:
    if status != Status.RUNNING:
        return "the crawl was interrupted" + (f"; last paused: {pause}" if pause else "")
    return f"waiting until {until[11:19]} UTC: {pause}" if pause and until else "being crawled"


def _why_stopped(states: dict[State, int], page_limit: int | None, refusal: str | None) -> str:
    if State.HOST_LIMIT in states:
        return f"reached its limit of {counted(page_limit or 0, 'page')}"
    if State.TOTAL_LIMIT in states:
        return "the crawl reached its page limit"
    if refusal:
        return refusal
    if State.CRAWLED in states:
        return "reached the hop limit" if State.HOP_LIMIT in states else "nothing left to crawl"
    return ", ".join(WORDS[state] for state in states) or "nothing to crawl"
