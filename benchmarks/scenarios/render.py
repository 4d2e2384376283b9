"""JavaScript: an app that draws all its pages, a site that draws a few, and manuals that need no browser."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import NamedTuple
from urllib.parse import urlsplit

from benchmarks import database, orphans
from benchmarks.bench import Bench, Failed, Missing, print_table
from benchmarks.machine import find_program
from benchmarks.peers import commands
from benchmarks.running import PIPECRAWL, measure, seeds_in
from benchmarks.servers import log, nginx
from benchmarks.servers.fence import AnsweringFence
from benchmarks.servers.handbook import Handbook

_OURS = {"never": "pipecrawl", "auto": "pipecrawl --render auto", "always": "pipecrawl --render always"}
_CRAWLEE = {"playwright": "Crawlee's PlaywrightCrawler", "adaptive": "Crawlee's AdaptivePlaywrightCrawler"}
_TITLES = _OURS | _CRAWLEE


class Run(NamedTuple):
    folder: Path
    wall: float
    cpu: float
    pages: set[str]
    hits: list[log.Hit]
    strays: int


Runs = dict[str, list[Run]]


def run(bench: Bench) -> None:
    _browser()
    parts = {"app": _app, "uncached": _uncached, "mix": _mix, "manuals": _manuals}
    for name in bench.parts:
        print(f"\n### {name}", flush=True)
        try:
            parts[name](bench)
        except Missing as error:
            bench.skip(f"render, {name}: {error}")


def _app(bench: Bench) -> None:
    runs = _crawl_handbook(bench, "app", Handbook(20 if bench.quick else 200, drawn_every=1))
    _judge_against_crawlee(bench, "A client-rendered site", runs)


def _uncached(bench: Bench) -> None:
    """How many requests a browser saves by itself depends on the server's headers, so both usual kinds are tried."""
    runs = _crawl_handbook(bench, "uncached", Handbook(20 if bench.quick else 200, drawn_every=1, assets_cached=False))
    _judge_against_crawlee(bench, "The same, with no-cache on its scripts", runs)


def _judge_against_crawlee(bench: Bench, work: str, runs: Runs) -> None:
    """Each target is set by whichever of Crawlee's crawlers does better at it."""
    if not (theirs := [runs[name] for name in _CRAWLEE if name in runs]):
        return
    for name in (name for name in _OURS if name in runs):
        speed = min(_times_as_long(each, runs[name]) for each in theirs)
        share = _requests(runs[name]) / min(map(_requests, theirs))
        bench.target(f"{work}: {name}", "At least Crawlee's pages a second", f"{speed:.2f} times", speed >= 1)
        bench.target(f"{work}: {name}", "Under half of Crawlee's requests", f"{share:.0%}", share < 0.5)


def _mix(bench: Bench) -> None:
    runs = _crawl_handbook(bench, "mix", Handbook(30 if bench.quick else 300, drawn_every=10))
    work = "90% static pages"
    bench.target(work, "auto misses no page's text", "None" if "auto" in runs else "See below", "auto" in runs)
    if "auto" in runs and "always" in runs:
        ratio = _times_as_long(runs["always"], runs["auto"])
        bench.target(work, "auto is 4 times as fast as always", f"{ratio:.1f} times", ratio >= 4)


def _manuals(bench: Bench) -> None:
    runs: Runs = {}
    with nginx.serving(bench) as server:
        for name, each in _in_turns(bench, "manuals", server, ("never", "auto")):
            runs.setdefault(name, []).append(each)
    _print_speeds(runs)
    if len(runs) < 2 or len(runs["auto"]) < len(runs["never"]):
        return
    for each in (*runs["never"], *runs["auto"]):
        bench.expect_same(
            "render, manuals: the pages against the first plain crawl's", each.pages, runs["never"][0].pages
        )
    # An export takes longer than the crawl, so only the last pair's text is compared.
    plain, auto = (_texts(name, runs[name][-1].folder) for name in ("never", "auto"))
    kept = [url for url, text in plain.items() if _keeps_words(text, auto.get(url, ""))]
    bench.expect_same("render, manuals: pages whose text auto kept", kept, plain)
    ratio = _times_as_long(runs["auto"], runs["never"])
    bench.target("Manuals: auto", "Within 1.5 times the plain crawl", f"{ratio:.2f} times", ratio <= 1.5)


def _keeps_words(plain: str, rendered: str) -> bool:
    """A page's scripts may add words or hide a few, so a rendered page need not equal the one that was sent."""
    before, after = (Counter(re.findall(r"\w+", text)) for text in (plain, rendered))
    return (before - after).total() <= 0.05 * before.total()


