"""The geometry of the chart of pages over time, in a box of 100 by 100."""

import math
import time
from typing import NamedTuple

from pipecrawl.api.answers import CrawlRow
from pipecrawl.model.states import Status
from pipecrawl.model.text import unix_time


class Chart(NamedTuple):
    points: str
    top: int
    """The number of pages at the chart's upper edge. It is even, so that the middle label is a whole number."""
    middle: str
    end: str


def draw(crawl: CrawlRow, growth: list[tuple[float, int]]) -> Chart:
    began, (last, pages) = unix_time(crawl.started_at), growth[-1]
    if crawl.status == Status.RUNNING:
        last = max(last, time.time())
    span, top = max(last - began, 0.1), _round_up(pages)
    points = [(max(moment - began, 0), count) for moment, count in growth]
    # The first two points keep the line at zero until the first page arrived.
    points = [(0, 0), (points[0][0], 0), *points, (span, pages)]
    text = " ".join(f"{100 * seconds / span:.2f},{100 - 100 * count / top:.2f}" for seconds, count in points)
    return Chart(text, top, _duration(span / 2), _duration(span))


def _duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.1f} {unit}"
    return f"{seconds:.{int(seconds < 10)}f} s"


def _round_up(pages: int) -> int:
    step: int = 2 * 10 ** (len(str(pages // 2)) - 1)
    return math.ceil(pages / step) * step
