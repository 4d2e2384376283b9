"""Real pages: every crawler saves the same three manuals."""

import os
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import NamedTuple
from urllib.parse import urlsplit

from benchmarks import database
from benchmarks.bench import Bench, Failed, megabytes, print_table
from benchmarks.peers import commands
from benchmarks.running import measure, seeds_in
from benchmarks.servers import log, nginx
from benchmarks.servers.fence import Fence
from benchmarks.usage import Usage


class Run(NamedTuple):
    folder: Path
    usage: Usage
    hits: list[log.Hit]


def run(bench: Bench) -> None:
    runs: dict[str, list[Run]] = {name: [] for name in ("pipecrawl", *commands.available(bench))}
    with nginx.serving(bench) as server:
        for name in commands.in_turns(bench, list(runs)):
            runs[name].append(crawl(bench, server, name, bench.folder(f"manuals/{name}")))
        _compare(bench, runs)
        _print_speeds(bench, runs)
        ours = runs["pipecrawl"]
        remember(bench, sorted(ours, key=lambda run: run.usage.wall)[len(ours) // 2])
        database.print_sizes(ours[-1].folder)
        _crawl_again(bench, server, ours[-1])


def crawl(bench: Bench, server: nginx.Sites, name: str, folder: Path) -> Run:
    seeds_in(folder, server.seeds)
    os.sync()  # The run before has left pages to be written, which this one should not wait for.
    with closing(Fence(server.hosts)) as fence:
        variables = fence.variables | commands.variables(name)
        usage = measure(commands.whole_sites(name), folder, variables, commands.exit_statuses(name))
        if strays := fence.take():
            raise Failed(f"{name} tried to leave the manuals {len(strays)} times, first with {strays[0]}")
    hits = server.take()
    if not log.pages(hits):
        raise Failed(f"{name} fetched no page\n{(folder / 'stderr.txt').read_text()[-2000:]}")
    bench.progress(f"{name}: {len(log.names(hits)):,} pages in {usage.wall:.1f} s")
    return Run(folder, usage, hits)


def remember(bench: Bench, run: Run) -> None:
    bench.crawls["manuals"] = run.usage, [hit.at for hit in log.pages(run.hits)]


def _compare(bench: Bench, runs: dict[str, list[Run]]) -> None:
    wanted = log.names(runs["pipecrawl"][0].hits)
    for name, each in runs.items():
        for number, run in enumerate(each, 1):
            bench.expect_same(f"manuals: run {number} of {name} against pipecrawl's first", log.names(run.hits), wanted)
    if "wget" in runs:
        ours, theirs = _our_files(runs["pipecrawl"][-1].folder), _wget_files(runs["wget"][-1].folder)
        bench.expect_same("manuals: pipecrawl's files against wget's", ours, theirs)
        same = {name for name in ours.keys() & theirs.keys() if ours[name].read_bytes() == theirs[name].read_bytes()}
        bench.expect_same("manuals: files with the same bytes as wget's", same, ours.keys() & theirs.keys())
        bench.target("Manuals", "wget's pages, byte for byte", f"{len(same):,} of {len(theirs):,}", same == set(theirs))


def _our_files(folder: Path) -> dict[str, Path]:
    files = {}
    for url, host, file in database.query(folder, "SELECT url, host, cache_file FROM pages"):
        files[log.page_name(host, url.partition(urlsplit(url).netloc)[2])] = folder / file
    return files


def _wget_files(folder: Path) -> dict[str, Path]:
    """It saves a page as HOST:PORT/PATH."""
    return {
        log.page_name(site.name.partition(":")[0], f"/{file.relative_to(site)}"): file
        for site in folder.glob("127.*")
        for file in site.rglob("*")
        if file.is_file() and file != site / "robots.txt"
    }


def _print_speeds(bench: Bench, runs: dict[str, list[Run]]) -> None:
    rows, walls = [], {name: [run.usage.wall for run in each] for name, each in runs.items()}
    for name, each in runs.items():
        wall, pages = median(walls[name]), len(log.names(each[-1].hits))
        spread = f" ({min(walls[name]):.2f} to {max(walls[name]):.2f})" if len(each) > 1 else ""
        rows.append(
            (
                commands.PEERS.get(name, name),
                len(each),
                pages,
                len(each[-1].hits),
                f"{wall:.2f} s{spread}",
                round(pages / wall),
                f"{median(run.usage.cpu for run in each):.1f} s",
                megabytes(max(run.usage.pss for run in each)),
            )
        )
    print_table(
        ("Crawler", "Runs", "Pages", "Requests", "Wall time", "Pages a second", "CPU", "Peak PSS"),
        rows,
        "Medians, for the whole command with all its processes. Pages and requests are counted in nginx's log.",
    )
    for name, other, least in (("pipecrawl", "baseline", 1.3), ("curl", "baseline", 1.8), ("pipecrawl", "wget", 1)):
        if name in walls and other in walls:
            ratio = commands.median_ratio(walls[other], walls[name])
            work = f"Manuals, {commands.PEERS.get(name, name)}"
            bench.target(work, f"{least} times the speed of {other}", f"{ratio:.2f} times", ratio >= least)


def _crawl_again(bench: Bench, server: nginx.Sites, first: Run) -> None:
    before = database.size(first.folder)
    second = crawl(bench, server, "pipecrawl", first.folder)
    bench.expect_same("manuals: the second crawl against the first", log.names(second.hits), log.names(first.hits))
    rows = [
        (title, f"{usage.wall:.2f} s", f"{usage.cpu:.1f} s", sum(hit.status == 304 for hit in hits), megabytes(added))
        for title, (_, usage, hits), added in (
            ("First", first, before),
            ("Second", second, database.size(first.folder) - before),
        )
    ]
    print_table(("Crawl in one folder", "Wall time", "CPU", "Answered 304", "Added to the database"), rows)
