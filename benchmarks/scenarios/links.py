"""Generated pages with 100 new URLs each. The web has no end, so every crawler is stopped after the same number."""

import os
import time
from statistics import median
from typing import NamedTuple

from benchmarks.bench import Bench, Failed, megabytes, print_table
from benchmarks.peers import commands
from benchmarks.running import LONGEST_RUN, seeds_in, started
from benchmarks.servers import log, synthetic
from benchmarks.servers.web import LINK_HEAVY
from benchmarks.usage import Usage


class Run(NamedTuple):
    usage: Usage
    times: list[float]
    """When each page was requested."""

    @property
    def wall(self) -> float:
        return self.times[-1] - self.usage.began


def run(bench: Bench) -> None:
    names = ["pipecrawl", *commands.available(bench, (name for name in commands.PEERS if name != "soup"))]
    runs: dict[str, list[Run]] = {name: [] for name in names}
    with synthetic.serving(LINK_HEAVY) as server:
        for name in commands.in_turns(bench, names):
            runs[name].append(crawl(bench, server, name))
    bench.crawls["links"] = sorted(runs["pipecrawl"], key=lambda run: run.wall)[len(runs["pipecrawl"]) // 2]
    walls = {name: [run.wall for run in each] for name, each in runs.items()}
    rows = [
        (
            commands.PEERS.get(name, name),
            len(each),
            f"{median(walls[name]):.2f} s ({min(walls[name]):.2f} to {max(walls[name]):.2f})",
            round(len(each[0].times) / median(walls[name])),
            f"{median(run.usage.cpu_until(run.times[-1]) for run in each):.1f} s",
            megabytes(max(run.usage.pss for run in each)),
        )
        for name, each in runs.items()
    ]
    print_table(
        ("Crawler", "Runs", "Wall time", "Pages a second", "CPU", "Peak PSS"),
        rows,
        f"Medians, from the start of the command until it asks for page {len(runs['pipecrawl'][0].times):,}.",
    )
    if "baseline" in runs:
        ratio = commands.median_ratio(walls["baseline"], walls["pipecrawl"])
        bench.target("100 new URLs a page", "Twice the baseline's speed", f"{ratio:.2f} times", ratio >= 2)


def crawl(bench: Bench, server: synthetic.Synthetic, name: str) -> Run:
    wanted, pages = 200 if bench.quick else 5000, list[log.Hit]()
    folder = seeds_in(bench.folder(f"links/{name}"), server.seeds)
    os.sync()  # The run before has left pages to be written, which this one should not wait for.
    server.take()
    with started(commands.whole_sites(name), folder, commands.variables(name)) as command:
        while len(pages) < wanted:
            if command.process.poll() is not None or time.time() > command.usage.began + LONGEST_RUN:
                raise command.failure(f"got no further than {len(pages):,} pages")
            time.sleep(0.25)
            pages += log.pages(server.take())
            command.usage.sample_cpu()
            command.usage.sample_memory()
    if len(log.names(pages)) < len(pages):
        raise Failed(f"{name} made {len(pages):,} requests for {len(log.names(pages)):,} pages")
    done = Run(command.usage, sorted(hit.at for hit in pages)[:wanted])
    bench.progress(f"{name}: {wanted:,} pages in {done.wall:.1f} s")
    return done
