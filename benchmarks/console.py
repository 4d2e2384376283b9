"""How long the console's views take on a large folder, with nothing cached and no index.db."""

import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from flask.testing import FlaskClient

from benchmarks import database
from benchmarks.bench import Bench, Failed, print_table
from pipecrawl.ui.app import create_app

_WORKING = 202


class _Times(NamedTuple):
    whole: float
    slowest: float
    """Of its own responses."""
    again: float
    others: float
    """The slowest response of another view meanwhile."""


def time_views(bench: Bench, folder: Path) -> None:
    deepest, seed = (
        database.query(folder, f"SELECT url FROM pages ORDER BY hops {order} LIMIT 1")[0][0]
        for order in ("DESC", "ASC")
    )
    quick = {
        "Watch": "/watch",
        "Tree: the seeds": "/tree",
        "Tree: beneath a seed": f"/tree?{urlencode({'under': seed})}",
        "Tree: beneath the deepest page": f"/tree?{urlencode({'under': deepest})}",
        "URLs: a search that nothing matches": "/urls?q=nowhere",
        "Broken": "/broken",
        "Diff": "/diff",
    }
    slow = {
        "Map": "/map",
        "One URL, with its rank": f"/url?{urlencode({'url': deepest})}",
        "Search": "/search?q=page",
        "Audit": "/audit",
    }
    times = {name: _time(folder, address, iter(())) for name, address in quick.items()}
    times |= {name: _time(folder, address, cycle(quick.values())) for name, address in slow.items()}
    rows = [(name, *(f"{each:.2f} s" if each else "" for each in its_times)) for name, its_times in times.items()]
    columns = ("View", "Whole answer", "Slowest response", "Asked again", "Other views meanwhile")
    print_table(columns, rows, 'A slow view first says "working".')
    slowest = max(max(each.slowest, each.others) for each in times.values())
    bench.target("On that database", "Each response of the console within 1 s", f"{slowest:.2f} s", slowest <= 1)


def _time(folder: Path, address: str, others: Iterator[str]) -> _Times:
    visitor, began = create_app(folder).test_client(), time.monotonic()
    own, meanwhile = [_get(visitor, address)], [0.0]
    while own[-1][1]:
        if other := next(others, None):
            meanwhile.append(_get(visitor, other)[0])
        own.append(_get(visitor, address))
    return _Times(time.monotonic() - began, max(own)[0], _get(visitor, address)[0], max(meanwhile))


def _get(visitor: FlaskClient, address: str) -> tuple[float, bool]:
    """The seconds that it took, and whether the view is still working."""
    began = time.monotonic()
    response = visitor.get(address)
    if response.status_code not in (200, _WORKING):
        raise Failed(f"the console's {address} answered {response.status_code}")
    return time.monotonic() - began, "data-working" in response.text