def _crawl_handbook(bench: Bench, part: str, handbook: Handbook) -> Runs:
    """Returns only the crawlers that saved every paragraph of every page in every run."""
    runs: Runs = {}
    wanted, wrong = handbook.paragraphs(), set()
    with handbook.serving(bench) as server:
        for name, each in _in_turns(bench, part, server, ("always", "auto", *_crawlees(bench))):
            runs.setdefault(name, []).append(each)
            saved = {urlsplit(url).path: " ".join(text.split()) for url, text in _texts(name, each.folder).items()}
            whole = [path for path, text in saved.items() if all(piece in text for piece in wanted.get(path, ()))]
            if not bench.expect_same(f"render, {part}: pages with all their text, by {_TITLES[name]}", whole, wanted):
                wrong.add(name)
    _print_speeds(runs)
    return {name: each for name, each in runs.items() if name not in wrong}


def _in_turns(bench: Bench, part: str, server: nginx.Sites, names: Sequence[str]) -> Iterator[tuple[str, Run]]:
    """So that a drift in the machine's speed falls on all alike. A crawler that fails drops out, and the rest go on."""
    failed = set()
    for _ in range(bench.runs or (1 if bench.quick else 3)):
        for name in (name for name in names if name not in failed):
            try:
                yield name, _crawl(bench, server, name, bench.folder(f"render/{part}/{name}"))
            except Failed as error:
                bench.fail(f"render, {part}: {error}")
                failed.add(name)


def _crawl(bench: Bench, server: nginx.Sites, name: str, folder: Path) -> Run:
    if name in _CRAWLEE:
        arguments, variables = commands.crawlee_browser(name, _browser()), commands.variables("crawlee")
    else:
        arguments = commands.whole_sites("pipecrawl") + ([] if name == "never" else ["--render", name])
        variables = {"PIPECRAWL_BROWSER": _browser()}
    seeds_in(folder, server.seeds)
    server.take()  # A crawler that failed has left its requests in the log.
    os.sync()
    # The fence is named in the environment, since `--proxy` would carry the site's own traffic too.
    with closing(AnsweringFence(server.hosts)) as fence, orphans.adopting() as left:
        usage = measure(arguments, folder, fence.variables | variables)
    if left.killed:
        raise Failed(f"{_TITLES[name]} left {left.killed} processes running")
    urls = (
        _texts(name, folder)
        if name in _CRAWLEE
        else [url for (url,) in database.query(folder, "SELECT url FROM pages")]
    )
    pages = set(urls)
    bench.progress(f"{_TITLES[name]}: {len(pages):,} pages in {usage.wall:.1f} s")
    return Run(folder, usage.wall, usage.cpu + left.cpu, pages, server.take(), len(fence.requests))


def _texts(name: str, folder: Path) -> dict[str, str]:
    """By URL. Crawlee's script has written the file already."""
    if name in _OURS:
        (scratch := folder / "export").mkdir()  # So that the export's output does not replace the crawl's.
        measure([*PIPECRAWL, "export", "--dir", "..", "--format", "jsonl", "-o", str(folder / "pages.jsonl")], scratch)
    with (folder / "pages.jsonl").open(encoding="utf-8") as lines:
        return {record["url"]: record["text"] or "" for record in map(json.loads, lines)}


def _browser() -> str:
    if not find_spec("playwright"):
        raise Missing("Playwright is not installed: `pip install -e '.[bench]'`")
    if not (program := find_program("chromium")):
        raise Missing("Chromium is not installed: `apt-get install chromium`")
    return program


def _crawlees(bench: Bench) -> list[str]:
    if not commands.available(bench, ["crawlee"]):
        return []
    if not (find_spec("browserforge") and find_spec("sklearn")):
        bench.skip("Crawlee's browser crawlers, which are not installed: `pip install -e '.[bench]'`")
        return []
    return list(_CRAWLEE)


def _times_as_long(these: list[Run], those: list[Run]) -> float:
    """The median of each round's ratio, which drift moves less than the ratio of the medians."""
    return median(this.wall / that.wall for this, that in zip(these, those, strict=False))


def _requests(runs: list[Run]) -> int:
    return round(median(len(run.hits) for run in runs))


def _rendered(name: str, run: Run) -> int | str:
    return database.count(run.folder, "pages WHERE rendered") if name in ("auto", "always") else ""


def _print_speeds(runs: Runs) -> None:
    rows = []
    for name, each in runs.items():
        walls, last = [run.wall for run in each], each[-1]
        spread = f" ({min(walls):.1f} to {max(walls):.1f})" if len(each) > 1 else ""
        rows.append(
            (
                _TITLES[name],
                len(each),
                len(last.pages),
                _rendered(name, last),
                f"{median(walls):.1f} s{spread}",
                f"{_times_as_long(each, next(iter(runs.values()))):.2f}",
                f"{len(last.pages) / median(walls):.1f}",
                f"{median(run.cpu for run in each):.1f} s",
                _requests(each),
                sum(hit.status == 304 for hit in last.hits),
                last.strays,
            )
        )
    print_table(
        (
            "Crawler",
            "Runs",
            "Pages",
            "Rendered",
            "Wall time",
            "Ratio",
            "Pages a second",
            "CPU",
            "Requests",
            "304s",
            "Fenced",
        ),
        rows,
        "Medians, for the whole command with its browser. The ratio is of wall times, to the first row's. "
        "Requests are counted in nginx's log, and those for other hosts at the fence.",
    )
