"""Search and rank on the manuals: how good the results are, and how long the index and a query take."""

import re
import shutil
import time
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean, median, quantiles
from urllib.parse import urlsplit

import pipecrawl
from benchmarks import database, known_items
from benchmarks.bench import Bench, Failed, Missing, megabytes, milliseconds, print_table
from benchmarks.running import PIPECRAWL, measure
from benchmarks.scenarios import manuals
from benchmarks.servers import nginx
from benchmarks.servers.nginx import MANUALS
from benchmarks.usage import Usage

_WANTED_MRR = {"python3.11-doc": 0.9, "postgresql-doc-15": 0.8}
_CHANGED = 10


def run(bench: Bench) -> None:
    if absent := [package for package, root in MANUALS.items() if not root.is_dir()]:
        raise Missing(f"the manuals are not installed; run apt-get install {' '.join(absent)}")
    queries = {package: known_items.sample(package, 10 if bench.quick else 500) for package in MANUALS}
    with nginx.serving(bench) as server:
        folder = _time_the_index(bench, server)
        _time_queries(bench, folder, [query for each in queries.values() for query, _ in each])
        _compare_ranks(bench, folder)
        _score(bench, dict(zip(MANUALS, server.seeds, strict=True)), queries)


def _time_the_index(bench: Bench, server: nginx.Sites) -> Path:
    runs: dict[str, list[Usage]] = {"Crawl": [], "First search": [], "Next search": []}
    for _ in range(bench.runs or (1 if bench.quick else 3)):
        folder, usage, _ = manuals.crawl(bench, server, "pipecrawl", bench.folder("search/manuals"))
        for each, measured in zip(runs.values(), (usage, _search(folder), _search(folder)), strict=True):
            each.append(measured)
    ratio = median(first.wall / crawl.wall for first, crawl in zip(runs["First search"], runs["Crawl"], strict=True))
    bench.target("Index of the manuals", "Twice the time of their crawl", f"{ratio:.2f} times", ratio <= 2)
    runs[f"Search after {_CHANGED} pages changed"] = updates = _time_updates(bench, len(runs["Crawl"]))
    wall = median(each.wall for each in updates)
    bench.target("Index of the manuals", f"Updated in 2 s after {_CHANGED} changes", f"{wall:.2f} s", wall <= 2)
    print_table(
        ("Work", "Wall time", "CPU", "Peak PSS"),
        [
            (
                name,
                f"{median(run.wall for run in each):.2f} s",
                f"{median(run.cpu for run in each):.1f} s",
                megabytes(max(run.pss for run in each)),
            )
            for name, each in runs.items()
        ],
        f"Medians of {len(updates)} rounds, with {database.count(folder, 'pages'):,} pages. "
        f"index.db takes {megabytes((folder / 'index.db').stat().st_size)}.",
    )
    return folder


def _time_updates(bench: Bench, rounds: int) -> list[Usage]:
    """On a copy of the manuals. The pages that change are the largest of Python's library, and their links change."""
    copy, folder, runs = bench.folder("search/copy"), bench.folder("search/changing"), []
    packages = list(MANUALS)[: 1 if bench.quick else None]
    sites = {f"127.97.0.{at + 1}": shutil.copytree(MANUALS[each], copy / each) for at, each in enumerate(packages)}
    pages = sorted((copy / packages[0] / "library").glob("*.html"), key=lambda file: -file.stat().st_size)[:_CHANGED]
    with nginx.serving_sites(copy, {host: f'root "{root}";' for host, root in sites.items()}) as server:
        for turn in range(rounds + 1):
            for page in pages:
                page.write_bytes(page.read_bytes().replace(b"</h1>", b'</h1><p><a href="os.html">edit%d</a>' % turn))
            manuals.crawl(bench, server, "pipecrawl", folder)
            runs.append(_search(folder))
            if len(list(pipecrawl.open(folder).search(f"edit{turn}", 99))) < _CHANGED:
                raise Failed("a search after the change misses changed pages")
    return runs[1:]


def _search(folder: Path) -> Usage:
    return measure([*PIPECRAWL, "search", "json"], folder)


def _time_queries(bench: Bench, folder: Path, queries: Iterable[str]) -> None:
    times = [timed(pipecrawl.open(folder), query) for query in queries]
    p95 = quantiles(times, n=20)[-1]
    print_table(
        ("Queries", "Median", "95th percentile", "Slowest"),
        [(len(times), *map(milliseconds, (median(times), p95, max(times))))],
        "`Folder.search` on all three manuals, with ten results and their snippets.",
    )
    bench.target("A query on the manuals", "95% within 50 ms", milliseconds(p95), p95 < 0.05)


def timed(folder: pipecrawl.Folder, query: str) -> float:
    began = time.perf_counter()
    list(folder.search(query))
    return time.perf_counter() - began


def _score(bench: Bench, seeds: dict[str, str], queries: dict[str, list[tuple[str, set[str]]]]) -> None:
    rows = []
    for package, seed in seeds.items():
        folder = bench.folder("search/known")
        pipecrawl.start(seed, dir=folder, same_host=True, proxy="none", exclude=list(known_items.INDEX_PAGES))
        opened, reciprocals = pipecrawl.open(folder), []
        for query, right in queries[package]:
            paths = [urlsplit(row["url"]).path[1:] for row in opened.search(query)]
            reciprocals.append(next((1 / place for place, path in enumerate(paths, 1) if path in right), 0))
        mrr = fmean(reciprocals)
        rows.append((package, len(reciprocals), f"{mrr:.3f}", f"{reciprocals.count(1) / len(reciprocals):.0%}"))
        if wanted := _WANTED_MRR.get(package):
            bench.target(f"Known items in {package}", f"MRR@10 of {wanted}", f"{mrr:.3f}", mrr >= wanted)
    print_table(("Manual", "Queries", "MRR@10", "Right page first"), rows, "The index pages are not crawled.")


def _compare_ranks(bench: Bench, folder: Path) -> None:
    """networkx gets its graph from the public views."""
    if not find_spec("networkx"):
        bench.skip("the comparison of PageRank: networkx is not installed; run pip install -e '.[bench]'")
        return
    import networkx

    graph, moves = networkx.DiGraph(), dict(database.query(folder, "SELECT source, target FROM redirects"))
    graph.add_nodes_from(url for (url,) in database.query(folder, "SELECT url FROM pages"))
    links = "SELECT source, target, rel FROM links WHERE kind NOT IN ('asset', 'sitemap')"
    for source, target, rel in database.query(folder, links):
        for _ in moves:
            target = moves.get(target, target)
        if target != source and target in graph and not re.search(r"\bnofollow\b", rel):
            graph.add_edge(source, target)
    theirs = networkx.pagerank(graph, tol=1e-14, max_iter=1000)
    ours = {row["url"]: row["pagerank"] for row in pipecrawl.open(folder).rank()}
    bench.expect_same("search: the ranked pages", ours, theirs)
    gap = max(abs(rank - ours.get(url, 0)) for url, rank in theirs.items())
    bench.target("PageRank of the manuals", "Within 1e-6 of networkx", f"{gap:.0e}", gap <= 1e-6)
