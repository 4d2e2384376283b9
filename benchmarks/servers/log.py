"""A request as a server saw it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import unquote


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
