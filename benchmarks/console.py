"""How long the console's views take on a large folder, with nothing cached."""

import time
from pathlib import Path

from benchmarks import database
from benchmarks.bench import Bench, Failed, print_table
from pipecrawl.ui.app import create_app

_WORKING = 202


def time_views(bench: Bench, folder: Path) -> None:
    deepest, seed = (
        database.query(folder, f"SELECT url FROM pages ORDER BY hops {order} LIMIT 1")[0][0]
        for order in ("DESC", "ASC")
    )
    views = {
        "Watch": ("/watch", {}),
        "Tree: the seeds": ("/tree", {}),
        "Tree: beneath a seed": ("/tree", {"under": seed}),
        "Tree: beneath the deepest page": ("/tree", {"under": deepest}),
        "URLs: a search that nothing matches": ("/urls", {"q": "nowhere"}),
        "One URL": ("/url", {"url": deepest}),
        "Broken": ("/broken", {}),
        "Diff": ("/diff", {}),
    }
    times = {name: _time(folder, *view) for name, view in views.items()}
    rows = [(name, f"{first:.2f} s", f"{whole:.2f} s") for name, (first, whole) in times.items()]
    print_table(("View", "First response", "Whole answer"), rows, 'A slow view first says "working".')
    slow = [name for name, (_, whole) in times.items() if whole > 1]
    result = f"all but: {'; '.join(slow)}" if slow else "all"
    bench.target("On that database", "Each view of the console within 1 s", result, not slow)


def _time(folder: Path, path: str, query: dict[str, str]) -> tuple[float, float]:
    visitor, began = create_app(folder).test_client(), time.monotonic()
    status = visitor.get(path, query_string=query).status_code
    first = time.monotonic() - began
    while status == _WORKING:
        status = visitor.get(path, query_string=query).status_code
    if status != 200:
        raise Failed(f"the console's {path} answered {status}")
    return first, time.monotonic() - began
