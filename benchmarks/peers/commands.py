"""The command line of each crawler. All of them run in a folder that holds `seeds.dat`."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from statistics import median

from benchmarks.bench import Bench
from benchmarks.machine import CHECKOUT, find_program
from benchmarks.running import PIPECRAWL

BASELINE = os.environ.get("PIPECRAWL_BASELINE", "")
"""The `pipecrawl` command of another version, to compare this one with."""
PEERS = {
    **({"baseline": "The baseline pipecrawl"} if BASELINE else {}),
    "curl": "pipecrawl --transport curl",
    "soup": "pipecrawl --parser soup",
    "scrapy": "Scrapy",
    "crawlee": "Crawlee",
    "wget": "wget",
    "wget2": "wget2",
}
THREADS, CONNECTIONS = 16, 8
_PACKAGES = {"curl": "pycurl", "scrapy": "scrapy", "crawlee": "crawlee"}
_SLOW = ("soup", "scrapy", "crawlee")
_TABS = 8
_WGET = ("-r", "-l", "inf", "--quiet", "--no-config", "--no-hsts", "--input-file=seeds.dat")
# wget2's --follow-tags adds to its own list, so the rest of that list has to be named. Some images still slip by.
_NOT_LINKS = "applet,audio,bgsound,body,button,embed,form,img,input,link,meta,object,script,source,track,video"
_ONLY_LINKS = (f"--ignore-tags={_NOT_LINKS}", "--filter-urls", "--reject=gif,jpg,png")


def available(bench: Bench, wanted: Iterable[str] = PEERS) -> list[str]:
    """Those that were asked for and are installed."""
    found = []
    for name in (name for name in wanted if name in bench.peers):
        if name in _PACKAGES and not find_spec(_PACKAGES[name]):
            bench.skip(f"{PEERS[name]}, which is not installed: `pip install -e '.[bench]'`")
        elif name in ("wget", "wget2") and not find_program(name):
            bench.skip(f"{name}, which is not installed: `apt-get install {name}`")
        else:
            found.append(name)
    return found


def in_turns(bench: Bench, names: Sequence[str]) -> Iterator[str]:
    """The order of the runs, in which a drift in the machine's speed falls on all alike. Slow crawlers run less."""
    for turn in range(bench.runs or (1 if bench.quick else 5)):
        yield from (name for name in names if bench.runs or not turn or name not in _SLOW)


def median_ratio(figures: Sequence[float], others: Sequence[float]) -> float:
    """Of runs that were made in turns."""
    return median(figure / other for figure, other in zip(figures, others, strict=False))


def script(name: str, *arguments: object, without: str = "") -> list[str]:
    launcher = ["benchmarks.peers.without", without] if without else []
    return [sys.executable, "-m", *launcher, f"benchmarks.peers.{name}_crawl", *map(str, arguments)]


def crawlee_browser(kind: str, browser: str) -> list[str]:
    """The kind is `playwright` or `adaptive`."""
    from pipecrawl.browser.chromium import SPEED_ARGUMENTS  # It needs Playwright, which other scenarios do not.

    unused = "sqlalchemy" if kind == "adaptive" else "sqlalchemy,sklearn"
    return script("crawlee_browser", kind, _TABS, browser, *SPEED_ARGUMENTS, without=unused)


def variables(name: str) -> dict[str, str]:
    return {"PYTHONPATH": str(CHECKOUT)} if name in ("scrapy", "crawlee") else {}


def exit_statuses(name: str) -> tuple[int, ...]:
    """Both wgets exit with 8 after any 404, and the manuals have broken links."""
    return (0, 8) if name in ("wget", "wget2") else (0,)


def whole_sites(name: str) -> list[str]:
    """Saves every page of the seeds' hosts as fast as the crawler can."""
    start = ["start", "--same-host", "--connections", str(CONNECTIONS), "--threads", str(THREADS)]
    return {
        "pipecrawl": [*PIPECRAWL, *start],
        "baseline": [BASELINE, *start],
        "curl": [*PIPECRAWL, *start, "--transport", "curl"],
        "soup": [*PIPECRAWL, *start, "--parser", "soup"],
        "scrapy": script("scrapy", THREADS, CONNECTIONS, 0),
        "crawlee": script("crawlee", THREADS, without="browserforge,playwright,sklearn"),
        "wget": ["wget", *_WGET, "--follow-tags=a,area"],
        "wget2": ["wget2", *_WGET, "--no-local-db", f"--max-threads={THREADS}", *_ONLY_LINKS],
    }[name]
