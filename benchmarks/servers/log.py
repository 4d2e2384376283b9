"""A request as a server saw it."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple
from urllib.parse import unquote

from benchmarks.bench import Failed


class Hit(NamedTuple):
    at: float
    answered_at: float
    host: str
    target: str
    status: int
    connection: int

    @property
    def is_page(self) -> bool:
        return self.status in (200, 304) and self.target != "/robots.txt"

    @property
    def name(self) -> str:
        return page_name(self.host, self.target)


def page_name(host: str, target: str) -> str:
    """The same for each way in which the crawlers spell one page."""
    path, mark, query = unquote(target).partition("?")
    return host + (path.removesuffix("index.html") if path.endswith("/index.html") else path) + mark + query


def pages(hits: Iterable[Hit]) -> list[Hit]:
    return [hit for hit in hits if hit.is_page]


def names(hits: Iterable[Hit]) -> set[str]:
    return {hit.name for hit in pages(hits)}


def rate(hits: Sequence[Hit]) -> float:
    return (len(hits) - 1) / (hits[-1].at - hits[0].at)


def gaps(hits: list[Hit]) -> list[float]:
    """The seconds between each request and the next to the same host."""
    return [later.at - hit.at for each in _by_host(hits) for hit, later in pairwise(each)]


def _by_host(hits: list[Hit]) -> list[list[Hit]]:
    hosts: dict[str, list[Hit]] = {}
    for hit in hits:
        hosts.setdefault(hit.host, []).append(hit)
    return list(hosts.values())


def steady_rate(pages: list[Hit]) -> float:
    """Counts whole gaps for each host, since requests come in waves that a window's edge would cut."""
    hosts = _by_host(pages)
    start, end = max(each[0].at for each in hosts), min(each[-1].at for each in hosts)
    if start >= end:
        raise Failed("one host was finished before another was begun, so there was no steady state")
    total = 0.0
    for each in hosts:
        gaps = [later.at - hit.at for hit, later in pairwise(each) if later.at > start and hit.at < end]
        total += len(gaps) / sum(gaps)
    return total


def most_in_flight(hits: list[Hit]) -> int:
    changes = sorted(change for hit in hits for change in ((hit.at, 1), (hit.answered_at, -1)))
    return max(accumulate(step for _, step in changes))
